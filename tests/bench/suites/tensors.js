// Tensor programs in Chromium, beside three other runtimes. Their results must agree with irpad's.

import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { printRace } from "../table.js";
import { WORKLOADS } from "../tensors/workloads.js";

const ROUNDS = 15;

export default async function ({ page, wanted }) {
  const entryPoints = [fileURLToPath(new URL("../tensors/page.js", import.meta.url))];
  const external = ["fs", "os", "path", "perf_hooks", "worker_threads"];
  const { outputFiles } = await build({ entryPoints, external, bundle: true, format: "esm", write: false });
  await page.addScriptTag({ content: outputFiles[0].text, type: "module" });
  await page.waitForFunction(() => globalThis.startTensors);
  await page.evaluate(async () => {
    const { createEngine } = await import("/dist/irpad.js");
    globalThis.measure = await globalThis.startTensors(await createEngine());
  });
  const times = {};
  for (const name of Object.keys(WORKLOADS).filter(wanted)) {
    times[name] = await page.evaluate((args) => globalThis.measure(...args), [name, ROUNDS]);
  }
  printRace("Tensors", times);
}
