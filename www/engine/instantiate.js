import glue from "irpad:engine";

/**
 * Makes an instance with a memory of its own.
 * @param {WebAssembly.Module} module
 */
export async function instantiate(module) {
  const bindings = glue();
  await bindings({ module_or_path: module });
  return { ...bindings };
}
