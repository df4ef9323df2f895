import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { Pad, expect, irpad, test, tool } from "./fixtures.js";
import { DOUBLE } from "./programs.js";

const MINE = "module @mine {}";
const linkTo = (site, source, ...flags) => irpad(["link", ...flags, `--base=${site.url}`, "-"], source).trim();

test("a link carries the whole pad, and the command reads it", async ({ pad, browser }) => {
  await pad.write(DOUBLE, "--canonicalize --cse");
  await pad.tensors.getByLabel("Input for arg0").selectOption("iota");
  await pad.stops.nth(1).click();
  await pad.button("Diff").click();
  const link = await pad.share("Link");
  expect(irpad(["link", "--decode", link])).toContain(DOUBLE);

  const other = new Pad(await browser.newPage());
  await other.root.goto(link);
  await expect(other.cells).toHaveText([..."0246"]);
  await expect(other.stops.nth(1).getByRole("radio")).toBeChecked();
  await expect(other.output.locator(".line-removed").first()).toBeVisible();
  await other.root.close();
});

test("opening and editing a link leaves the visitor's pad alone, until they keep it", async ({ pad, page, site }) => {
  await pad.write(MINE);
  await page.goto(linkTo(site, DOUBLE, "--cse"));
  await expect(pad.flags).toHaveValue("--cse");
  await pad.flags.fill("--inline");
  await expect(page).toHaveURL(site.url);
  await page.reload();
  await expect(pad.flags).toHaveValue("--inline");
  await pad.button("Back to mine").click();
  await page.reload();
  await expect(pad.editor).toHaveText(MINE);

  await page.goto(linkTo(site, DOUBLE));
  await pad.button("Make it mine").click();
  await pad.settled();
  await page.reload();
  await expect(pad.editor).toContainText("%twice");
});

test("a damaged link says how, and leaves the visitor's pad alone", async ({ pad, page, site }) => {
  await pad.write(MINE);
  const link = linkTo(site, DOUBLE);
  const damaged = {
    "cut off": link.slice(0, -20),
    damaged: link.replace("v1.", "v1.abcd"),
    newer: link.replace("v1.", "v9."),
  };
  for (const [message, url] of Object.entries(damaged)) {
    await page.goto(url);
    await expect(pad.toasts).toContainText(message);
    await expect(pad.editor).toHaveText(MINE);
  }
});

test("markup in IR, flags and diagnostics stays text", async ({ pad, page, site }) => {
  const markup = "<img src=x onerror=alert(1)></pre><script>alert(1)</script>";
  await page.goto(
    linkTo(site, `func.func @"${markup}"() attributes {a = "${markup}"} {\n  "x.${markup}"() : () -> ()\n  return\n}`),
  );
  for (const pane of [pad.output, pad.diagnostics, pad.tensors]) await expect(pane).toContainText(markup);
  await pad.button("Graph").click();
  await expect(pad.output.locator(".node").first()).toContainText("<img");
  await pad.flags.fill(`'--${markup}'`);
  await pad.button("Passes").click();
  await expect(page.locator("body img, body script")).toHaveCount(0);
});

test("a pad too large for a link is offered as a file", async ({ pad, page }) => {
  await pad.write(`module @large {}\n// ${randomBytes(50_000).toString("hex")}`, "--cse");
  await pad.button("Share").click();
  await expect(page.getByRole("dialog")).toContainText("too large for a link");
  const buffer = await pad.download("Save the pad as a file");
  await pad.button("Close").click();
  await pad.write(MINE);
  await page.getByLabel("Open a file").setInputFiles({ name: "pad.irpad", mimeType: "text/plain", buffer });
  await expect(pad.output).toContainText("@large");
  await expect(pad.flags).toHaveValue("--cse");
});

test("a pad is exported as a bug report and as a command", async ({ pad }) => {
  await pad.write(DOUBLE.replace("return %twice", "return %thrice"), "--cse");
  expect(await pad.share("Bug report")).toMatch(/```mlir\nfunc[^]*mlir-opt --cse[^]*input.mlir:5:10: error[^]*#v1\./);
  expect(await pad.share("Command")).toMatch(/^mlir-opt --cse <<'EOF'\nfunc[^]*\nEOF\n$/);
});

test("FileCheck accepts an exported test, and rejects other output", async ({ pad }, { outputDir }) => {
  const fileCheck = tool("FileCheck-22");
  await pad.example("From a loop to branches");
  const [lit, path] = [await pad.share("Lit test"), test.info().outputPath("test.mlir")];
  expect(lit).toMatch(/^\/\/ RUN: mlir-opt --convert-scf-to-cf %s \| FileCheck %s\n/);
  await writeFile(path, lit);
  const check = (input) => execFileSync(fileCheck, [path], { input, cwd: outputDir, stdio: "pipe" });
  const output = irpad(["opt", "--convert-scf-to-cf", path]);
  check(output.replaceAll("%arg", "%renamed"));
  expect(() => check(output.replace(/remui (%\w+), (%\w+)/, "remui $2, $1"))).toThrow();
});
