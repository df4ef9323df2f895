import { readExamples } from "../../web/site/examples.js";
import { expect, test } from "./fixtures.js";

for (const { title, shows } of readExamples()) {
  test(`the example "${title}" shows what it promises`, async ({ pad, page }) => {
    expect(shows).not.toEqual([]);
    await pad.example(title);
    const promised = shows.map((line) => line.split(/: (.*)/));
    for (const [label, text] of promised) await expect(page.getByLabel(label, { exact: true })).toContainText(text);
    if (promised.every(([label]) => label !== "Diagnostics"))
      await expect(pad.diagnostics).toContainText("No problems");
  });
}
