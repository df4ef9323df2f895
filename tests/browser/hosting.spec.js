import { existsSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import puppeteer from "puppeteer-core";
import { Pad, expect, test, tool } from "./fixtures.js";
import { DIST } from "./server.js";

const BUDGET = 2_000_000;

test.describe("with its service worker", () => {
  test.use({ serviceWorkers: "allow" });
  const kept = (page) => page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));

  test("a first visit downloads at most 2 MB gzip", async ({ pad, site }) => {
    await kept(pad.root);
    const sizes = [...new Set(site.requests)].map((name) => gzipSync(readFileSync(join(DIST, name))).length);
    const total = sizes.reduce((sum, size) => sum + size);
    console.log(`A first visit downloads ${total} bytes gzip.`);
    expect(total).toBeLessThanOrEqual(BUDGET);
  });

  test("the page works offline after one visit", async ({ pad, page, site }) => {
    await kept(page);
    site.close();
    await page.reload();
    await pad.button("Graph").click();
    await expect(pad.output.locator(".node").first()).toBeVisible();
    await expect(pad.cells.first()).toBeVisible();
  });

  test("a new release is seen at once, and every file that it loads is named by its contents", async ({
    pad,
    page,
    site,
  }) => {
    await kept(page);
    const fixed = site.requests.filter((name) => !/-[A-Z0-9]{8}\.\w+$/.test(name));
    expect(new Set(fixed)).toEqual(new Set(["index.html", "offline.js"]));
    site.pages.set("index.html", "<title>The next release</title>");
    await pad.root.reload();
    await expect(page).toHaveTitle("The next release");
  });
});

test("the manual has live examples and a reference from the definitions", async ({ page, site }) => {
  await page.goto(`${site.url}manual/page.html`);
  await page.locator("irpad-playground").first().scrollIntoViewIfNeeded();
  await expect(new Pad(page.frameLocator("iframe").first()).output).toContainText("func.func");
  await page.getByRole("link", { name: "Op reference" }).first().click();
  await expect(page.getByRole("row", { name: "arith.addi" })).toBeVisible();
  await page.getByRole("link", { name: "Pass reference" }).first().click();
  await expect(page.getByRole("heading", { name: "canonicalize", exact: true })).toBeVisible();
});

test("the manual has a page for each dialect, and every link in it leads somewhere", async ({ page, site }) => {
  await page.goto(`${site.url}manual/page.html`);
  await page.getByRole("link", { name: "StableHLO and CHLO" }).click();
  await page.getByRole("main").getByRole("link", { name: "Evaluation" }).first().click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Evaluation");

  const read = (url) => (existsSync(url) ? readFileSync(url, "utf8") : "");
  const pages = readdirSync(join(DIST, "manual"), { recursive: true }).filter((name) => name.endsWith(".html"));
  const broken = pages.flatMap((name) => {
    const from = pathToFileURL(join(DIST, "manual", name));
    const links = [...read(from).matchAll(/ (?:href|src)="([^":]*)"/g)].map(([, link]) => new URL(link, from));
    const leads = (to) => existsSync(to) && (!to.hash || read(to).includes(` id="${to.hash.slice(1)}"`));
    return links.filter((to) => !leads(to)).map((to) => `${name}: ${to}`);
  });
  expect(broken).toEqual([]);
});

test("Firefox rewrites and evaluates", async ({ site }) => {
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: tool("firefox-esr") });
  try {
    const page = await browser.newPage();
    await page.setViewport({ width: 1440, height: 900 });
    await page.goto(site.url);
    const text = (label) =>
      page.evaluate((name) => document.querySelector(`[aria-label="${name}"]`)?.textContent ?? "", label);
    await expect.poll(() => text("Elements")).toMatch(/\d\.\d{4}/);
    expect(await text("Rewritten IR")).toContain("math.tanh");
    await page.type('[aria-label="Input text"]', "oops ");
    await expect.poll(() => text("Diagnostics")).toContain("error");
  } finally {
    await browser.close();
  }
});
