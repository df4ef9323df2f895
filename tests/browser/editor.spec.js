import { expect, test } from "./fixtures.js";
import { DOUBLE } from "./programs.js";

const word = (pane, text) => pane.getByText(text, { exact: true });

test("an error is marked where it is, after non-ASCII text too, and can be mended", async ({ pad }) => {
  await pad.write(`// 𝑥 é\n${DOUBLE.replace("%twice = arith.addi", "%twice = arith.adi")}`);
  await expect(pad.input.locator(".cm-lintRange-error")).toHaveText("arith.adi");
  await expect(pad.output).toContainText("out of date");
  await pad.button("Change to arith.addi").click();
  await expect(pad.diagnostics).toContainText("No problems");
});

test("hover gives a value's type and contents, and an op's description", async ({ pad, page }) => {
  await pad.write(DOUBLE);
  await pad.tensors.getByLabel("Input for arg0").selectOption("iota");
  await word(pad.input, "%twice").first().hover();
  await expect(page.locator(".hover")).toContainText(/%twice : tensor<4xi32>.*0, 2, 4, 6/);
  await pad.flags.hover();
  await word(pad.input, "arith.constant").hover();
  await expect(page.locator(".hover")).toHaveText(/^[A-Z]\w* /);
});

test("uses are lit, within their own function, and F12 goes to the definition", async ({ pad, page }) => {
  await pad.write(DOUBLE + DOUBLE.replace("@main", "private @other"));
  await word(pad.input, "%x").nth(2).click();
  await expect(pad.input.locator(".value-use")).toHaveCount(2);
  await page.keyboard.press("F12");
  await expect(pad.input.locator(".cm-activeLine")).toContainText("func.func @main");
});

test("op and value names are completed", async ({ pad, page }) => {
  await pad.write("func.func @main(%operand: f32) {\n");
  for (const [typed, offered] of [
    ["%y = math.tan", "math.tan"],
    [" %op", "%operand"],
  ]) {
    await page.keyboard.type(typed);
    await expect(page.getByRole("listbox").getByRole("option").first()).toContainText(offered);
  }
  await expect(async () => {
    await pad.editor.press("Tab");
    await expect(pad.editor).toContainText("math.tan %operand", { timeout: 200 });
  }).toPass();
});

test("a line lights up what it became, and the reverse", async ({ pad }) => {
  await pad.write(DOUBLE, "--canonicalize");
  await word(pad.input, "arith.addi").last().click();
  await expect(pad.output.locator(".line-linked")).toHaveText([/%0 = arith.addi %arg0, %arg0/]);
  await word(pad.output, "return").click();
  await expect(pad.input.locator(".line-linked")).toHaveText([/return %twice/]);
});

test("a huge constant is folded away", async ({ pad }) => {
  await pad.write(`%0 = arith.constant dense<[${Array.from({ length: 500 }, (_, n) => n)}]> : tensor<500xi32>`);
  await expect(pad.output.locator(".folded")).toBeVisible();
  await pad.input.locator(".folded").click();
  await expect(pad.editor).toContainText("498,499");
});

test("long lines wrap, or not, and keep their numbers beside them", async ({ pad }) => {
  await pad.write(`// ${"word ".repeat(60)}\nmodule {}`);
  const [line, number] = [pad.input.locator(".cm-line").last(), pad.input.locator(".cm-gutterElement").last()];
  const top = async (element) => Math.round((await element.boundingBox()).y);
  const wrapped = await top(line);
  await pad.button("Wrap long lines").click();
  expect(await top(line)).toBeLessThan(wrapped);
  await expect.poll(() => top(number)).toBe(await top(line));
});

test("the IRDL tab defines the input's dialect, and its own errors lead back to it", async ({ pad }) => {
  await pad.example("IRDL: define a dialect");
  await pad.button("IRDL").click();
  const definition = (body) => `irdl.dialect @geometry {\n  irdl.operation @mix {\n${body}\n  }\n}`;
  await pad.paste(definition("%a = irdl.any\n%b = irdl.any\nirdl.operands(a: %a, b: %b)\nirdl.results(c: %a)"));
  await expect(pad.diagnostics).not.toContainText("error");
  await pad.paste(definition("irdl.operands(a: %missing)"));
  await pad.button("IR").click();
  await pad.diagnostics.getByRole("button", { name: /^IRDL 3:/ }).click();
  await expect(pad.input.getByLabel("IRDL text")).toBeFocused();
});

test("files are opened, dropped and saved", async ({ pad, page }) => {
  const buffer = Buffer.from(`\ufeff${DOUBLE.replaceAll("\n", "\r\n")}`);
  await page.getByLabel("Open a file").setInputFiles({ name: "a.mlir", mimeType: "text/plain", buffer });
  await expect(pad.editor).toContainText("%twice");
  expect(String(await pad.download("Save the input"))).toBe(DOUBLE);

  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["module @dropped {}"], "b.mlir"));
    return transfer;
  });
  await pad.editor.dispatchEvent("drop", { dataTransfer });
  await expect(pad.output).toContainText("@dropped");
  await pad.button("Undo").click();
  await expect(pad.editor).toContainText("%twice");
});
