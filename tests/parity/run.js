// Gives each case to the wasm build in dist/ and to the native command. They must print the same IR, compute the same
// numbers from seeded inputs, or report an error at the same place. Neither may crash.
//
//   node tests/parity/run.js IRPAD FOLDER [GROUP...]

import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { readCases } from "./cases.js";

const { IrpadError, createEngine } = await import(new URL("../../dist/irpad.js", import.meta.url));
const [tool, folder, ...groups] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), "irpad-parity-"));
/** A tensor that no 32-bit memory can index is refused sooner on wasm, so a limit counts as one place. */
const place = (errors) => (/error: .*limit/.test(errors) ? "a limit" : /:(\d+):\d+: error: /.exec(errors)?.[1]);
const quoted = (word) => `'${word.replaceAll("'", `'"'"'`)}'`;

function native(words, input) {
  writeFileSync(join(scratch, "input.mlir"), input);
  return new Promise((done) => {
    execFile(resolve(tool), [...words, "input.mlir"], { cwd: scratch, maxBuffer: 2 ** 30 }, (error, text, errors) =>
      done(error ? { errors, crash: error.code === 1 ? undefined : error.message } : { text }),
    );
  });
}

/** The first element that differs from that of a .npy file. NaNs are alike. */
function difference({ data }, position) {
  const file = readFileSync(join(scratch, `result${position}.npy`));
  const start = 10 + file.readUInt16LE(8);
  const body = Uint8Array.from(file.subarray(start)).buffer;
  const half = (bits) => {
    const [exponent, fraction] = [(bits >> 10) & 31, bits & 1023];
    const finite = (exponent === 0 ? fraction * 2 : fraction + 1024) * 2 ** (exponent - 25);
    return (bits >> 15 ? -1 : 1) * (exponent < 31 ? finite : fraction ? NaN : Infinity);
  };
  const isHalf = file.subarray(0, start).includes("<f2");
  const theirs = isHalf ? Float32Array.from(new Uint16Array(body), half) : new data.constructor(body);
  const at = theirs.length === data.length ? data.findIndex((ours, index) => !Object.is(ours, theirs[index])) : 0;
  return at < 0 ? undefined : `result ${position} has ${data[at]} at ${at}, not ${theirs[at]}`;
}

/** How the builds differ, if they do. */
async function compare(engine, input, job, words, entry) {
  const more = job === "run" ? [`--output-dir=${scratch}`, ...(entry ? [`--entry=${entry}`] : [])] : [];
  const pending = native([job, ...words, ...more], input);
  let ours;
  try {
    ours = engine[job](input, { flags: words.map(quoted).join(" "), entry });
  } catch (error) {
    ours = error instanceof IrpadError ? { errors: error.message } : { crash: error };
  }
  const theirs = await pending;
  if (ours.crash || theirs.crash) return `a crash: ${ours.crash ?? theirs.crash}`;
  if (ours.errors || theirs.errors) {
    const places = [ours, theirs].map(({ errors }) => errors && place(errors));
    return places[0] === places[1] ? undefined : `errors at ${places.join(" and ")}`;
  }
  if ((ours.text ?? ours.printed).trimEnd() !== theirs.text.trimEnd()) return "other text";
  return ours.results?.map(difference).find(Boolean);
}

let [engine, compared, differing] = [await createEngine(), 0, 0];
for (const { id, group, input, command } of readCases(folder)) {
  if (groups.length > 0 && !groups.some((wanted) => `${group}/`.startsWith(`${wanted}/`))) continue;
  const [job, ...words] = command.filter((word) => word !== "--all" && !word.startsWith("--entry="));
  const entries = command.includes("--all")
    ? Array.from(input.matchAll(/func\.func (?:public )?@(\w+)\(\)/g), (match) => match[1])
    : [command.find((word) => word.startsWith("--entry="))?.slice("--entry=".length)];
  for (const entry of entries) {
    const how = await compare(engine, input, job, words, entry);
    compared += 1;
    if (!how) continue;
    console.log(`${group} ${id}: ${how}`);
    [engine, differing] = [await createEngine(), differing + 1];
  }
}
rmSync(scratch, { recursive: true });
console.log(`${compared - differing} of ${compared} are alike`);
process.exitCode = differing === 0 && compared > 0 ? 0 : 1;
