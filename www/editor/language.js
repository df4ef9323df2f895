// Colours for MLIR. This looks at one token at a time; understanding the text is the engine's job.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

const SCALAR = /(?:[su]?i\d+|b?f\d+(?:E\d\w*)?|tf32|index|none)(?![\w.])/.source;

/** @type {[RegExp, string | null][]} */
const TOKENS = [
  [/^\/\/.*/, "comment"],
  [/^"[a-z_]\w*\.[\w.]+"(?=\()/, "keyword"],
  [/^"(?:[^"\\]+|\\.)*"?/, "string"],
  [/^%[\w$.-]+(?:#\d+)?/, "variableName"],
  [/^(?:@(?:[\w$.-]+|"[^"]*")|\^[\w$.-]+)/, "labelName"],
  [/^#[\w$.]+/, "meta"],
  [new RegExp(`^(?:(?:\\d+|\\?|\\*|\\[\\d+\\])x)*${SCALAR}`), "typeName"],
  [/^(?:![\w$.]+|(?:tensor|memref|vector|complex|tuple)(?=<))/, "typeName"],
  [/^(?:-?(?:0x[\da-fA-F]+|\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)|(?:true|false)\b)/, "number"],
  [/^[A-Za-z_][\w$.]*(?= = )/, null],
  [/^(?:[A-Za-z_][\w$]*\.[\w$.]+|(?:module|return|call|else)\b)/, "keyword"],
  [/^[A-Za-z_][\w$]*/, null],
];

const language = StreamLanguage.define({
  name: "mlir",
  token(stream) {
    if (stream.eatSpace()) return null;
    const token = TOKENS.find(([pattern]) => stream.match(pattern));
    if (!token) stream.next();
    return token ? token[1] : null;
  },
  languageData: { commentTokens: { line: "//" }, closeBrackets: { brackets: ["(", "[", "{", '"'] } },
});

const classes = HighlightStyle.define([
  { tag: tags.comment, class: "mlir-comment" },
  { tag: tags.keyword, class: "mlir-op" },
  { tag: tags.string, class: "mlir-string" },
  { tag: tags.variableName, class: "mlir-value" },
  { tag: tags.labelName, class: "mlir-symbol" },
  { tag: tags.meta, class: "mlir-attribute" },
  { tag: tags.typeName, class: "mlir-type" },
  { tag: tags.number, class: "mlir-number" },
]);

export const mlir = [language, syntaxHighlighting(classes)];
