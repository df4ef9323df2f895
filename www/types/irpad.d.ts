// The types of dist/irpad.js.

import type { Catalog, Diagnostic, Verdict } from "./protocol.js";

export type { Catalog, Diagnostic, Verdict };

/** Makes an engine with a memory of its own. The WebAssembly is downloaded and compiled only for the first. */
export function createEngine(): Promise<Engine>;

/** Wraps each code block of MLIR under `root` in an `<irpad-playground>` with these attributes. */
export function upgradeFences(root?: ParentNode, attributes?: Record<string, string>): void;

/** The IR, the flags or the inputs are at fault. The message is what the command would print. */
export class IrpadError extends Error {
  diagnostics: Diagnostic[];
}

/** Its methods work on the calling thread. */
export interface Engine {
  /** Runs passes and prints the IR, as `irpad opt` does. `diagnostics` has the warnings. */
  opt(source: string, options?: Options): { text: string; diagnostics: Diagnostic[] };
  /** Runs passes, then a function, as `irpad run` does. */
  run(source: string, options?: Options & { entry?: string; inputs?: (Input | undefined)[] }): Outcome;
  /** Runs passes and prepares a function to be run many times. */
  load(source: string, options?: Options & { entry?: string }): Model;
  /** Compares results before and after each pass, and with `after`, as `irpad check` does. */
  check(source: string, options?: Options & { entry?: string; after?: string }): Verdict;
  /** The passes and ops that there are. */
  catalog(): Catalog;
}

export interface Options {
  /** As one would type them after `mlir-opt`. */
  flags?: string;
  /** Dialects defined in IRDL. */
  irdl?: string;
}

/** Its inputs and its results stay in the engine between calls. */
export interface Model {
  /** Copies an input in. An argument that is never given one has seeded values. */
  setInput(position: number, input: Input): void;
  /** Runs the function. Returns how many results it has, and what it printed. */
  run(): { results: number; printed: string };
  /** Copies a result out, into `data` if that is given. */
  read(position: number, data?: Data): Tensor;
  /** Releases the memory now, without waiting for the garbage collector. */
  free(): void;
}

export interface Outcome {
  results: Tensor[];
  printed: string;
}

/** Elements in row-major order, with a shape unless the argument's is static; or a literal, such as `"[1, 2]"`. */
export type Input = Data | { data: Data; shape?: number[] } | string;

export interface Tensor {
  type: string;
  shape: number[];
  /** Floats narrower than f32 are widened to it. A complex number is two floats, and a boolean a byte. */
  data: Data;
}

export type Data =
  | Int8Array
  | Uint8Array
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float32Array
  | Float64Array;
