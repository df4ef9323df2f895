import { execFileSync } from "node:child_process";
import { mkdir, writeFile } from "node:fs/promises";
import { Pad, test as base, expect, tool } from "./fixtures.js";
import { DOUBLE } from "./programs.js";
import { serve } from "./server.js";

const PRE = `<pre>${DOUBLE.replaceAll("<", "&lt;")}</pre>`;
const embedded = (page, nth = 0) => new Pad(page.frameLocator("iframe").nth(nth));

const test = base.extend({
  /** Another origin. `visit` opens a page of it with this body, and the script unless that is said otherwise. */
  host: async ({ page, site }, use, info) => {
    const host = await serve(info.outputPath("site"));
    const visit = (body, script = `<script type="module" src="${site.url}irpad.js"></script>`) => {
      host.pages.set("index.html", `<!doctype html>${script}${body}`);
      return page.goto(host.url);
    };
    await use({ ...host, visit });
    host.close();
  },
});

test("an embed on another origin rewrites, sizes itself and leaves the saved pad alone", async ({
  pad,
  page,
  site,
  host,
}) => {
  await pad.write("module @mine {}");
  await host.visit(`<irpad-playground passes="canonicalize">${PRE}</irpad-playground>`);
  const embed = embedded(page);
  await expect(embed.output).toContainText("arith.addi %arg0, %arg0");
  await expect(embed.tensors).toBeHidden();
  await expect(page.locator("pre")).toBeHidden();
  const height = async () => (await page.locator("iframe").boundingBox()).height;
  const before = await height();
  await embed.paste(`${"// more\n".repeat(8)}${DOUBLE}`);
  await expect.poll(height).toBeGreaterThan(before + 100);

  await page.goto(await embed.root.getByRole("link", { name: "Open in irpad" }).getAttribute("href"));
  await expect(pad.editor).toContainText("// more");
  await page.goto(site.url);
  await expect(pad.editor).toHaveText("module @mine {}");
});

test("attributes choose the source, panes, theme, height and read-only mode", async ({ page, host }) => {
  host.pages.set("a.mlir", DOUBLE);
  await host.visit(
    '<irpad-playground src="a.mlir" panes="input tensors" theme="dark" height="400" readonly></irpad-playground>',
  );
  const embed = embedded(page);
  await expect(embed.cells).toHaveCount(4);
  await expect(embed.output).toBeHidden();
  await expect(embed.editor).toHaveAttribute("aria-readonly", "true");
  await expect(embed.root.locator("html")).toHaveCSS("color-scheme", "dark");
  await expect(page.locator("iframe")).toHaveCSS("height", "400px");
});

test("twenty embeds load as they come into view, and download the engine once", async ({ page, site, host }) => {
  test.slow();
  await host.visit(`<irpad-playground passes="canonicalize">${PRE}</irpad-playground>`.repeat(20));
  await expect(embedded(page).output).toContainText("%arg0, %arg0");
  expect(await page.locator("iframe").count()).toBeLessThan(12);
  await expect(page.locator("pre").last()).toBeVisible();
  for (const element of await page.locator("irpad-playground").all()) {
    await element.scrollIntoViewIfNeeded();
    await expect(new Pad(element.frameLocator("iframe")).output).toContainText("%arg0, %arg0");
  }
  expect(site.requests.filter((name) => name.endsWith(".wasm"))).toHaveLength(2);
});

test("both snippets of the Share dialog work", async ({ pad, page, host }) => {
  await pad.write(DOUBLE, "--canonicalize");
  for (const snippet of [await pad.share("Embed"), await pad.share("Iframe")]) {
    await host.visit(snippet, "");
    await expect(embedded(page).output).toContainText("arith.addi %arg0, %arg0");
  }
});

test("the fenced blocks of an MkDocs site are upgraded", async ({ page, site, host }, info) => {
  const mkdocs = tool("mkdocs");
  const script = `<script type="module" src="${site.url}irpad.js?fences&passes=canonicalize"></script>`;
  const files = {
    "mkdocs.yml": "site_name: Test\ntheme: {name: null, custom_dir: theme}\n",
    "theme/main.html": `<!doctype html>${script}{{ page.content }}`,
    "docs/index.md": `# Test\n\n\`\`\`mlir\n${DOUBLE}\`\`\`\n\n\`\`\`c\nint x;\n\`\`\`\n`,
  };
  await Promise.all(["theme", "docs"].map((folder) => mkdir(info.outputPath(folder))));
  await Promise.all(Object.entries(files).map(([name, text]) => writeFile(info.outputPath(name), text)));
  execFileSync(mkdocs, ["build", "--quiet"], { cwd: info.outputDir });
  await page.goto(host.url);
  await expect(embedded(page).output).toContainText("arith.addi %arg0, %arg0");
  await expect(page.locator("irpad-playground")).toHaveCount(1);
});
