// The page's end of the worker that lays out graphs. It is loaded when the first graph is drawn.

/** @type {Worker | undefined} */
let worker;
/** @type {((placement: unknown) => void)[]} Who waits for an answer, the oldest first. */
const waiting = [];

/**
 * See web/app/src/ui/graph.rs. A failure gives undefined.
 * @param {unknown} sizes
 * @param {unknown} edges
 */
export function layOut(sizes, edges) {
  if (!worker) {
    worker = new Worker(new URL(LAYOUT_WORKER, import.meta.url), { type: "module" });
    worker.addEventListener("message", ({ data }) => waiting.shift()?.(data));
    worker.addEventListener("error", () => {
      worker?.terminate();
      worker = undefined;
      for (const resolve of waiting.splice(0)) resolve(undefined);
    });
  }
  worker.postMessage({ sizes, edges });
  return new Promise((resolve) => waiting.push(resolve));
}
