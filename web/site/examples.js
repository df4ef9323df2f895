// Reads www/examples. A file starts with lines of the form `//! key: value`, which the page does not show:
//
//   title   its name in the menu; the folder's name, without its number, is the group
//   group   the group of a file that is in no folder
//   flags   as for `irpad opt`
//   pad     JSON with any other fields of the pad; see docs/links.md
//   shows   `REGION: text` that the tests expect in the page; it may be repeated
//
// A line `//! after` or `//! irdl` starts that text of the pad.

import { readFileSync, readdirSync } from "node:fs";

const FOLDER = new URL("../../www/examples/", import.meta.url);

export function readExamples() {
  const paths = readdirSync(FOLDER, { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".mlir"));
  return paths.toSorted().map((path) => {
    const text = readFileSync(new URL(path, FOLDER), "utf8");
    /** @param {string} key */
    const values = (key) => [...text.matchAll(new RegExp(`^//! ${key}: (.*)`, "gm"))].map((match) => match[1]);
    const [source, ...others] = text.replace(/^\/\/! \w+: .*\n/gm, "").split(/^\/\/! (after|irdl)\n/m);
    const pad = { source, flags: values("flags")[0] ?? "", ...JSON.parse(values("pad")[0] ?? "{}") };
    for (let nth = 0; nth < others.length; nth += 2) pad[others[nth]] = others[nth + 1];
    const group = values("group")[0] ?? path.replace(/^\d+-|[/\\].*/g, "").replaceAll("-", " ");
    return { group: group[0].toUpperCase() + group.slice(1), title: values("title")[0], pad, shows: values("shows") };
  });
}
