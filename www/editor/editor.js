import { acceptCompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, Transaction } from "@codemirror/state";
import * as cm from "@codemirror/view";
import { foldConstants } from "./constants.js";
import { mlir } from "./language.js";
import { lineMarks, showChanges, showDiagnostics, showLinked } from "./marks.js";
import { completeNames, describeOps } from "./ops.js";
import { navigateValues } from "./values.js";

/** Marks the changes that the page made, which it need not be told of. */
const fromPage = Annotation.define();

/** A text of more characters than this is reported only when the typing pauses for `PAUSE` milliseconds. */
const LARGE = 200_000;
const PAUSE = 200;

/** CodeMirror, set up for MLIR. See web/app/src/glue.rs. */
export class Editor {
  #view;
  /** @type {ReturnType<typeof setTimeout> | undefined} Set while the page has not been told of an edit. */
  #unreported;
  #isNew = true;

  /**
   * @param {Element} parent
   * @param {string} label
   * @param {string} hint What the editor says while it is empty.
   * @param {(offset: number, purpose: string, resolve: (value: any) => void) => void} describe
   * @param {(text: string) => void} [onChange] Without it the text is read-only.
   */
  constructor(parent, label, hint, describe, onChange) {
    /** @type {import("./values.js").Describe} */
    const ask = async (offset, purpose) =>
      this.#unreported === undefined ? new Promise((resolve) => describe(offset, purpose, resolve)) : undefined;
    const extensions = [
      mlir,
      lineMarks,
      navigateValues(ask),
      foldConstants,
      describeOps(),
      cm.lineNumbers(),
      cm.placeholder(hint),
      cm.drawSelection(),
      cm.highlightSpecialChars(),
      cm.tooltips({ parent: parent.closest("main") ?? undefined }),
      bracketMatching(),
      search({ top: true }),
      cm.EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      onChange ? this.#editing(onChange) : EditorState.readOnly.of(true),
      cm.keymap.of([...defaultKeymap, ...searchKeymap]),
    ];
    this.#view = new cm.EditorView({ parent, extensions });
    // A style of the page turns wrapping on and off, which CodeMirror sees only when it measures.
    new ResizeObserver(() => this.#view.requestMeasure()).observe(this.#view.contentDOM);
  }

  /** @param {(text: string) => void} onChange */
  #editing(onChange) {
    const report = () => {
      this.#unreported = undefined;
      onChange(this.#view.state.doc.toString());
    };
    return [
      history(),
      closeBrackets(),
      completeNames(),
      cm.highlightActiveLine(),
      cm.highlightActiveLineGutter(),
      // Tab is left to move the focus, unless it accepts a completion.
      cm.keymap.of([{ key: "Tab", run: acceptCompletion }, ...closeBracketsKeymap, ...historyKeymap, ...lintKeymap]),
      // The page opens a dropped file; CodeMirror would insert it.
      cm.EditorView.domEventHandlers({ drop: ({ dataTransfer }) => Boolean(dataTransfer?.files.length) }),
      cm.EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (!docChanged) return;
        clearTimeout(this.#unreported);
        if (transactions.some((transaction) => transaction.annotation(fromPage))) this.#unreported = undefined;
        else this.#unreported = setTimeout(report, state.doc.length > LARGE ? PAUSE : 0);
      }),
    ];
  }

  /**
   * Replaces only the part that differs, so that the view stays where it is.
   * @param {string} text
   */
  setText(text) {
    const changes = difference(this.#view.state.doc.toString(), text);
    const annotations = [fromPage.of(true), Transaction.addToHistory.of(!this.#isNew), isolateHistory.of("full")];
    this.#view.dispatch({ changes, annotations });
    this.#isNew = false;
  }

  /** @param {import("../types/protocol.js").Diagnostic[]} diagnostics */
  setDiagnostics(diagnostics) {
    if (this.#unreported === undefined) showDiagnostics(this.#view, diagnostics);
  }

  /** @param {import("../types/protocol.js").Change[]} changes */
  setChanges(changes) {
    showChanges(this.#view, changes);
  }

  /** @param {import("../types/protocol.js").Span[]} spans */
  light(spans) {
    showLinked(this.#view, spans);
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  select(from, to) {
    if (to > this.#view.state.doc.length) return;
    const effects = cm.EditorView.scrollIntoView(from, { y: "center" });
    this.#view.dispatch({ selection: { anchor: from, head: to }, effects });
    this.#view.focus();
  }

  /**
   * @param {number} from
   * @param {number} to
   * @param {string} insert
   */
  replace(from, to, insert) {
    if (this.#unreported !== undefined) return;
    this.#view.dispatch({ changes: { from, to, insert } });
    this.select(from, from + insert.length);
  }

  destroy() {
    clearTimeout(this.#unreported);
    this.#view.destroy();
  }
}

/**
 * The change of whole lines that turns one text into another, without the lines that both start and end with.
 * @param {string} old
 * @param {string} text
 */
function difference(old, text) {
  const shortest = Math.min(old.length, text.length);
  let from = 0;
  for (let at = 0; at < shortest && old[at] === text[at]; at++) if (old[at] === "\n") from = at + 1;
  let kept = 0;
  for (let back = 1; back <= shortest - from && old[old.length - back] === text[text.length - back]; back++) {
    if (old[old.length - back] === "\n") kept = back;
  }
  return { from, to: old.length - kept, insert: text.slice(from, text.length - kept) };
}
