// One matrix product, written three ways. `linalg.matmul` runs beside `stablehlo.dot_general` in Chromium. Scalar loops
// run natively and in Chromium, beside the machine code that mlir-runner compiles for them. All must give the same sums.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { race, timed } from "../measure.js";
import { printTable } from "../table.js";

const OPT = process.env.MLIR_OPT ?? "mlir-opt-22";
const RUNNER = process.env.MLIR_RUNNER ?? "mlir-runner-22";
const UTILITIES = process.env.MLIR_RUNNER_UTILS ?? "/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so";
const LOWERING = ["--convert-scf-to-cf", "--convert-to-llvm", "--reconcile-unrealized-casts"];

function onTensors(n) {
  const type = `tensor<${n}x${n}xf32>`;
  const wrap = (body) => `func.func @main(%a: ${type}, %b: ${type}) -> ${type} {\n${body}\nreturn %c : ${type}\n}`;
  return {
    "stablehlo.dot_general": wrap(
      `%c = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (${type}, ${type}) -> ${type}`,
    ),
    "linalg.matmul": wrap(`
      %zero = arith.constant 0.0 : f32
      %empty = tensor.empty() : ${type}
      %zeros = linalg.fill ins(%zero : f32) outs(%empty : ${type}) -> ${type}
      %c = linalg.matmul ins(%a, %b : ${type}, ${type}) outs(%zeros : ${type}) -> ${type}`),
  };
}

/** Prints the sum of the product's elements, and then, where the clock moves, the seconds that the product took. */
function asLoops(n) {
  const type = `memref<${n}x${n}xf32>`;
  const loop = (counter, body) => `scf.for ${counter} = %c0 to %n step %c1 {\n${body}\n}`;
  const each = (body) => loop("%i", loop("%j", body));
  const fill = `
    %mixed = arith.xori %i, %j : index
    %integer = arith.index_cast %mixed : index to i32
    %x = arith.sitofp %integer : i32 to f32
    %y = arith.divf %x, %seven : f32
    memref.store %x, %a[%i, %j] : ${type}
    memref.store %y, %b[%i, %j] : ${type}
    memref.store %zero, %c[%i, %j] : ${type}`;
  const multiply = `
    %x = memref.load %a[%i, %k] : ${type}
    %y = memref.load %b[%k, %j] : ${type}
    %old = memref.load %c[%i, %j] : ${type}
    %product = arith.mulf %x, %y : f32
    %new = arith.addf %old, %product : f32
    memref.store %new, %c[%i, %j] : ${type}`;
  const sum = `
    %x = memref.load %c[%i, %j] : ${type}
    %bits = arith.bitcast %x : f32 to i32
    %wide = arith.extui %bits : i32 to i64
    %old = memref.load %total[] : memref<i64>
    %new = arith.addi %old, %wide : i64
    memref.store %new, %total[] : memref<i64>`;
  return `
    func.func private @rtclock() -> f64
    func.func private @printI64(i64)
    func.func private @printF64(f64)
    func.func private @printNewline()
    func.func @main() {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %n = arith.constant ${n} : index
      %zero = arith.constant 0.0 : f32
      %seven = arith.constant 7.0 : f32
      %none = arith.constant 0 : i64
      ${["%a", "%b", "%c"].map((name) => `${name} = memref.alloc() : ${type}`).join("\n")}
      ${each(fill)}
      %start = call @rtclock() : () -> f64
      ${each(loop("%k", multiply))}
      %end = call @rtclock() : () -> f64
      %total = memref.alloca() : memref<i64>
      memref.store %none, %total[] : memref<i64>
      ${each(sum)}
      %sum = memref.load %total[] : memref<i64>
      %seconds = arith.subf %end, %start : f64
      call @printI64(%sum) : (i64) -> ()
      call @printNewline() : () -> ()
      call @printF64(%seconds) : (f64) -> ()
      return
    }`;
}

/** In the page: makes a contender of `source`, and returns what it prints and the sum of its results. */
async function prepare([name, source]) {
  const [{ createEngine }, { timed: time }] = await Promise.all([
    import("/dist/irpad.js"),
    import("/tests/bench/measure.js"),
  ]);
  const model = (globalThis.engine ??= await createEngine()).load(source);
  (globalThis.contenders ??= {})[name] = time(() => model.run(), 25);
  const { results, printed } = model.run();
  return results > 0 ? String(model.read(0).data.reduce((sum, x) => sum + x)) : printed;
}

function assertSame(outputs) {
  const sums = Object.entries(outputs).map(([name, output]) => [name, output.split("\n")[0]]);
  if (sums.some(([, sum]) => sum !== sums[0][1])) throw new Error(`the sums differ: ${sums.join("; ")}`);
}

const inPage = (page, name) => () => page.evaluate((chosen) => globalThis.contenders[chosen](), name);

async function raceOps(page, n) {
  const [outputs, contenders] = [{}, {}];
  for (const [name, source] of Object.entries(onTensors(n))) {
    outputs[name] = await page.evaluate(prepare, [name, source]);
    contenders[name] = inPage(page, name);
  }
  assertSame(outputs);
  const best = await race(contenders, 15);
  return { size: String(n), ...best, "linalg.matmul ×": best["stablehlo.dot_general"] / best["linalg.matmul"] };
}

/** irpad's times are those of the whole program, and mlir-runner's that of the product alone, without compiling. */
async function raceLoops(page, irpad, n, hasPeer) {
  const folder = mkdtempSync(join(tmpdir(), "irpad-bench-"));
  const [source, lowered] = [join(folder, "loops.mlir"), join(folder, "lowered.mlir")];
  try {
    writeFileSync(source, asLoops(n));
    const native = () => execFileSync(irpad, ["run", source], { encoding: "utf8" });
    const outputs = { irpad: native(), "irpad in Chromium": await page.evaluate(prepare, ["loops", asLoops(n)]) };
    const own = { irpad: timed(native), "irpad in Chromium": inPage(page, "loops") };
    const peer = {};
    if (hasPeer) {
      execFileSync(OPT, [...LOWERING, source, "-o", lowered]);
      const flags = ["-O3", "--entry-point-result=void", `--shared-libs=${UTILITIES}`];
      const compiled = () => execFileSync(RUNNER, [...flags, lowered], { encoding: "utf8" });
      outputs[RUNNER] = compiled();
      peer[RUNNER] = () => 1000 * Number(compiled().split("\n")[1]);
    }
    assertSame(outputs);
    const best = await race({ ...own, ...peer }, 7);
    const slowdowns = Object.keys(hasPeer ? own : {}).map((name) => [`${name} / ${RUNNER}`, best[name] / best[RUNNER]]);
    return { size: String(n), ...best, ...Object.fromEntries(slowdowns) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export default async function ({ page, irpad, wanted }) {
  if (wanted("linalg.matmul")) {
    const rows = [];
    for (const n of [64, 256, 1024]) rows.push(await raceOps(page, n));
    printTable("A product as one op, in Chromium (best time in ms)", rows);
  }
  if (wanted("scalar loops")) {
    const hasPeer = [OPT, RUNNER].every((command) => spawnSync(command, ["--version"]).status === 0);
    if (!hasPeer)
      console.log(
        `There is no ${RUNNER} or no ${OPT} to compare with. Install them, or set MLIR_RUNNER, MLIR_RUNNER_UTILS and MLIR_OPT.`,
      );
    printTable("A product as scalar loops (best time in ms)", [await raceLoops(page, irpad, 256, hasPeer)]);
  }
}
