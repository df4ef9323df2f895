// The JavaScript API. www/types/irpad.d.ts documents it.

import file from "irpad:engine.wasm";
import { compileOnce } from "../engine/compile.js";
import { instantiate } from "../engine/instantiate.js";

/** @import * as api from "../types/irpad.js" */

/** By the names that web/worker/src/model.rs gives to element types. */
const ARRAYS = {
  i8: Int8Array,
  u8: Uint8Array,
  i16: Int16Array,
  u16: Uint16Array,
  i32: Int32Array,
  u32: Uint32Array,
  i64: BigInt64Array,
  u64: BigUint64Array,
  f32: Float32Array,
  f64: Float64Array,
};

export class IrpadError extends Error {
  name = "IrpadError";

  /** @param {{text: string, diagnostics: api.Diagnostic[]}} failure */
  constructor({ text, diagnostics }) {
    super(text.trimEnd());
    this.diagnostics = diagnostics;
  }
}

/**
 * Calls the engine, which throws plain data when its input is at fault.
 * @template T
 * @param {() => T} call
 */
function attempt(call) {
  try {
    return call();
  } catch (/** @type {any} */ thrown) {
    throw thrown?.diagnostics ? new IrpadError(thrown) : thrown;
  }
}

/** @param {api.Diagnostic} error */
const headline = ({ span, message }) =>
  `${span ? `${span.document}:${span.line}:${span.column}: ` : ""}error: ${message}`;

/** @type {typeof api.createEngine} */
export async function createEngine() {
  const wasm = await instantiate(await compileOnce(new URL(file, import.meta.url)));

  /** @type {api.Engine["load"]} */
  const load = (source, { flags = "", irdl = "", entry } = {}) =>
    wrap(attempt(() => new wasm.Model(source, flags, irdl, entry)));

  return {
    load,
    catalog: () => wasm.catalog(),
    opt: (source, { flags = "", irdl = "" } = {}) => attempt(() => wasm.opt(source, flags, irdl)),
    check(source, { entry, flags = "", irdl = "", after = "" } = {}) {
      const session = new wasm.Session();
      const ask = (/** @type {unknown} */ request) => session.handle(request, () => {});
      /** @type {api.Diagnostic[]} */
      const diagnostics = ask({ compile: { source, flags, irdl, after, section: 0 } }).compilation.diagnostics;
      const errors = diagnostics.filter(({ severity }) => severity === "error");
      const verdict = errors.length === 0 && ask({ check: { entry } }).verdict;
      session.free();
      if (!verdict) throw new IrpadError({ text: errors.map(headline).join("\n"), diagnostics });
      return verdict;
    },
    run(source, { inputs = [], ...options } = {}) {
      const model = load(source, options);
      try {
        inputs.forEach((input, position) => input === undefined || model.setInput(position, input));
        const { results, printed } = model.run();
        return { results: Array.from({ length: results }, (_, position) => model.read(position)), printed };
      } finally {
        model.free();
      }
    },
  };
}

/**
 * @param {import("irpad:engine").Model} model
 * @returns {api.Model}
 */
const wrap = (model) => ({
  setInput(position, input) {
    if (typeof input === "string") return attempt(() => model.setLiteral(position, input));
    const { data, shape } = ArrayBuffer.isView(input) ? { data: input, shape: undefined } : input;
    const element = Object.entries(ARRAYS).find(([, Type]) => data instanceof Type)?.[0];
    if (!element) throw new TypeError("an input needs a typed array or a literal");
    const bytes = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    return attempt(() => model.setInput(position, element, shape && Uint32Array.from(shape), bytes));
  },
  run: () => attempt(() => model.run()),
  read(position, data) {
    // The bytes are a view of the engine's memory, which its next call may move.
    const { type, shape, element, bytes } = attempt(() => model.result(position));
    const Type = ARRAYS[element];
    const view = new Type(bytes.buffer, bytes.byteOffset, bytes.length / Type.BYTES_PER_ELEMENT);
    if (!data) return { type, shape, data: new Type(/** @type {any} */ (view)) };
    if (!(data instanceof Type) || data.length !== view.length) {
      throw new TypeError(`result ${position} needs a ${Type.name} of ${view.length} elements`);
    }
    data.set(/** @type {any} */ (view));
    return { type, shape, data };
  },
  free: () => model.free(),
});
