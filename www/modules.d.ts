// What web/site/bundle.js supplies.

declare const ENGINE_WORKER: string;
declare const LAYOUT_WORKER: string;
declare const EXAMPLES: unknown;
/** `id` is a name that only this release's index.html has. */
declare const RELEASE: { id: string; files: string[] };

interface Window {
  /** See www/page/modules.js. */
  irpadModules?: Map<string, Promise<WebAssembly.Module>>;
}

declare module "*.wasm" {
  const file: string;
  export default file;
}

declare module "irpad:app" {
  export default function start(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
}

/** See web/worker/src. */
declare module "irpad:engine" {
  export class Session {
    handle(request: unknown, onProgress: (progress: string) => void): any;
    free(): void;
  }
  export class Model {
    constructor(source: string, flags: string, irdl: string, entry?: string);
    setLiteral(position: number, literal: string): void;
    setInput(position: number, element: string, shape: Uint32Array | undefined, bytes: Uint8Array): void;
    run(): { results: number; printed: string };
    result(position: number): {
      type: string;
      shape: number[];
      element: `${"i" | "u"}${8 | 16 | 32 | 64}` | "f32" | "f64";
      bytes: Uint8Array<ArrayBuffer>;
    };
    free(): void;
  }
  export default function glue(): {
    (options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
    Session: typeof Session;
    Model: typeof Model;
    catalog(): any;
    opt(source: string, flags: string, irdl: string): any;
  };
}
