// Folds away the digits of huge constants as they arrive. A click brings them back.

import { codeFolding, foldEffect } from "@codemirror/language";
import { EditorState } from "@codemirror/state";

/** In characters. */
const HUGE = 400;
const DIGITS = /(?<=dense<)[^>\n]+|(?<=: ")0x[\dA-Fa-f]+/g;

const foldNewConstants = EditorState.transactionExtender.of(({ changes }) => {
  /** @type {import("@codemirror/state").StateEffect<unknown>[]} */
  const effects = [];
  changes.iterChanges((_from, _to, start, _end, inserted) => {
    let offset = start;
    for (const line of inserted.iterLines()) {
      for (const { 0: digits, index } of line.length > HUGE ? line.matchAll(DIGITS) : []) {
        const from = offset + index;
        if (digits.length > HUGE) effects.push(foldEffect.of({ from, to: from + digits.length }));
      }
      offset += line.length + 1;
    }
  });
  return effects.length > 0 ? { effects } : null;
});

const folding = codeFolding({
  preparePlaceholder: (_, { from, to }) => `… ${(to - from).toLocaleString("en")} characters`,
  placeholderDOM: (_, onclick, textContent) =>
    Object.assign(document.createElement("span"), { className: "folded", title: "Unfold", textContent, onclick }),
});

export const foldConstants = [folding, foldNewConstants];
