// What the Yew page imports. The other side is web/app/src/glue.rs.

export { Editor } from "../editor/editor.js";
export { setOps } from "../editor/ops.js";
export { embedding } from "./embedding.js";
export { layOut } from "./layout.js";
export { EngineWorker } from "./engine-worker.js";
export { stash, stashed, store, stored } from "./storage.js";

export const examples = () => EXAMPLES;

/**
 * @param {string} name
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
export function download(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {string} text */
export const copy = async (text) => navigator.clipboard.writeText(text);
