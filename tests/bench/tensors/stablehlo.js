// A workload as StableHLO, in the style that JAX exports.

import { inputsOf, walk } from "./workloads.js";

const NAMES = { sub: "subtract", mul: "multiply", div: "divide", exp: "exponential", sum: "add", max: "maximum" };
const type = (shape) => `tensor<${[...shape, "f32"].join("x")}>`;
const axes = (shape) => [...shape.keys()];

export function toStableHlo(result) {
  const lines = [];
  const emit = (text, operands, shape) => {
    const signature = operands ? `(${operands.map(type)}) -> ${type(shape)}` : type(shape);
    return `%${lines.push(`%${lines.length} = stablehlo.${text} : ${signature}`) - 1}`;
  };
  const constant = (text) => emit(`constant dense<${text}>`, null, []);
  const broadcast = (x, from, to, dims = axes(from)) =>
    String(from) === String(to) ? x : emit(`broadcast_in_dim ${x}, dims = [${dims}]`, [from], to);

  const inputs = inputsOf(result);
  const names = inputs.map((_, position) => `%arg${position}`);
  const last = walk(result, names, ({ op, args, shape, value, axis, flipped, groups }, x, y) => {
    const [name, shapes, rank] = [NAMES[op] ?? op, args.map((arg) => arg.shape), shape.length];
    switch (op) {
      case "constant":
        return constant(value.toExponential(7));
      case "sum":
      case "max": {
        const [init, kept] = [constant(op === "sum" ? "0.0" : "0xFF800000"), shape.toSpliced(axis, 1)];
        const text = `reduce(${x} init: ${init}) applies stablehlo.${name} across dimensions = [${axis}]`;
        return broadcast(emit(text, [shapes[0], []], kept), kept, shape, axes(shape).toSpliced(axis, 1));
      }
      case "transpose":
        return emit(`transpose ${x}, dims = [1, 0]`, shapes, shape);
      case "matmul": {
        const batch = rank > 2 ? "batching_dims = [0] x [0], " : "";
        const contracting = `contracting_dims = [${rank - 1}] x [${rank - (flipped ? 1 : 2)}]`;
        return emit(`dot_general ${x}, ${y}, ${batch}${contracting}`, shapes, shape);
      }
      case "conv": {
        const layout = "dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {pad = [[1, 1], [1, 1]]}";
        const counts = `{batch_group_count = 1 : i64, feature_group_count = ${groups} : i64}`;
        return emit(`convolution(${x}, ${y}) ${layout} ${counts}`, shapes, shape);
      }
      default:
        return emit(`${name} ${y ? [x, broadcast(y, shapes[1], shape)] : x}`, null, shape);
    }
  });
  const parameters = inputs.map(({ shape }, position) => `${names[position]}: ${type(shape)}`);
  const returned = type(result.shape);
  return `func.func @main(${parameters}) -> ${returned} {\n${lines.join("\n")}\nreturn ${last} : ${returned}\n}\n`;
}
