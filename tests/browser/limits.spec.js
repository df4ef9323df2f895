// The browser's stack is smaller than the command's, so whatever nests is tried here up to its limit and past it.

import { spawnSync } from "node:child_process";
import { readExamples } from "../../web/site/examples.js";
import { IRPAD, Pad, expect, irpad, test } from "./fixtures.js";

const LIMIT = 256;

const nest = (open, core, close, depth) => open.repeat(depth) + core + close.repeat(depth);
const withAttribute = (value) => `func.func @main() attributes {deep = ${value}} {\n  return\n}`;
const withBody = (body) => `func.func @main(%if: i1, %n: index) -> index {\n${body}\n  return %n : index\n}`;
const PRINT = "vector.print %n : index\n";

/** Programs by the depth to which they nest. What is around the nest takes a few levels more. */
const NESTS = {
  modules: (depth) => nest("module {\n", "", "}\n", depth),
  "regions in the generic form": (depth) => nest('"a.b"() ({\n', "", "}) : () -> ()\n", depth),
  conditionals: (depth) => withBody(nest("scf.if %if {\n", PRINT, "}\n", depth)),
  "affine loops": (depth) =>
    withBody(
      Array.from({ length: depth }, (_, n) => `affine.for %i${n} = 0 to 1 {\n`).join("") + PRINT + "}\n".repeat(depth),
    ),
  arrays: (depth) => withAttribute(nest("[", "1", "]", depth)),
  dictionaries: (depth) => withAttribute(nest("{a = ", "1", "}", depth)),
  "dense literals": (depth) => withAttribute(`dense<${nest("[", "1", "]", depth)}> : tensor<${"1x".repeat(depth)}i8>`),
  "tuple types": (depth) => {
    const type = nest("tuple<", "i32", ">", depth);
    return `func.func @main(%x: ${type}) -> ${type} {\n  return %x : ${type}\n}`;
  },
  "function types": (depth) => withAttribute(nest("(", "i32", ") -> i32", depth)),
  locations: (depth) => `module {} loc(${nest('"name"(', "unknown", ")", depth)})`,
  "affine expressions": (depth) => withAttribute(`affine_map<(d)[s] -> (${nest("(", "d", " floordiv s)", depth)})>`),
};

const PASSES = "--inline --sccp --canonicalize --cse --loop-invariant-code-motion --lower-affine --convert-scf-to-cf";

/** The deepest that the native command takes. */
function deepest(program) {
  for (let depth = LIMIT; ; depth--) {
    try {
      irpad(["opt", "--allow-unregistered-dialect"], program(depth));
      return depth;
    } catch (error) {
      if (depth < LIMIT - 4) throw error;
    }
  }
}

for (const [what, program] of Object.entries(NESTS)) {
  test(`${what} nest to the limit, and past it are an error`, async ({ pad }) => {
    const depth = deepest(program);
    await pad.button("Check").click();
    await pad.write(program(depth), PASSES);
    await expect(pad.stops).toHaveCount(8);
    for (const view of ["Diff", "Generic", "Locs", "Graph"]) {
      await pad.stops.nth(1).click();
      await pad.button(view).click();
      await pad.settled();
      await expect(pad.toasts).toBeEmpty();
    }
    await expect(pad.diagnostics).not.toContainText("error");
    for (const more of [1, 20_000]) {
      await pad.write(program(depth + more));
      await expect(pad.diagnostics).toContainText(new RegExp(`error \\d+:\\d+ .*${LIMIT}`));
      await expect(pad.toasts).toBeEmpty();
    }
  });
}

test("endless recursion stops at the limit on calls", async ({ pad }) => {
  await pad.write("func.func @main() {\n  call @main() : () -> ()\n  return\n}", "--inline");
  await expect(pad.diagnostics).toContainText(/100,?000/);
  await expect(pad.toasts).toBeEmpty();
});

test("a tensor that 32 bits cannot count is refused", async ({ pad }) => {
  const type = "tensor<65536x65537xi32>";
  await pad.write(`func.func @main() -> ${type} {\n  %0 = stablehlo.iota dim = 0 : ${type}\n  return %0 : ${type}\n}`);
  await expect(pad.diagnostics).toContainText(/limit/);
  await expect(pad.toasts).toBeEmpty();
});

test("each crash report gets the command's answer, and can be checked and reduced", async ({ page, site }) => {
  test.slow();
  await page.goto(site.url);
  const pad = new Pad(page);
  const reports = readExamples().filter(({ group }) => group === "Crash reports");
  expect(reports.length).toBeGreaterThanOrEqual(5);
  for (const {
    title,
    pad: { source, flags },
  } of reports) {
    await pad.example(title);
    await pad.button("Check").click();
    await pad.settled();
    const native = spawnSync(IRPAD, ["opt", ...flags.split(" ").filter(Boolean)], { input: source, encoding: "utf8" });
    const error = /:(\d+:\d+): error: (.*)/.exec(native.stderr);
    await expect(pad.diagnostics).toContainText(error ? `error ${error[1]} ${error[2]}` : "No problems");
    await expect(pad.toasts).not.toContainText("engine stopped");
    if (!error) continue;
    await pad.button("Reduce").click();
    await expect(pad.toasts).toContainText("Reduced from");
  }
});
