import { loadEngine } from "./modules.js";

const spawn = () => new Worker(new URL(ENGINE_WORKER, import.meta.url), { type: "module" });

/** @type {Worker | undefined} */
let spare;

/** Downloads the engine and starts a worker, for the first request to use. If that fails, the request tries again. */
export async function warmUp() {
  const worker = (spare = spawn());
  const discard = () => worker === spare && (spare = undefined);
  worker.addEventListener("error", discard);
  await loadEngine().then(
    (module) => worker.postMessage({ module }),
    () => {},
  );
}

/** The page's end of the worker. See web/app/src/glue.rs. */
export class EngineWorker {
  /** @type {Worker | undefined} */
  #worker;
  #listener;

  /** @param {(message: unknown) => void} listener */
  constructor(listener) {
    this.#listener = listener;
  }

  /** @param {unknown} request */
  send(request) {
    const worker = (this.#worker ??= this.#start());
    loadEngine().then(
      (module) => worker.postMessage({ module, request }),
      (error) => this.#hear(worker, { failure: error.message }),
    );
  }

  restart() {
    this.#worker?.terminate();
    this.#worker = undefined;
  }

  #start() {
    const worker = spare ?? spawn();
    spare = undefined;
    worker.addEventListener("message", ({ data }) => this.#hear(worker, data));
    worker.addEventListener("error", ({ message }) => {
      this.#hear(worker, { failure: message ?? "its worker did not start; try reloading the page" });
    });
    return worker;
  }

  /**
   * @param {Worker} worker
   * @param {unknown} message
   */
  #hear(worker, message) {
    if (worker === this.#worker) this.#listener(message);
  }
}
