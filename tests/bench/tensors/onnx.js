// A workload as an ONNX model. The numbers are those of the fields in onnx.proto.

import { channelsFirst, inputsOf, walk } from "./workloads.js";

const [FLOAT, INT64] = [1, 7];
const [ONE_INT, MANY_INTS] = [2, 7];

const varint = (n) => (n < 128 ? [n] : [(n & 127) | 128, ...varint(n >>> 7)]);

/** One field of a protocol buffer: a whole number, a string or bytes. */
function field(number, value) {
  if (typeof value === "number") return [...varint(number << 3), ...varint(value)];
  const bytes = typeof value === "string" ? new TextEncoder().encode(value) : value;
  return [...varint((number << 3) | 2), ...varint(bytes.length), ...bytes];
}

const repeated = (number, values) => values.flatMap((value) => field(number, value));
const message = (fields) => Object.entries(fields).flatMap(([number, values]) => repeated(Number(number), values));

function valueInfo(name, shape) {
  const dims = message({ 1: shape.map((extent) => field(1, extent)) });
  return message({ 1: [name], 2: [field(1, message({ 1: [FLOAT], 2: [dims] }))] });
}

const attribute = ([name, value]) =>
  message({ 1: [name], ...(Array.isArray(value) ? { 8: value, 20: [MANY_INTS] } : { 3: [value], 20: [ONE_INT] }) });

/** The inputs are `x0`, `x1` and so on. */
export function toOnnx(result) {
  const [nodes, initializers] = [[], []];
  const emit = (op, inputs, attributes = {}) => {
    const name = `v${nodes.length}`;
    nodes.push(message({ 1: inputs, 2: [name], 4: [op], 5: Object.entries(attributes).map(attribute) }));
    return name;
  };
  const constant = (type, dims, { buffer }) => {
    const name = `c${initializers.length}`;
    initializers.push(message({ 1: dims, 2: [type], 8: [name], 9: [new Uint8Array(buffer)] }));
    return name;
  };
  const inputs = inputsOf(result);
  const names = inputs.map((_, position) => `x${position}`);
  const last = walk(result, names, ({ op, value, axis, flipped, groups }, ...args) => {
    const name = { matmul: "MatMul" }[op] ?? op[0].toUpperCase() + op.slice(1);
    if (op === "constant") return constant(FLOAT, [], Float32Array.of(value));
    if (op === "conv") return emit(name, args, { group: groups, pads: [1, 1, 1, 1] });
    if (flipped) return emit(name, [args[0], emit("Transpose", [args[1]], { perm: [0, 2, 1] })]);
    if (axis === undefined) return emit(name, args);
    return emit(`Reduce${name}`, [...args, constant(INT64, [1], BigInt64Array.of(BigInt(axis)))]);
  });
  const graph = message({
    1: nodes,
    2: ["main"],
    5: initializers,
    11: inputs.map((input, position) => valueInfo(names[position], channelsFirst(input).shape)),
    12: [valueInfo(last, channelsFirst(result).shape)],
  });
  return Uint8Array.from(message({ 1: [8], 7: [graph], 8: [field(2, 18)] }));
}
