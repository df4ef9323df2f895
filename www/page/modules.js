// The page's two WebAssembly modules. Embeds on one page are frames of one origin, so they share them.

import app from "irpad:app.wasm";
import engine from "irpad:engine.wasm";
import { compileOnce, modules } from "../engine/compile.js";

window.irpadModules = modules;

/** @param {string} file */
async function load(file) {
  const url = new URL(file, import.meta.url);
  const lender = Array.from({ length: parent.length }, (_, nth) => parent[nth]).find((frame) => has(frame, url));
  if (lender && !modules.has(url.href)) {
    // A frame that is removed never finishes its download.
    const removed = new Promise((resolve) => lender.addEventListener("pagehide", () => resolve(undefined)));
    const lent = await Promise.race([lender.irpadModules?.get(url.href), removed]);
    if (lent) modules.set(url.href, Promise.resolve(lent));
  }
  return compileOnce(url);
}

/**
 * @param {Window} frame
 * @param {URL} url
 */
function has(frame, url) {
  try {
    return frame.irpadModules?.has(url.href);
  } catch {
    // The frame is of another origin.
    return false;
  }
}

export const loadApp = () => load(app);
export const loadEngine = () => load(engine);
