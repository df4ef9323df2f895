// The entry point for other pages and for Node: dist/irpad.js. docs/javascript.md describes it.

import { defineElement } from "./embed/element.js";
import { upgradeFences } from "./embed/fences.js";

export { IrpadError, createEngine } from "./api/engine.js";
export { upgradeFences };

if (globalThis.customElements) {
  defineElement();
  const { fences, ...attributes } = Object.fromEntries(new URL(import.meta.url).searchParams);
  if (fences !== undefined) upgradeFences(document, attributes);
}
