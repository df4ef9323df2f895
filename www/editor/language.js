// Colours for MLIR. No token spans lines, so only the lines in view are looked at; understanding the text is the
// engine's job.

import { EditorState } from "@codemirror/state";
import { Decoration, MatchDecorator, ViewPlugin } from "@codemirror/view";

const SCALAR = /(?:[su]?i\d+|b?f\d+(?:E\d\w*)?|tf32|index|none)(?![\w.])/.source;

/** @type {[RegExp, string | null][]} The first that matches wins. */
const TOKENS = [
  [/\/\/.*/, "comment"],
  [/"[a-z_]\w*\.[\w.]+"(?=\()/, "op"],
  [/"(?:[^"\\]+|\\.)*"?/, "string"],
  [/%[\w$.-]+(?:#\d+)?/, "value"],
  [/@(?:[\w$.-]+|"[^"]*")|\^[\w$.-]+/, "symbol"],
  [/#[\w$.]+/, "attribute"],
  [new RegExp(`(?:(?:\\d+|\\?|\\*|\\[\\d+\\])x)*${SCALAR}`), "type"],
  [/![\w$.]+|(?:tensor|memref|vector|complex|tuple)(?=<)/, "type"],
  [/-?(?:0x[\da-fA-F]+|\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)|(?:true|false)\b/, "number"],
  [/[A-Za-z_][\w$.]*(?= = )/, null],
  [/[A-Za-z_][\w$]*\.[\w$.]+|(?:module|return|call|else)\b/, "op"],
  [/[A-Za-z_][\w$]*/, null],
];

const MARKS = TOKENS.map(([, kind]) => (kind ? Decoration.mark({ class: `mlir-${kind}` }) : null));

const matcher = new MatchDecorator({
  regexp: new RegExp(TOKENS.map(([pattern]) => `(${pattern.source})`).join("|"), "g"),
  decoration: ([, ...groups]) => MARKS[groups.findIndex((group) => group !== undefined)],
});

const colours = ViewPlugin.define(
  (view) => ({
    marks: matcher.createDeco(view),
    update({ docChanged, viewportChanged }) {
      if (docChanged || viewportChanged) this.marks = matcher.createDeco(view);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);

const data = { commentTokens: { line: "//" }, closeBrackets: { brackets: ["(", "[", "{", '"'] } };

export const mlir = [colours, EditorState.languageData.of(() => [data])];
