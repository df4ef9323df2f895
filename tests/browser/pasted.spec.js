import { expect, test } from "./fixtures.js";
import { DOUBLE } from "./programs.js";

test("text from a chat or a Windows editor reads as the clean text does", async ({ pad }) => {
  const pasted = `\ufeff\`\`\`mlir\n${DOUBLE.replaceAll("  ", "\u00a0\u00a0")}\`\`\`\n`.replaceAll("\n", "\r\n");
  await pad.write(pasted);
  await expect(pad.diagnostics).toContainText("No problems");
  await expect(pad.tensors).toContainText("tensor<4xi32>");
});

test("a lit test takes its passes from its RUN line, and each section has its own result", async ({ pad, page }) => {
  const run = "// RUN: mlir-opt %s -split-input-file -canonicalize | FileCheck %s\n";
  await pad.write([run + DOUBLE, "func.func @broken(\n", "module @last {}\n"].join("// -----\n"));
  await expect(pad.flags).toHaveValue("--canonicalize");
  await expect(page.getByLabel("Section").getByRole("option")).toHaveText([/✓/, /✗/, /✓/]);
  await expect(pad.output).toContainText("arith.addi %arg0, %arg0");
  await page.getByLabel("Section").selectOption({ index: 2 });
  await expect(pad.output).toContainText("@last");
});

test("a crash reproducer runs its pipeline", async ({ pad }) => {
  const pipeline = 'pipeline: "builtin.module(canonicalize)", disable_threading: false, verify_each: true';
  await pad.write(`${DOUBLE}{-#\n  external_resources: { mlir_reproducer: { ${pipeline} } }\n#-}\n`);
  await expect(pad.stops).toHaveText([/input/, /canonicalize/]);
});

test("a fragment offers to make its undefined values arguments", async ({ pad }) => {
  await pad.write("%sum = arith.addf %a, %b : tensor<3xf32>");
  await pad.button("Treat undefined values as arguments").first().click();
  await expect(pad.tensors).toContainText(/result0.*arg0.*arg1/);
});

test("elided weights go through passes, and evaluation offers stand-ins", async ({ pad }) => {
  await pad.write(DOUBLE.replace("dense<0>", "dense_resource<__elided__>"), "--cse");
  await expect(pad.output).toContainText("__elided__");
  await pad.button("Use seeded stand-ins").click();
  await expect(pad.cells).toHaveCount(4);
  await expect(pad.diagnostics).not.toContainText("error");
});

const FOREIGN = {
  "a dialect that irpad lacks": ["%0 = gpu.thread_id x", "", /generic/],
  "a pass that irpad lacks": [DOUBLE, "--convert-func-to-llvm", /convert-func-to-llvm/],
  bytecode: ["ML\ufffdR\rMLIR22.1.8", "", /bytecode/],
  "a stack trace": [
    "PLEASE submit a bug report.\nStack dump:\n0.\tProgram arguments: mlir-opt a.mlir",
    "",
    /stack trace/,
  ],
};

for (const [what, [source, flags, message]] of Object.entries(FOREIGN)) {
  test(`${what} is called what it is`, async ({ pad }) => {
    await pad.write(source, flags);
    await expect(pad.diagnostics).toContainText(message);
  });
}
