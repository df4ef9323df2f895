// Shows the engine's diagnostics, diffs and linked lines in an editor.

import { setDiagnostics } from "@codemirror/lint";
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";

/** @import { Range } from "@codemirror/state" */
/** @import { Change, Diagnostic, Span } from "../types/protocol.js" */

/** Decorations that are replaced as a whole, and go when the text changes. */
export class Layer {
  /** @type {import("@codemirror/state").StateEffectType<import("@codemirror/view").DecorationSet>} */
  #replace = StateEffect.define();

  extension = StateField.define({
    create: () => Decoration.none,
    update: (old, { effects, docChanged }) =>
      effects.find((effect) => effect.is(this.#replace))?.value ?? (docChanged ? Decoration.none : old),
    provide: (field) => EditorView.decorations.from(field),
  });

  /**
   * @param {EditorView} view
   * @param {Range<Decoration>[]} ranges
   */
  show(view, ranges) {
    if (ranges.length + view.state.field(this.extension).size === 0) return;
    view.dispatch({ effects: this.#replace.of(Decoration.set(ranges, true)) });
  }
}

/**
 * @param {EditorView} view
 * @param {Diagnostic[]} diagnostics
 */
export function showDiagnostics(view, diagnostics) {
  const marks = diagnostics.flatMap(({ severity, message, span, suggestion }) => {
    if (!span || span.to > view.state.doc.length) return [];
    /** @type {import("@codemirror/lint").Diagnostic} */
    const mark = { from: span.from, to: span.to, severity: severity === "remark" ? "info" : severity, message };
    if (suggestion) {
      const name = `Change to ${suggestion}`;
      mark.actions = [{ name, apply: (_, from, to) => view.dispatch({ changes: { from, to, insert: suggestion } }) }];
    }
    return [mark];
  });
  view.dispatch(setDiagnostics(view.state, marks));
}

const [REMOVED, ADDED, LINKED] = ["removed", "added", "linked"].map((it) => Decoration.line({ class: `line-${it}` }));
const [diff, linked] = [new Layer(), new Layer()];

export const lineMarks = [diff.extension, linked.extension];

/**
 * @param {EditorView} view
 * @param {Change[]} changes
 */
export function showChanges(view, changes) {
  const lines = changes.flatMap(({ line, removed, added }) =>
    Array.from({ length: removed + added }, (_, nth) =>
      (nth < removed ? REMOVED : ADDED).range(view.state.doc.line(line + nth).from),
    ),
  );
  diff.show(view, lines);
}

/**
 * @param {EditorView} view
 * @param {Span[]} spans
 */
export function showLinked(view, spans) {
  const { doc } = view.state;
  const starts = [...new Set(spans.filter(({ from }) => from <= doc.length).map(({ from }) => doc.lineAt(from).from))];
  const lines = starts.map((start) => LINKED.range(start));
  linked.show(view, lines);
  // CodeMirror's own scrolling would move the page around an embed too.
  const line = starts.length > 0 && view.lineBlockAt(starts[0]);
  const { scrollTop, clientHeight } = view.scrollDOM;
  if (line && (line.top < scrollTop || line.bottom > scrollTop + clientHeight)) {
    view.scrollDOM.scrollTop = line.top - clientHeight / 3;
  }
}
