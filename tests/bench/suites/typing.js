// From a keystroke in the page until all panes have their results, under --canonicalize --cse.

import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { functions } from "../modules.js";
import { printTable } from "../table.js";

const KEYSTROKES = 9;

/** In the page: records the longest task, and sets `settling` on each key. The editor is there to stay. */
function watch() {
  const main = document.querySelector("main");
  globalThis.longest = 0;
  new PerformanceObserver((tasks) => {
    globalThis.longest = Math.max(globalThis.longest, ...tasks.getEntries().map((task) => task.duration));
  }).observe({ type: "longtask" });
  addEventListener("keydown", ({ timeStamp }) => {
    globalThis.settling = new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (main.ariaBusy === "true") return;
        observer.disconnect();
        resolve(performance.now() - timeStamp);
      });
      observer.observe(main, { attributeFilter: ["aria-busy"] });
    });
  });
}

export default async function ({ page, wanted }) {
  await page.goto(`${page.url()}dist/`);
  await page.getByLabel("Flags").fill("--canonicalize --cse");
  await page.evaluate(watch);
  const takeLongest = () => page.evaluate(() => [globalThis.longest || "under 50", (globalThis.longest = 0)][0]);
  const [rows, folder] = [[], await mkdtemp(join(tmpdir(), "irpad-typing-"))];
  for (const lines of [100, 1000, 50_000].filter((count) => wanted(`${count} lines`))) {
    // A file on disk, since Playwright decodes a buffer in the page, in a long task of its own.
    const path = join(folder, `${lines}.mlir`);
    await writeFile(path, functions(lines));
    await page.getByLabel("Open a file").setInputFiles(path);
    await page.waitForTimeout(1000);
    await page.locator("main[aria-busy=false]").waitFor();
    const opening = await takeLongest();
    // Each key changes the first constant, and so the output and the result.
    await page.getByLabel("Input text").press("Control+Home");
    for (const key of ["ArrowDown", "End", ...Array(6).fill("ArrowLeft")]) await page.keyboard.press(key);
    const times = [];
    for (let nth = 0; nth < KEYSTROKES; nth++) {
      await page.waitForTimeout(200);
      await page.keyboard.press(nth % 2 === 0 ? "1" : "Backspace");
      times.push(await page.evaluate(() => globalThis.settling));
    }
    times.sort((a, b) => a - b);
    const [median, worst] = [times[KEYSTROKES >> 1], times.at(-1)];
    rows.push({ lines, median, worst, "longest task, typing": await takeLongest(), "longest task, opening": opening });
  }
  await rm(folder, { recursive: true });
  printTable("Keystroke to result (ms)", rows);
}
