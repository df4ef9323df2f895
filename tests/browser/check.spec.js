import { spawnSync } from "node:child_process";
import { IRPAD, expect, test } from "./fixtures.js";
import { DOUBLE, chain } from "./programs.js";

test("sound passes get a verdict that counts inputs and claims no proof", async ({ pad }) => {
  await pad.button("Check").click();
  await expect(pad.verdict).toContainText(/No difference.* \d+ inputs/);
  await expect(pad.button("Reduce")).toBeDisabled();
});

test("another compiler's output is compared, and the counterexample can be run", async ({ pad }) => {
  await pad.write(DOUBLE);
  await pad.button("After").click();
  await pad.paste(DOUBLE.replace("arith.addi %same", "arith.muli %same"));
  await pad.button("Check").click();
  await expect(pad.stops.last()).toContainText("changes the result");
  await pad.button("Show me").click();
  await expect(pad.output.locator(".line-added")).toContainText("arith.muli");
  await pad.settled();
  const after = await pad.cells.allTextContents();
  await pad.stops.first().click();
  await expect(pad.cells).not.toHaveText(after);
});

test("a dump log becomes a timeline with the faulty pass marked", async ({ pad }) => {
  await pad.example("Which pass in this log is wrong?");
  await expect(pad.stops).toHaveText([/input/, /cse/, /shift-for-divide.*changes the result/]);
});

test("a log that the command printed becomes a timeline that can be stepped through", async ({ pad }) => {
  const words = ["opt", "--cse", "--canonicalize", "--mlir-print-ir-before-all", "--mlir-print-ir-after-all"];
  await pad.write(spawnSync(IRPAD, words, { input: DOUBLE, encoding: "utf8" }).stderr);
  await expect(pad.stops).toHaveText([/input/, /cseno change/, /canonicalize4 ops/]);
  await pad.button("Check").click();
  await expect(pad.verdict).toContainText("No difference");
  await pad.stops.first().click();
  await expect(pad.output).toContainText("arith.constant");
});

test("a failing pass reduces to itself and the op that it fails on", async ({ pad }) => {
  await pad.example("A shape that depends on data");
  await pad.flags.fill("--cse --shape-legalize-to-stablehlo --canonicalize");
  await pad.settled();
  await pad.button("Reduce").click();
  await expect(pad.flags).toHaveValue("--shape-legalize-to-stablehlo");
  await expect(pad.diagnostics).toContainText("tensor.extract");
});

test("a pass that changes the answer is marked, and reduces to a few lines", async ({ pad }) => {
  await pad.example("A pass that changes the answer");
  await expect(pad.stops.nth(2)).toContainText(/one-shot-bufferize.*changes the result/);
  await pad.button("Reduce").click();
  await expect(pad.toasts).toContainText(/Reduced from \d+ lines to [1-9]\./);
  await expect(pad.stops.last()).toContainText("changes the result");
});

test("300 ops with one that is invalid reduce to a few lines, and that can be undone", async ({ pad }) => {
  await pad.write(
    chain(300, (n) => (n === 150 ? "  %151 = arith.extsi %150 : i32 to i32" : undefined)),
    "--cse",
  );
  await pad.button("Reduce").click();
  await expect(pad.toasts).toContainText(/Reduced from 303 lines to [1-8]\./);
  await expect(pad.diagnostics).toContainText("arith.extsi");
  await pad.button("Undo").click();
  await expect(pad.editor).toContainText("arith.addi");
});
