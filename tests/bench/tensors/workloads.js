// The tensor workloads, as graphs of f32 primitives that each runtime is given in its own form.

/** A node is `{op, args, shape}`. A number stands for a scalar constant. */
const node = (op, args, shape, more) => ({ op, args, shape, ...more });
const lift = (x) => (typeof x === "number" ? node("constant", [], [], { value: x }) : x);
export const size = (shape) => shape.reduce((product, extent) => product * extent, 1);

const input = (...shape) => node("input", [], shape);
const unary = (op) => (x) => node(op, [x], x.shape);
/** The second operand broadcasts to the first. */
const binary = (op) => (x, y) => node(op, [x, lift(y)], x.shape);
/** Keeps the axis, with an extent of 1. */
const reduction = (op) => (x, axis) => node(op, [x], x.shape.with(axis, 1), { axis });

const [tanh, exp, sqrt] = ["tanh", "exp", "sqrt"].map(unary);
const [add, sub, mul, div] = ["add", "sub", "mul", "div"].map(binary);
const [sum, max] = ["sum", "max"].map(reduction);
const transpose = (x) => node("transpose", [x], x.shape.toReversed());
/** With `flipped`, the last two axes of `y` trade places. */
const matmul = (x, y, flipped = false) =>
  node("matmul", [x, y], [...x.shape.slice(0, -1), y.shape.at(flipped ? -2 : -1)], { flipped });

/** NHWC and HWIO, padded to the same size. The runtimes that want NCHW and OIHW are given their data that way. */
const conv = (groups) => {
  const image = { ...input(1, 56, 56, 64), channelsFirst: [0, 3, 1, 2] };
  const kernel = { ...input(3, 3, 64 / groups, 64), channelsFirst: [3, 2, 0, 1] };
  return node("conv", [image, kernel], image.shape, { groups, channelsFirst: image.channelsFirst });
};

function gelu(x) {
  const inner = mul(add(mul(mul(mul(x, x), x), 0.044715), x), 0.7978846);
  return mul(mul(add(tanh(inner), 1), 0.5), x);
}

function softmax(x) {
  const last = x.shape.length - 1;
  const powers = exp(sub(x, max(x, last)));
  return div(powers, sum(powers, last));
}

function layerNorm(x, scale, shift) {
  const mean = (y) => div(sum(y, 1), x.shape[1]);
  const centred = sub(x, mean(x));
  return add(mul(div(centred, sqrt(add(mean(mul(centred, centred)), 1e-5))), scale), shift);
}

const attention = (q, k, v) => matmul(softmax(mul(matmul(q, k, true), 0.125)), v);
const chain = (x) => Array.from({ length: 20 }).reduce((y, _, n) => [add, mul, sub, mul][n % 4](y, x), x);

export const WORKLOADS = {
  ...Object.fromEntries([64, 256, 1024].map((n) => [`matmul ${n}`, matmul(input(n, n), input(n, n))])),
  "conv 56x56x64, 3x3x64": conv(1),
  "depthwise 56x56x64, 3x3": conv(64),
  "tanh-GELU, 1M": gelu(input(1 << 20)),
  "softmax, 512x1024": softmax(input(512, 1024)),
  "layer norm, 512x1024": layerNorm(input(512, 1024), input(1, 1024), input(1, 1024)),
  "sum over axis 0, 2048x2048": sum(input(2048, 2048), 0),
  "sum over axis 1, 2048x2048": sum(input(2048, 2048), 1),
  "transpose 2048x2048": transpose(input(2048, 2048)),
  "attention, 8 heads, 256x64": attention(input(8, 256, 64), input(8, 256, 64), input(8, 256, 64)),
  "20 ops on 1x8": chain(input(1, 8)),
};

/** Every node, each after its operands. */
export function nodesOf(result, seen = new Set()) {
  if (!seen.has(result)) result.args.forEach((arg) => nodesOf(arg, seen));
  return seen.add(result);
}

export const inputsOf = (result) => [...nodesOf(result)].filter(({ op }) => op === "input");

/** Calls `step` with each node but the inputs, and what it gave for the operands. Returns what it gives last. */
export function walk(result, inputs, step) {
  const values = new Map(inputsOf(result).map((each, position) => [each, inputs[position]]));
  for (const each of nodesOf(result)) {
    const operands = each.args.map((arg) => values.get(arg));
    if (!values.has(each)) values.set(each, step(each, ...operands));
  }
  return values.get(result);
}

/** The shape of a node, and data of that shape, with the channels first. */
export function channelsFirst({ shape, channelsFirst: order }, data) {
  if (!order) return { shape, data };
  const moved = order.map((axis) => shape[axis]);
  const strides = order.map((axis) => size(shape.slice(axis + 1)));
  const inner = moved.map((_, axis) => size(moved.slice(axis + 1)));
  const source = (at) =>
    moved.reduce((total, n, axis) => total + (Math.floor(at / inner[axis]) % n) * strides[axis], 0);
  return { shape: moved, data: data?.map((_, at) => data[source(at)]) };
}
