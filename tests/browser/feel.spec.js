import { AxeBuilder } from "@axe-core/playwright";
import { expect, test } from "./fixtures.js";
import { DOUBLE, ENDLESS } from "./programs.js";

test("work, theme and pane sizes survive a reload", async ({ pad, page }) => {
  await pad.write(DOUBLE, "--cse");
  await pad.button("Switch between light and dark").click();
  await page.getByRole("separator", { name: "Resize the columns" }).hover({ position: { x: 0, y: 100 } });
  await page.mouse.down();
  await page.mouse.move(500, 400);
  await page.mouse.up();
  await pad.tensors.getByLabel("Input for arg0").selectOption("ones");
  await expect(pad.cells).toHaveText([..."2222"]);
  await page.reload();
  await expect(pad.cells).toHaveText([..."2222"]);
  await expect(pad.flags).toHaveValue("--cse");
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(22, 24, 29)");
  expect((await pad.input.boundingBox()).width).toBeCloseTo(500, -1);
});

test("long work can be cancelled, and typing never waits for it", async ({ pad }) => {
  await pad.paste(ENDLESS);
  await pad.button("Cancel").click();
  await pad.button("Run again").click();
  await expect(pad.toasts).toContainText("Evaluating");
  await pad.paste(DOUBLE);
  await expect(pad.tensors).toContainText("tensor<4xi32>");
  await expect(pad.toasts).toBeEmpty();
});

test("after a trap the page says so, keeps the text and carries on", async ({ pad, page }) => {
  await page.workers()[0].evaluate(() => {
    TextEncoder.prototype.encodeInto = () => {
      throw new WebAssembly.RuntimeError("unreachable");
    };
  });
  await pad.paste(`// é\n${DOUBLE}`);
  await expect(pad.toasts).toContainText("The engine stopped: unreachable. Your text is kept.");
  await pad.button("Write a report").click();
  await expect(page.getByLabel("Text to share")).toHaveValue(/%twice[^]*engine stopped: unreachable/);
  await page.keyboard.press("Escape");
  await pad.button("Run again").click();
  await expect(pad.tensors).toContainText("tensor<4xi32>");
});

test("a phone shows one pane at a time", async ({ pad, page }) => {
  await page.setViewportSize({ width: 375, height: 700 });
  for (const [tab, pane] of Object.entries({ Rewritten: pad.output, Tensors: pad.tensors, Input: pad.input })) {
    await pad.button(tab).click();
    expect((await pane.boundingBox()).width).toBe(375);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  }
  await expect(pad.tensors).toBeHidden();
});

test("Tab reaches every pane and is never trapped", async ({ pad, page }) => {
  const reached = new Set();
  await pad.flags.focus();
  for (let presses = 0; presses < 40; presses++) {
    await page.keyboard.press("Tab");
    reached.add(await page.evaluate(() => document.activeElement.closest("section")?.ariaLabel));
  }
  expect([...reached]).toEqual(expect.arrayContaining(["Input IR", "Rewritten IR", "Tensors"]));
});

for (const colorScheme of ["light", "dark"]) {
  test(`axe finds nothing serious in the ${colorScheme} theme`, async ({ pad, page }) => {
    test.slow();
    await page.emulateMedia({ colorScheme });
    const states = [
      () => pad.example("Attention as a graph"),
      () => pad.example("Did another compiler change the answer?"),
      () => pad.example("A shape that depends on data"),
      () => pad.button("Passes").click(),
      () => page.keyboard.press("Escape").then(() => pad.button("Share").click()),
    ];
    for (const enter of states) {
      await enter();
      const { violations } = await new AxeBuilder({ page }).options({ preload: false }).analyze();
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      expect(
        serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
      ).toEqual([]);
    }
  });
}
