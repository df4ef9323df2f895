/** @type {Map<string, Promise<WebAssembly.Module>>} */
export const modules = new Map();

/**
 * Downloads and compiles a WebAssembly module, once. A failure is not remembered.
 * @param {URL} url
 */
export function compileOnce(url) {
  const module = modules.get(url.href) ?? compile(url);
  modules.set(url.href, module);
  module.catch(() => modules.delete(url.href));
  return module;
}

/** @param {URL} url */
async function compile(url) {
  if (url.protocol === "file:") {
    const { readFile } = await import("node:fs/promises");
    return WebAssembly.compile(await readFile(url));
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`its download failed with status ${response.status}; try reloading the page`);
  // Compiling during the download needs the right type, which not every static host sends.
  return response.headers.get("Content-Type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer());
}
