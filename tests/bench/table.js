// Results as Markdown.

const figure = (value) => (typeof value === "number" ? String(Number(value.toPrecision(3))) : (value ?? ""));

/** Prints rows, which are objects, with a column for each key. */
export function printTable(title, rows) {
  const keys = [...new Set(rows.flatMap(Object.keys))];
  const lines = [keys, keys.map(() => "-"), ...rows.map((row) => keys.map((key) => figure(row[key])))];
  const widths = keys.map((_, column) => Math.max(...lines.map((line) => line[column].length)));
  console.log(`\n## ${title}\n`);
  for (const line of lines) console.log(`| ${line.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`);
}

/**
 * Prints times by workload and contender. A contender whose name starts with "irpad" also gets a ratio: how many times
 * as fast as the fastest peer it is.
 */
export function printRace(title, times) {
  const ratios = {};
  const rows = Object.entries(times).map(([workload, best]) => {
    const row = { workload, ...best };
    const own = Object.keys(best).filter((name) => name.startsWith("irpad"));
    const peers = Object.keys(best).filter((name) => !own.includes(name));
    for (const name of peers.length > 0 ? own : []) {
      row[`${name} ×`] = Math.min(...peers.map((peer) => best[peer])) / best[name];
      (ratios[`${name} ×`] ??= []).push(row[`${name} ×`]);
    }
    return row;
  });
  const mean = (all) => Math.exp(all.reduce((sum, ratio) => sum + Math.log(ratio), 0) / all.length);
  const means = Object.entries(ratios).map(([name, all]) => [name, mean(all)]);
  printTable(`${title} (best time in ms)`, [...rows, { workload: "geometric mean", ...Object.fromEntries(means) }]);
}
