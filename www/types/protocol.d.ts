// The parts of core/protocol that JavaScript looks into.

/** `from` and `to` index the text as a JavaScript string; `line` and `column` count from 1. */
export interface Span {
  document: "source" | "after" | "irdl" | "listing";
  from: number;
  to: number;
  line: number;
  column: number;
}

export interface Diagnostic {
  severity: "error" | "warning" | "remark";
  message: string;
  span?: Span;
  notes: { message: string; span?: Span }[];
  /** Text to put in the place of the span. */
  suggestion?: string;
}

export interface Change {
  line: number;
  removed: number;
  added: number;
}

export interface ValueInfo {
  name: string;
  type: string;
  inferred?: string;
  contents: string[];
  span: Span;
  definition: Span;
  uses: Span[];
}

export interface OpInfo {
  name: string;
  summary: string;
}

export interface PassInfo {
  name: string;
  summary: string;
  options: { name: string; summary: string; default: string }[];
}

export interface Catalog {
  ops: OpInfo[];
  passes: PassInfo[];
}

/** Evidence, never a proof. */
export interface Verdict {
  /** How many inputs gave results that could be compared. */
  compared: number;
  summary: string;
  /** `stop` counts the passes up to and including the one that changed the results. */
  difference?: { stop: number; entry: string; details: string[] };
}
