// IR that several tests use.

export const DOUBLE = `func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {
  %zero = arith.constant dense<0> : tensor<4xi32>
  %same = arith.addi %x, %zero : tensor<4xi32>
  %twice = arith.addi %same, %x : tensor<4xi32>
  return %twice : tensor<4xi32>
}
`;

/** Runs until it is stopped or reaches the limit on steps. */
export const ENDLESS = `func.func @main(%x: f64) -> f64 {
  cf.br ^again(%x : f64)
^again(%y: f64):
  %z = math.cos %y : f64
  cf.br ^again(%z : f64)
}
`;

/** A function that adds its argument to itself in `length` steps, which `line` can replace. */
export function chain(length, line = () => undefined) {
  const steps = Array.from({ length }, (_, n) => line(n) ?? `  %${n + 1} = arith.addi %${n}, %x : i32`);
  return `func.func @main(%0: i32, %x: i32) -> i32 {\n${steps.join("\n")}\n  return %${length} : i32\n}\n`;
}
