// Reads a folder of conformance cases: packed ones in corpus/, and .mlir files with an `// args:` line in cases/.

import { readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";

/** Each case as `{id, group, input, command}`. */
export function* readCases(folder) {
  for (const name of readdirSync(join(folder, "cases"), { recursive: true }).filter((it) => it.endsWith(".mlir"))) {
    const input = readFileSync(join(folder, "cases", name), "utf8");
    const words = /^\/\/ args:(.*)/m.exec(input)[1].match(/(?:[^\s']|'[^']*')+/g) ?? [];
    const command = words.map((word) => word.replaceAll("'", ""));
    yield { id: name, group: dirname(name), input, command: command[0] === "run" ? command : ["opt", ...command] };
  }
  for (const name of readdirSync(join(folder, "corpus"))) {
    const lines = gunzipSync(readFileSync(join(folder, "corpus", name)));
    for (const line of lines.toString().trimEnd().split("\n")) yield JSON.parse(line);
  }
}
