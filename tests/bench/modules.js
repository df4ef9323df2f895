// Large programs for the compiler's benchmarks. Each takes the number of ops that it should have, roughly.

const repeat = (count, part) => Array.from({ length: Math.ceil(count) }, (_, n) => part(n)).join("");

/** Ten ops that turn `%v{n}` into `%v{n+1}`. Some fold, some repeat another, and one is dead. */
const step = (n) => `  %k${n} = arith.constant ${(n % 7) + 2} : i32
  %zero${n} = arith.constant 0 : i32
  %a${n} = arith.addi %v${n}, %zero${n} : i32
  %b${n} = arith.muli %a${n}, %k${n} : i32
  %c${n} = arith.xori %b${n}, %y : i32
  %d${n} = arith.xori %b${n}, %y : i32
  %dead${n} = arith.subi %c${n}, %y : i32
  %p${n} = arith.cmpi slt, %c${n}, %v${n} : i32
  %e${n} = arith.select %p${n}, %d${n}, %y : i32
  %v${n + 1} = arith.addi %e${n}, %c${n} : i32
`;

const func = (name, steps, part = step) =>
  `func.func ${name}(%v0: i32, %y: i32) -> i32 {\n${repeat(steps, part)}  return %v${steps} : i32\n}\n`;

/** Functions of a hundred ops. */
export const functions = (ops) => repeat(ops / 102, (n) => func(n === 0 ? "@main" : `@f${n}`, 10));

/** Functions that each call ten private ones. */
export const calls = (ops) =>
  repeat(ops / 132, (n) => {
    const call = (k) => `  %v${k + 1} = call @leaf${n}_${k}(%v${k}, %y) : (i32, i32) -> i32\n`;
    return repeat(10, (k) => func(`private @leaf${n}_${k}`, 1)) + func(`@f${n}`, 10, call);
  });

/** Functions of TOSA ops whose shapes are still to be inferred. */
export const tosa = (ops) =>
  repeat(ops / 102, (n) => {
    const type = (k) => (k === 0 ? "tensor<4x8xf32>" : "tensor<?x?xf32>");
    const add = (k) => `  %v${k + 1} = tosa.add %v${k}, %v0 : (${type(k)}, ${type(0)}) -> ${type(1)}\n`;
    return `func.func @f${n}(%v0: ${type(0)}) -> ${type(1)} {\n${repeat(100, add)}  return %v100 : ${type(1)}\n}\n`;
  });

/** Constants of a megabyte of hex digits each. */
export const weights = (megabytes) =>
  repeat(megabytes, (n) => {
    const digits = repeat(1000, (k) => (0x3c000000 + n * 1000 + k).toString(16).toUpperCase()).repeat(125);
    return `%${n} = arith.constant dense<"0x${digits}"> : tensor<125000xf32>\n`;
  });
