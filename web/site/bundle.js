// Trunk's last step: turns its output and www/ into the files of dist/.
//
// Every file but index.html, irpad.js, offline.js and the manual has a hash of its contents in its name, and names the
// files that it loads. So a cache can hold any number of releases without ever mixing two.

import { cp, readFile, rm, writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import * as esbuild from "esbuild";
import { readExamples } from "./examples.js";
import { writeManual } from "./manual.js";

const staging = resolve(process.env.TRUNK_STAGING_DIR ?? "dist");
const fromTrunk = {
  "irpad:app": join(staging, "irpad-app.js"),
  "irpad:app.wasm": join(staging, "irpad-app_bg.wasm"),
  "irpad:engine": join(staging, "irpad-worker.js"),
  "irpad:engine.wasm": join(staging, "irpad-worker_bg.wasm"),
};

/**
 * wasm-bindgen's glue serves one instance. As the body of a function it serves any number.
 * @type {esbuild.Plugin}
 */
const engineFactory = {
  name: "engine-factory",
  setup(build) {
    build.onLoad({ filter: /irpad-worker\.js$/ }, async ({ path }) => ({
      contents: `export default function () { ${await readFile(path, "utf8")}\nreturn wasm_bindgen; }`,
    }));
  },
};

/**
 * CodeMirror's styles go in a constructed style sheet only inside a shadow root. This makes them always do so, because
 * a strict Content-Security-Policy forbids a <style> element.
 * @type {esbuild.Plugin}
 */
const adoptedStyles = {
  name: "adopted-styles",
  setup(build) {
    build.onLoad({ filter: /style-mod\.js$/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replace("!root.head && ", ""),
    }));
  },
};

/**
 * Bundles one entry point and returns the names of the files written.
 * @param {string} entry
 * @param {esbuild.BuildOptions} [options]
 */
async function bundle(entry, options) {
  const { metafile } = await esbuild.build({
    entryPoints: [entry],
    outdir: staging,
    entryNames: "[name]-[hash]",
    assetNames: "[name]-[hash]",
    bundle: true,
    format: "esm",
    target: "es2022",
    minify: process.env.TRUNK_PROFILE === "release",
    alias: { ...fromTrunk, "irpad:glue": "./www/page/glue.js" },
    loader: { ".wasm": "file", ".svg": "file" },
    external: ["node:*"],
    // wasm-bindgen names an imported module once for each function.
    logOverride: { "duplicate-object-key": "silent" },
    plugins: [engineFactory, adoptedStyles],
    ...options,
    metafile: true,
  });
  return Object.keys(metafile.outputs).map((path) => basename(path));
}

/**
 * @param {string[]} names
 * @param {RegExp} pattern
 */
const find = (names, pattern) => `./${names.find((name) => pattern.test(name))}`;

/** @param {Record<string, unknown>} constants */
const define = (constants) =>
  Object.fromEntries(Object.entries(constants).map(([key, it]) => [key, JSON.stringify(it)]));

const library = await bundle("www/irpad.js", { entryNames: "[name]" });
const engineWorker = await bundle("www/engine/worker.js");
const layoutWorker = await bundle("www/page/layout-worker.js");
const page = await bundle("www/page/page.js", {
  define: define({
    ENGINE_WORKER: find(engineWorker, /\.js$/),
    LAYOUT_WORKER: find(layoutWorker, /\.js$/),
    EXAMPLES: readExamples().map(({ group, title, pad }) => ({ group, title, pad })),
  }),
});
const styles = await bundle("www/styles/page.css");
const release = { id: find(page, /\.js$/), files: [...engineWorker, ...layoutWorker, ...page, ...styles] };
await bundle("www/page/offline.js", { entryNames: "[name]", format: "iife", define: define({ RELEASE: release }) });
await Promise.all(Object.values(fromTrunk).map((path) => rm(path)));

/**
 * @param {string} folder
 * @param {string[]} files
 */
const styleLinks = (folder, files) =>
  `<link rel="icon" href="${folder}${find(files, /\.svg$/)}">
    <link rel="stylesheet" href="${folder}${find(files, /\.css$/)}">`;
const index = join(staging, "index.html");
const head = `\n    ${styleLinks("", styles)}\n    <script type="module" src="${release.id}"></script>\n  `;
await writeFile(index, (await readFile(index, "utf8")).replace(/(?<=<\/title>)[^]*(?=<\/head>)/, head));

// The folder is the npm package too.
const { name, version, description, license } = JSON.parse(await readFile("package.json", "utf8"));
const entry = { type: "module", exports: { types: "./types/irpad.d.ts", default: "./irpad.js" } };
const files = [...new Set(["index.html", "offline.js", "types", ...library, ...release.files])];
const manifest = { name, version, description, license, ...entry, files };
await writeFile(join(staging, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
const copies = { LICENSE: "LICENSE", "docs/javascript.md": "README.md", "www/types": "types" };
await Promise.all(Object.entries(copies).map(([from, to]) => cp(from, join(staging, to), { recursive: true })));

const { createEngine } = await import(pathToFileURL(join(staging, "irpad.js")).href);
const manualStyles = await bundle("www/styles/manual.css");
await writeManual(join(staging, "manual"), (await createEngine()).catalog(), (site) => styleLinks(site, manualStyles));
