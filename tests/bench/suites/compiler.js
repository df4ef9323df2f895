// Text in, passes, text out: the whole native process and the JavaScript API in Chromium, beside the whole mlir-opt
// process with its default threading. All three must print the same.

import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { race, timed } from "../measure.js";
import * as modules from "../modules.js";
import { printRace, printTable } from "../table.js";

const PEER = process.env.MLIR_OPT ?? "mlir-opt-22";
const JOBS = [
  ["parse, verify, print", "functions", []],
  ["canonicalize", "functions", ["--canonicalize"]],
  ["cse", "functions", ["--cse"]],
  ["canonicalize, cse", "functions", ["--canonicalize", "--cse"]],
  ["inline", "calls", ["--inline"]],
  ["tosa-infer-shapes", "tosa", ["--tosa-infer-shapes"]],
];
const WORKLOADS = [
  ...[20_000, 200_000].flatMap((size) => JOBS.map(([job, ...rest]) => [`${job}, ${size} ops`, size, ...rest])),
  ["50 MB of weights", 50, "weights", []],
];

/** In the page: defines `optimise`, and returns a hash of what it prints. */
async function prepare([module, size, flags]) {
  const [{ createEngine }, programs] = await Promise.all([import("/dist/irpad.js"), import("/tests/bench/modules.js")]);
  const [engine, source] = [await createEngine(), programs[module](size)];
  const { timed: time } = await import("/tests/bench/measure.js");
  globalThis.optimise = time(() => engine.opt(source, { flags }));
  const hash = await crypto.subtle.digest(
    "SHA-256",
    new TextEncoder().encode(engine.opt(source, { flags }).text.trim()),
  );
  return btoa(String.fromCodePoint(...new Uint8Array(hash)));
}

/** The most memory that a command holds, in MB, if GNU time is there to tell. */
function peakMemory(words) {
  const { status, stderr } = spawnSync("time", ["-f", "%M", ...words], { encoding: "utf8" });
  return status === 0 ? Number(stderr.trim().split("\n").at(-1)) / 1000 : "needs GNU time";
}

export default async function ({ page, irpad, wanted }) {
  const commands = { irpad: [irpad, "opt"] };
  if (spawnSync(PEER, ["--version"]).status === 0) commands[PEER] = [PEER];
  else console.log(`There is no ${PEER} to compare with. Install it, or set MLIR_OPT.`);
  const folder = mkdtempSync(join(tmpdir(), "irpad-bench-"));
  const [input, output, times, peaks] = [join(folder, "in.mlir"), join(folder, "out.mlir"), {}, []];
  try {
    for (const [name, size, module, flags] of WORKLOADS.filter((workload) => wanted(workload[0]))) {
      writeFileSync(input, modules[module](size));
      const expected = await page.evaluate(prepare, [module, size, flags.join(" ")]);
      const contenders = { "irpad in Chromium": () => page.evaluate(() => globalThis.optimise()) };
      peaks.push({ workload: name });
      for (const [contender, [command, ...words]] of Object.entries(commands)) {
        contenders[contender] = timed(() => execFileSync(command, [...words, ...flags, input, "-o", output]));
        peaks.at(-1)[contender] = peakMemory([command, ...words, ...flags, input, "-o", output]);
        await contenders[contender]();
        const hash = createHash("sha256").update(readFileSync(output, "utf8").trim()).digest("base64");
        if (hash !== expected) throw new Error(`${name}: ${contender} and irpad in Chromium print different IR`);
      }
      times[name] = await race(contenders, 5);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
  printRace("Compiler", times);
  printTable("Peak memory (MB)", peaks);
}
