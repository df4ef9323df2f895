import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, irpad, test } from "./fixtures.js";
import { DOUBLE, chain } from "./programs.js";
import { ROOT } from "./server.js";

test("the picker and the flags stay in step", async ({ pad, page }) => {
  await pad.flags.fill("$ build/bin/mlir-opt in.mlir -cse -o out.mlir | FileCheck in.mlir");
  await expect(pad.stops).toHaveText([/input/, /cse/]);
  await page.keyboard.press("Control+k");
  await page.keyboard.type("canonicalize");
  await page.keyboard.press("Enter");
  await expect(pad.flags).toHaveValue("--cse --canonicalize");
  await pad.button("Move canonicalize").press("ArrowUp");
  await expect(pad.flags).toHaveValue("--canonicalize --cse");
  await page.locator(".step").first().dragTo(page.locator(".step").last());
  await expect(pad.flags).toHaveValue("--cse --canonicalize");
  await pad.button("Remove cse").click();
  await page.getByRole("dialog").getByText("Options", { exact: true }).click();
  await page.getByLabel("max-iterations").fill("3");
  await page.keyboard.press("Enter");
  await expect(pad.flags).toHaveValue(/^--canonicalize='?max-iterations=3'?$/);
});

test("the picker suggests passes for the dialects in use", async ({ pad, page }) => {
  await pad.example("Hoist work out of a loop");
  await pad.button("Passes").click();
  await expect(page.getByRole("option", { name: /^convert-scf-to-cf/ })).toContainText("suggested for scf");
});

test("a preset takes a TOSA model down to cf and memref, as the manual says", async ({ pad, page }) => {
  await pad.example("TOSA: follow a model down to loops");
  const flags = await pad.flags.inputValue();
  await pad.button("Passes").click();
  await pad.button("Clear").click();
  await expect(pad.stops).toHaveCount(1);
  await page.getByRole("option", { name: /^TOSA down to.*suggested for tosa/ }).click();
  await expect(pad.flags).toHaveValue(flags);
  await pad.button("Close").click();
  await expect(pad.stops.last()).toContainText("convert-scf-to-cf");
  await expect(pad.stops.last()).toBeInViewport({ ratio: 1 });
  await expect(pad.verdict).toContainText(/^No difference on \d+ inputs/);
  await expect(pad.verdict).not.toContainText("no result");
  expect(irpad(["opt", ...flags.split(" ")], await pad.download("Save the input"))).not.toMatch(
    /\b(tosa|linalg|tensor|scf|affine|bufferization)\./,
  );
  expect(await readFile(join(ROOT, "docs/page.md"), "utf8")).toContain(`| \`${flags}\` |`);
});

test("a pass's remark is shown, and is no error", async ({ pad }) => {
  await pad.example("Vector: printed output");
  await pad.flags.fill("--canonicalize");
  await expect(pad.diagnostics).toContainText(/1 remark.*left the vector ops/);
  await expect(pad.tensors).toContainText("( 4, 3, 2, 1 )");
  await expect(pad.button("Reduce")).toBeDisabled();
});

test("each stop has its IR, its op count and its patterns", async ({ pad, page }) => {
  await pad.write(DOUBLE, "--pass-pipeline='builtin.module(func.func(cse,canonicalize))'");
  await expect(pad.stops).toHaveText([/input6 ops/, /cseno change/, /canonicalize4 ops \(−2\)/]);
  await expect(pad.stops.nth(1)).toHaveClass(/idle/);
  await expect(page.getByLabel("Patterns that fired")).toContainText("arith.addi");
  await expect(pad.output).not.toContainText("arith.constant");
  await pad.stops.last().getByRole("radio").press("ArrowLeft");
  await expect(pad.output).toContainText("arith.constant");
});

test("a diff is not drowned by renumbered values", async ({ pad }) => {
  await pad.write(
    chain(20, (n) => (n === 0 ? "  %dead = arith.addi %x, %x : i32\n  %1 = arith.addi %0, %x : i32" : undefined)),
    "--cse",
  );
  await pad.button("Diff").click();
  await expect(pad.output.locator(".line-removed")).toHaveText(["%0 = arith.addi %arg1, %arg1 : i32"]);
  await expect(pad.output.locator(".line-added")).toHaveCount(0);
});

test("the stops before a failed pass remain", async ({ pad }) => {
  await pad.example("A shape that depends on data");
  await pad.flags.fill("--cse --shape-legalize-to-stablehlo");
  await expect(pad.stops).toHaveText([/input/, /cse/, /failed/]);
  await expect(pad.output).toContainText("stablehlo.dynamic_reshape");
});

test("a misspelt pass is named, with the one that was meant", async ({ pad }) => {
  await pad.flags.fill("--canonicalise");
  await expect(pad.diagnostics).toContainText(/canonicalise.*canonicalize/);
});
