// Hover, uses and definitions of values. The engine knows what is where; this asks it and shows the answer.

import { Decoration, EditorView, ViewPlugin, hoverTooltip, keymap } from "@codemirror/view";
import { Layer } from "./marks.js";

/** @import { ValueInfo } from "../types/protocol.js" */

/**
 * Asks about the value at an offset. For "hover" the answer has its contents; "cursor" also lights up the linked lines,
 * and "inspect" also shows it among the tensors. There is no answer if the text changes first.
 * @typedef {(offset: number, purpose: "hover" | "cursor" | "inspect") => Promise<ValueInfo | undefined>} Describe
 */

/** How long the cursor must rest before the engine is asked, in milliseconds. */
const REST = 80;
const [DEFINITION, USE] = ["definition", "use"].map((it) => Decoration.mark({ class: `value-${it}` }));
const mentions = new Layer();

/** @param {Describe} describe */
export function navigateValues(describe) {
  /**
   * @param {EditorView} view
   * @param {"cursor" | "inspect"} purpose
   */
  async function highlight(view, purpose) {
    const { doc, selection } = view.state;
    const value = await describe(selection.main.head, purpose);
    if (view.state.doc !== doc) return undefined;
    const uses = value?.uses.map(({ from, to }) => USE.range(from, to)) ?? [];
    mentions.show(view, value ? [DEFINITION.range(value.definition.from, value.definition.to), ...uses] : []);
    return value;
  }

  /** @param {EditorView} view */
  async function goToDefinition(view) {
    const span = (await highlight(view, "cursor"))?.definition;
    if (span) view.dispatch({ selection: { anchor: span.from, head: span.to }, scrollIntoView: true });
  }

  const followCursor = ViewPlugin.define((view) => {
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    let timer;
    return {
      update({ selectionSet, docChanged, transactions }) {
        if (!selectionSet && !docChanged) return;
        clearTimeout(timer);
        const purpose = transactions.some((it) => it.isUserEvent("select.pointer")) ? "inspect" : "cursor";
        if (!docChanged) timer = setTimeout(() => highlight(view, purpose), REST);
      },
      destroy: () => clearTimeout(timer),
    };
  });

  const hover = hoverTooltip(async ({ state }, position) => {
    if (!/%[\w$.#-]*$/.test(state.sliceDoc(Math.max(0, position - 100), position + 1).replace(/[^%]$/, "")))
      return null;
    const value = await describe(position, "hover");
    return value ? { pos: value.span.from, end: value.span.to, above: true, create: () => card(value) } : null;
  });

  return [
    mentions.extension,
    followCursor,
    hover,
    keymap.of([
      { key: "F12", run: (view) => Boolean(goToDefinition(view)) },
      { key: "Alt-Enter", run: (view) => Boolean(highlight(view, "inspect")) },
    ]),
    EditorView.domEventHandlers({
      click: (event, view) => void ((event.ctrlKey || event.metaKey) && goToDefinition(view)),
    }),
  ];
}

/** @param {ValueInfo} value */
function card({ name, type, inferred, contents }) {
  const dom = Object.assign(document.createElement("div"), { className: "hover" });
  /** @type {(tag: string, textContent: string) => void} */
  const add = (tag, textContent) => dom.append(Object.assign(document.createElement(tag), { textContent }));
  add("code", `${name} : ${type}`);
  if (inferred) add("samp", `inferred: ${inferred}`);
  for (const line of contents) add("samp", line);
  add("small", "Click to inspect · F12 for the definition");
  return { dom };
}
