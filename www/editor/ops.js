// Completion of op and value names, and an op's description on hover.

import { autocompletion } from "@codemirror/autocomplete";
import { hoverTooltip } from "@codemirror/view";

/** @type {import("../types/protocol.js").OpInfo[]} */
let ops = [];

/** @param {typeof ops} known */
export function setOps(known) {
  ops = known;
}

/** How far back to look for the names of values, in characters. */
const REACH = 50_000;

export function completeNames() {
  /** @type {import("@codemirror/autocomplete").CompletionSource} */
  const source = (context) => {
    if (context.matchBefore(/\/\/.*/)) return null;
    const value = context.matchBefore(/%[\w$.-]*/);
    if (value) {
      const names = context.state.sliceDoc(Math.max(0, value.from - REACH), value.from).match(/%[\w$.-]+/g);
      return { from: value.from, options: [...new Set(names)].map((label) => ({ label })), validFor: /^%[\w$.-]*$/ };
    }
    const op = context.matchBefore(context.explicit ? /[\w.]*/ : /\b[a-z_]\w*\.[\w.]*/);
    const options = ops.map(({ name, summary }) => ({ label: name, detail: summary }));
    return op && { from: op.from, options, validFor: /^[\w.]*$/ };
  };
  return autocompletion({ override: [source], icons: false });
}

export function describeOps() {
  return hoverTooltip(({ state }, position) => {
    const line = state.doc.lineAt(position);
    const before = /[\w.]*$/.exec(state.sliceDoc(Math.max(line.from, position - 100), position))?.[0] ?? "";
    const after = /^[\w.]*/.exec(state.sliceDoc(position, position + 100))?.[0] ?? "";
    const op = ops.find(({ name }) => name === before + after);
    if (!op?.summary) return null;
    const dom = Object.assign(document.createElement("div"), { className: "hover", textContent: op.summary });
    return { pos: position - before.length, end: position + after.length, above: true, create: () => ({ dom }) };
  });
}
