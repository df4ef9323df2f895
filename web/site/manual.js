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
  const contents = dialects.map((dialect) => `[${dialect}](#${dialect})`).join(" · ");
  return {
    "pass-reference": ["# Pass reference", ...passSections].join("\n\n"),
    "op-reference": ["# Op reference", contents, ...opSections].join("\n\n"),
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

/**
 * @param {string} folder Where to write.
 * @param {Catalog} catalog
 * @param {string} head Links to the styles.
 */
export async function writeManual(folder, catalog, head) {
  await mkdir(folder, { recursive: true });
  await cp("docs", folder, { recursive: true, filter: (path) => !path.endsWith(".md") });
  const names = (await readdir("docs")).filter((name) => name.endsWith(".md"));
  const written = await Promise.all(
    names.map(async (it) => [it.slice(0, -3), await readFile(join("docs", it), "utf8")]),
  );
  const pages = [...written, ...Object.entries(reference(catalog))].map(([name, text]) => {
    return { name, text, title: escape(/^# (.*)/m.exec(text)?.[1].replaceAll("`", "") ?? name) };
  });
  const links = pages.map(({ name, title }) => `<a href="${name}.html">${title}</a>`).join("\n");
  const write = (/** @type {typeof pages[0]} */ { name, text, title }) =>
    writeFile(
      join(folder, `${name}.html`),
      `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · irpad</title>
${head}
<script type="module" src="../irpad.js"></script>
<nav><a class="home" href="../">irpad</a>${links.replace(`href="${name}.html"`, '$& aria-current="page"')}</nav>
<main>${markdown.parse(text)}</main>
</html>
`,
    );
  await Promise.all(pages.map(write));
}
