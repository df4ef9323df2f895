// `./x bench [SUITE [WORKLOAD]]`. A suite is a file in suites/ whose default export takes:
//
//   page     a page of Chromium at the repository's root, so that it can import /dist/irpad.js and /tests/bench/...
//   irpad    the path of the native command
//   wanted   whether a workload's name matches the WORKLOAD pattern

import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { ROOT, serve } from "../browser/server.js";

const [chosen, pattern = ""] = process.argv.slice(2);
const suites = readdirSync(new URL("suites", import.meta.url)).map((name) => name.replace(/\.js$/, ""));
if (chosen && !suites.includes(chosen)) throw new Error(`there is no suite ${chosen}; there are ${suites.join(", ")}`);

const server = await serve(ROOT);
server.pages.set("index.html", "<!doctype html><title>irpad's benchmarks</title>");
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM || undefined });
try {
  console.log(`${cpus().length} × ${cpus()[0].model}, Chromium ${browser.version()}`);
  for (const suite of chosen ? [chosen] : suites) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.goto(server.url);
    const { default: run } = await import(`./suites/${suite}.js`);
    const irpad = process.env.IRPAD ?? join(ROOT, "target/release/irpad");
    await run({ page, irpad, wanted: (name) => new RegExp(pattern).test(name) });
    await page.close();
  }
} finally {
  await browser.close();
  server.close();
}
