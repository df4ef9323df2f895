import { execFileSync } from "node:child_process";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, fixture, floats, irpad, test } from "./fixtures.js";
import { DOUBLE } from "./programs.js";
import { DIST, ROOT } from "./server.js";

const library = () => import(pathToFileURL(join(DIST, "irpad.js")).href);
const engine = async () => (await library()).createEngine();

test("the engine works in a browser", async ({ pad }) => {
  const outcome = await pad.root.evaluate(async (source) => {
    const { opt, run } = await (await import("./irpad.js")).createEngine();
    const { data } = run(source, { inputs: [Int32Array.of(1, 2, 3, 4)] }).results[0];
    return [opt(source, { flags: "--canonicalize" }).text.trim(), [...data]];
  }, DOUBLE);
  expect(outcome).toEqual([irpad(["opt", "--canonicalize"], DOUBLE).trim(), [2, 4, 6, 8]]);
});

test("text outside ASCII reaches the engine whole", async () => {
  const source = '// é😀\nmodule attributes {a.note = "日本語 😀"} {}';
  expect((await engine()).opt(source).text.trim()).toBe(irpad(["opt"], source).trim());
});

test("a model keeps its inputs and fills the caller's array", async () => {
  const model = (await engine()).load(`func.func @main(%x: tensor<?xi32>) -> tensor<?xi32> {
    %twice = arith.addi %x, %x : tensor<?xi32>
    return %twice : tensor<?xi32>
  }`);
  const into = new Int32Array(2);
  model.setInput(0, { data: Int32Array.of(5, -7), shape: [2] });
  for (let runs = 0; runs < 2; runs++) {
    expect(model.run()).toEqual({ results: 1, printed: "" });
    expect(model.read(0, into.fill(0))).toEqual({ type: "tensor<2xi32>", shape: [2], data: Int32Array.of(10, -14) });
  }
  expect([...into]).toEqual([10, -14]);
  expect(() => model.read(0, new Float32Array(2))).toThrow("Int32Array of 2");
  expect(() => model.setInput(0, { data: into, shape: [3] })).toThrow(/3.*2|2.*3/);
  expect(() => model.setInput(1, "0")).toThrow("1 argument");
  model.free();
});

test("narrow floats, booleans and complex numbers come out as typed arrays", async () => {
  const { run } = await engine();
  const cases = [
    ["bf16", "[1.5, -2.0]", Float32Array.of(1.5, -2)],
    ["i1", "[true, false]", Uint8Array.of(1, 0)],
    ["ui16", Uint16Array.of(65535, 0), Uint16Array.of(65535, 0)],
    ["index", "[-1, 2]", BigInt64Array.of(-1n, 2n)],
    ["complex<f32>", Float32Array.of(1, 2, 3, 4), Float32Array.of(1, 2, 3, 4)],
  ];
  for (const [element, input, data] of cases) {
    const type = `tensor<2x${element}>`;
    const source = `func.func @main(%x: ${type}) -> ${type} { return %x : ${type} }`;
    expect(run(source, { inputs: [input] }).results).toEqual([{ type, shape: [2], data }]);
  }
});

test("a faulty program throws its diagnostics, and the engine carries on", async () => {
  const [{ IrpadError }, { opt, check }] = [await library(), await engine()];
  const error = await (async () => opt(DOUBLE.replace("%same, %x", "%same, %y")))().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(IrpadError);
  expect(error.message).toMatch(/^input.mlir:4:30: error: /);
  expect(error.diagnostics[0].span).toMatchObject({ line: 4, column: 30 });
  expect(() => check(DOUBLE, { after: "oops" })).toThrow(/^after:1:1: error: /);
  expect(check(DOUBLE, { flags: "--canonicalize" }).difference).toBeUndefined();
  expect(check(DOUBLE, { after: DOUBLE.replace("return %twice", "return %x") }).difference.stop).toBe(1);
});

test("WebAssembly and the native command compute the same bits", async () => {
  const folder = test.info().outputPath();
  irpad(["run", fixture("transformer.mlir"), `--output-dir=${folder}`]);
  const { results } = (await engine()).run(await readFile(fixture("transformer.mlir"), "utf8"));
  expect(results[0].data).toEqual(floats(await readFile(join(folder, "result0.npy"))));
});

test("the npm package runs a model in Node, with types", async () => {
  const cwd = test.info().outputPath("user");
  const run = (command, ...words) => execFileSync(command, words, { cwd, encoding: "utf8", stdio: "pipe" }).trim();
  await mkdir(cwd);
  await writeFile(join(cwd, "package.json"), '{ "name": "user", "type": "module" }');
  run("npm", "install", "--offline", "--no-audit", `./${run("npm", "pack", "--silent", DIST)}`);
  const script = `import { createEngine } from "irpad";
    const { results } = (await createEngine()).run(${JSON.stringify(DOUBLE)}, { inputs: ["[1, 2, 3, 4]"] });
    console.log(results[0].data.join());`;
  await writeFile(join(cwd, "main.js"), script);
  expect(run(process.execPath, "main.js")).toBe("2,4,6,8");
  const compilerOptions = { checkJs: true, strict: true, noEmit: true, module: "nodenext", types: [] };
  await writeFile(join(cwd, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["main.js"] }));
  run(join(ROOT, "node_modules/.bin/tsc"));
});
