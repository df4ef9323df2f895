import { readFile } from "node:fs/promises";
import { expect, fixture, floats, test } from "./fixtures.js";
import { DOUBLE } from "./programs.js";

test("a transformer block from JAX shows XLA's values", async ({ pad }) => {
  const expected = floats(await readFile(fixture("transformer.result0.npy")));
  await pad.write(await readFile(fixture("transformer.mlir"), "utf8"), "--inline --canonicalize --cse");
  await pad.tensors.getByLabel("Input for arg0").selectOption(".npy");
  await pad.tensors.getByLabel("File for arg0").setInputFiles(fixture("transformer.arg0.npy"));
  await expect(pad.cells.first()).toHaveText(expected[0].toFixed(4));
  const actual = floats(await pad.download("Download result0.npy"));
  expect([...actual]).toEqual(Array.from(expected, (value) => expect.closeTo(value, 4)));
});

test("an argument takes zeros, ones, iota, a literal or a seed", async ({ pad }) => {
  await pad.write(DOUBLE);
  const kind = pad.tensors.getByLabel("Input for arg0");
  for (const [fill, cells] of Object.entries({ zeros: "0000", ones: "2222", iota: "0246" })) {
    await kind.selectOption(fill);
    await expect(pad.cells).toHaveText([...cells]);
  }
  await kind.selectOption("literal");
  await pad.tensors.getByLabel("Literal for arg0").fill("[1, 2]");
  await expect(pad.diagnostics).toContainText("error");
  await pad.tensors.getByLabel("Literal for arg0").fill("[5, -1, 0, 7]");
  await expect(pad.cells).toHaveText(["10", "-2", "0", "14"]);
  await expect(pad.tensors.locator("dl")).toHaveText("min-2mean5.5000max14");
  await kind.selectOption("seed");
  await pad.settled();
  const first = await pad.cells.allTextContents();
  await pad.tensors.getByLabel("Seed of arg0").fill("1");
  await expect(pad.cells).not.toHaveText(first);
});

test("a tensor of high rank takes dynamic extents and is sliced", async ({ pad }) => {
  await pad.example("Dynamic shapes and slices");
  await pad.tensors.getByLabel("Extent of dimension 2 of arg0").fill("2");
  await expect(pad.tensors).toContainText("tensor<3x2x2x4xi32>");
  await pad.tensors.getByLabel("Index in dimension 0").fill("1");
  await expect(pad.cells.first()).toHaveAttribute("title", "[1, 0, 0, 0] = 256");
});

test("the grid of a large tensor has only the cells in view", async ({ pad }) => {
  await pad.write(DOUBLE.replaceAll("4xi32", "1000x1000xi32"));
  await pad.tensors.getByLabel("Input for arg0").selectOption("iota");
  await pad.settled();
  await pad.tensors.getByLabel("Elements").evaluate((grid) => grid.scrollTo(1e9, 1e9));
  await expect(pad.cells.last()).toHaveAttribute("title", "[999, 999] = 1999998");
  expect(await pad.cells.count()).toBeLessThan(300);
  await pad.button("Heat map").click();
  await pad.settled();
  await pad.tensors.getByRole("img", { name: "Heat map" }).hover({ position: { x: 1, y: 1 } });
  await expect(pad.tensors).toContainText("[0, 0] = 0");
});

test("an intermediate value is inspected in the input and at any stop", async ({ pad }) => {
  await pad.write(DOUBLE, "--canonicalize");
  await pad.tensors.getByLabel("Input for arg0").selectOption("iota");
  await pad.input.getByText("%same").first().click();
  await expect(pad.tensors.getByRole("radio", { name: "%same" })).toBeChecked();
  await expect(pad.cells).toHaveText([..."0123"]);
  await pad.output.getByText("%0").first().click();
  await expect(pad.tensors.getByRole("radio", { name: "%0" })).toBeChecked();
  await expect(pad.cells).toHaveText([..."0246"]);
});

test("the first NaN is found", async ({ pad }) => {
  await pad.example("Find the first NaN");
  await pad.button("Find the first NaN").click();
  await expect(pad.input.locator(".cm-activeLine")).toContainText("math.sqrt");
  await expect(pad.tensors.getByRole("radio", { name: "%root" })).toBeChecked();
});

test("a memref argument is shown before and after the call", async ({ pad }) => {
  await pad.example("Memref: a function that works in place");
  await expect(pad.tensors.getByRole("radio", { name: "arg0-after" })).toBeChecked();
  await expect(pad.cells).toHaveText(["0", "1", "3", "6", "10", "15"]);
  await pad.tensors.getByRole("radio", { name: "arg0 memref" }).check();
  await expect(pad.cells).toHaveText([..."012345"]);
  await pad.tensors.getByLabel("Input for arg0").selectOption("zeros");
  await expect(pad.tensors).not.toContainText("arg0-after");
});

test("a buffer shows which of its elements were never written", async ({ pad }) => {
  await pad.write(`func.func @main(%x: i32) -> memref<3xi32> {
    %at = arith.constant 1 : index
    %buffer = memref.alloc() : memref<3xi32>
    memref.store %x, %buffer[%at] : memref<3xi32>
    return %buffer : memref<3xi32>
  }`);
  await expect(pad.tensors.locator("dl")).toContainText("unwritten2");
});

test("the entry function can be chosen", async ({ pad }) => {
  await pad.write(`${DOUBLE}func.func @seven() -> i8 {\n  %0 = arith.constant 7 : i8\n  return %0 : i8\n}`);
  await pad.tensors.getByLabel("Entry function").selectOption("@seven");
  await expect(pad.cells).toHaveText(["7"]);
  await expect(pad.cells).toBeInViewport({ ratio: 0.9 });
});
