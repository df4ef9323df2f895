// Publishes docs/ as HTML with live examples, and adds the reference of ops and passes, which comes from the engine.

import { cp, mkdir, readFile, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Marked } from "marked";

/** @import { Catalog } from "../../www/types/protocol.js" */

/** @param {string} text */
const escape = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");
/** @param {string} text */
const cell = (text) => text.replaceAll("|", "\\|").replace(/`[^`]*`|</g, (part) => (part === "<" ? "&lt;" : part));

/** @param {Catalog} catalog */
function reference({ passes, ops }) {
  const dialects = [...new Set(ops.map(({ name }) => name.split(".")[0]))];
  const passSections = passes.map(({ name, summary, options }) => {
    const rows = options.map(
      (option) => `| \`${option.name}\` | ${cell(option.default)} | ${cell(option.summary)} |\n`,
    );
    const table = rows.length > 0 ? `| Option | Default | Meaning |\n|-|-|-|\n${rows.join("")}` : "";
    return `## ${name}\n\n${cell(summary)}\n\n${table}`;
  });
  const opSections = dialects.map((dialect) => {
    const own = ops.filter(({ name }) => name.startsWith(`${dialect}.`));
    const rows = own.map(({ name, summary }) => `| \`${name}\` | ${cell(summary)} |\n`);
    return `## ${dialect}\n\n| Op | Meaning |\n|-|-|\n${rows.join("")}`;
  });
  const index = dialects.map((dialect) => `[${dialect}](#${dialect})`).join(" · ");
  return {
    "pass-reference": ["# Pass reference", ...passSections].join("\n\n"),
    "op-reference": ["# Op reference", index, ...opSections].join("\n\n"),
  };
}

const markdown = new Marked({
  renderer: {
    // "```mlir live ATTRIBUTES" becomes an embed, and is a plain block wherever else the Markdown is shown.
    code({ lang = "", text }) {
      const attributes = /^mlir live\b(.*)/.exec(lang)?.[1];
      const plain = `<pre tabindex="0">${escape(text)}</pre>`;
      return attributes === undefined ? plain : `<irpad-playground${attributes}>${plain}</irpad-playground>`;
    },
    heading({ depth, text, tokens }) {
      const id = text
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-");
      return `<h${depth} id="${id}">${this.parser.parseInline(tokens)}</h${depth}>`;
    },
  },
  walkTokens(token) {
    if (token.type === "link" && !token.href.includes(":")) token.href = token.href.replace(/\.md(?=#|$)/, ".html");
  },
});

/** The pages that a newcomer reads first. The others follow by name. */
const FIRST = ["page", "links", "javascript", "command", "passes", "dialects", "evaluation"];

/** @typedef {{ name: string, text: string, title: string }} Page */

/**
 * @param {Page} shown
 * @param {Page[]} pages
 * @param {string} root The way from `shown` to the top of the manual.
 */
function contents(shown, pages, root) {
  const links = (/** @type {boolean} */ ofDialects) =>
    pages
      .filter(({ name }) => name.startsWith("dialects/") === ofDialects)
      .map(
        ({ name, title }) =>
          `<a href="${root}${name}.html"${name === shown.name ? ' aria-current="page"' : ""}>${title}</a>`,
      )
      .join("\n");
  return `<nav aria-label="Contents"><h2>Manual</h2>${links(false)}<h2>Dialects</h2>${links(true)}</nav>`;
}

/**
 * @param {string} folder Where to write, directly under the site.
 * @param {Catalog} catalog
 * @param {(site: string) => string} head Links to the styles, given the way to the site.
 */
export async function writeManual(folder, catalog, head) {
  await mkdir(folder, { recursive: true });
  await cp("docs", folder, { recursive: true, filter: (path) => !path.endsWith(".md") });
  const paths = (await readdir("docs", { recursive: true })).filter((path) => path.endsWith(".md"));
  const names = new Set([...FIRST, ...paths.map((path) => path.slice(0, -3).replaceAll("\\", "/")).toSorted()]);
  const written = await Promise.all([...names].map(async (name) => [name, await readFile(`docs/${name}.md`, "utf8")]));
  const pages = [...written, ...Object.entries(reference(catalog))].map(([name, text]) => {
    return { name, text, title: escape(/^# (.*)/m.exec(text)?.[1].replaceAll("`", "") ?? name) };
  });
  const write = (/** @type {Page} */ page) => {
    const root = "../".repeat(page.name.split("/").length - 1);
    return writeFile(
      join(folder, `${page.name}.html`),
      `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${page.title} · irpad</title>
${head(`${root}../`)}
<script type="module" src="${root}../irpad.js"></script>
<header><a class="home" href="${root}../">irpad</a><a href="${root}../">Open the playground</a></header>
<main>${markdown.parse(page.text)}</main>
${contents(page, pages, root)}
</html>
`,
    );
  };
  await Promise.all(pages.map(write));
}
