import { expect, test } from "./fixtures.js";

test("the dataflow graph loads its layout late, has shapes on its edges and is linked to the text", async ({
  pad,
  site,
}) => {
  const isLayout = (name) => name.startsWith("layout-worker");
  expect(site.requests.some(isLayout)).toBe(false);
  await pad.example("Attention as a graph");
  await expect(pad.output.locator(".edge").filter({ hasText: "16x16xf32" })).toHaveCount(5);
  expect(site.requests.some(isLayout)).toBe(true);
  await pad.output.getByRole("button", { name: "stablehlo.divide" }).click();
  await expect(pad.input.locator(".line-linked")).toContainText("%weights =");
  await expect(pad.tensors.getByRole("radio", { name: "16x16xf32" })).toBeChecked();
});

test("the graph is panned and fitted", async ({ pad, page }) => {
  await pad.example("Attention as a graph");
  const view = pad.output.getByRole("group", { name: "Graph" });
  const { x, y } = await view.boundingBox();
  await page.mouse.move(x + 20, y + 200);
  await page.mouse.down();
  await page.mouse.move(x + 20, y + 100, { steps: 4 });
  await page.mouse.up();
  expect(await view.evaluate((it) => it.scrollTop)).toBeGreaterThan(50);
  await pad.button("Fit the graph").click();
  await expect.poll(() => view.evaluate((it) => it.scrollHeight - it.clientHeight)).toBe(0);
});

test("the control-flow graph has a node for each block", async ({ pad }) => {
  await pad.example("From a loop to branches");
  await expect(pad.output.locator(".node")).toHaveCount(4);
  await expect(pad.output.locator(".edge")).toHaveCount(4);
});
