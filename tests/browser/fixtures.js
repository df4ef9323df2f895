// What every test gets. A test fails if the page logs an error, breaks its security policy or asks another host.

import { execFileSync, spawnSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test as base, expect } from "@playwright/test";
import { DIST, ROOT, serve } from "./server.js";

export { expect };
export const fixture = (name) => join(ROOT, "tests/browser/fixtures", name);

const POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; object-src 'none'; base-uri 'none'";

export const IRPAD = process.env.IRPAD ?? join(ROOT, "target/debug/irpad");

/** Runs the native command and returns what it prints. */
export const irpad = (words, input) => execFileSync(IRPAD, words, { input, encoding: "utf8", stdio: "pipe" });

/** The path of a tool that ./x does not install. Without it the test is skipped, except in CI. */
export function tool(name) {
  const path = spawnSync("which", [name], { encoding: "utf8" }).stdout.trim();
  base.skip(!path && !process.env.CI, `needs ${name}`);
  return path;
}

/** The elements of a `.npy` file of f32. */
export const floats = (file) => new Float32Array(Uint8Array.from(file.subarray(10 + file.readUInt16LE(8))).buffer);

/** The playground in a page or in a frame. */
export class Pad {
  constructor(root) {
    const region = (name) => root.getByRole("region", { name });
    this.root = root;
    [this.input, this.diagnostics] = [region("Input IR"), region("Diagnostics")];
    [this.output, this.tensors] = [region("Rewritten IR"), region("Tensors")];
    this.editor = this.input.getByRole("textbox");
    this.flags = root.getByRole("textbox", { name: "Flags" });
    this.stops = root.locator(".stop");
    this.verdict = root.getByRole("status", { name: "Verdict" });
    this.toasts = root.locator(".toasts");
    this.cells = this.tensors.locator("td[title]");
  }

  button(name) {
    return this.root.getByRole("button", { name, exact: true });
  }

  /** Waits until the engine has nothing left to do. */
  async settled() {
    await expect(this.root.locator("main")).toHaveAttribute("aria-busy", "false");
  }

  /** Replaces the text on show, as the clipboard would. */
  async paste(text) {
    await this.editor.press("ControlOrMeta+a");
    await this.editor.evaluate((editor, data) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", data);
      editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
      return new Promise((resolve) => setTimeout(resolve));
    }, text);
  }

  async write(source, flags = "") {
    await this.flags.fill(flags);
    await this.paste(source);
    await this.settled();
  }

  async example(label) {
    await this.root.getByLabel("Examples").selectOption({ label });
    await this.settled();
  }

  /** The text that the Share dialog gives in one format. */
  async share(format) {
    await this.button("Share").click();
    await this.button(format).click();
    await expect(this.root.getByLabel("Text to share")).not.toHaveValue("");
    const text = await this.root.getByLabel("Text to share").inputValue();
    await this.button("Close").click();
    return text;
  }

  /** The file that a button downloads. */
  async download(name) {
    const [download] = await Promise.all([this.root.waitForEvent("download"), this.button(name).click()]);
    return readFile(await download.path());
  }
}

export const test = base.extend({
  /** dist/, under a sub-path and a strict policy. */
  site: async ({ context }, use) => {
    const headers = { "Content-Security-Policy": POLICY, "Access-Control-Allow-Origin": "*" };
    const site = await serve(DIST, { base: "/some/path/", headers });
    const faults = [];
    context.on("weberror", (error) => faults.push(error.error().stack));
    context.on("console", (message) => {
      if (message.type() === "error" && !message.text().startsWith("Failed to load")) faults.push(message.text());
    });
    context.on(
      "request",
      (request) => /^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url()) || faults.push(request.url()),
    );
    await use(site);
    site.close();
    expect(faults).toEqual([]);
  },

  pad: async ({ page, site }, use) => {
    await page.goto(site.url);
    const pad = new Pad(page);
    await expect(pad.cells.first()).toBeVisible();
    await use(pad);
  },
});
