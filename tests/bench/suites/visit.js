// From a first visit to the first result of passes on MLIR, in a browser that has nothing cached. The peer is the
// site in fortitudo's Python package, which is upstream's MLIR as wasm; FORTITUDO names its folder, which needs a link
// to the package's `compiler` folder in it.

import { DIST, serve } from "../../browser/server.js";
import { race } from "../measure.js";
import { printRace } from "../table.js";

/** In the page: ends when something matches. Playwright's own waiting polls too seldom to time with. */
const appears = (selector) =>
  new Promise((resolve) => {
    const look = () => (document.querySelector(selector) ? resolve() : requestAnimationFrame(look));
    look();
  });

/** How to get a result from each site, once its page is opened. */
const VISITS = {
  irpad: { folder: DIST, use: (page) => page.evaluate(appears, "td[title]") },
  fortitudo: {
    folder: process.env.FORTITUDO,
    async use(page) {
      await page.evaluate(appears, "select");
      await page.getByLabel("Language").selectOption({ label: "MLIR" });
      await page.getByRole("button", { name: "Compile", exact: true }).click();
      await page.evaluate(appears, '[aria-label="MLIR output"] .cm-line + .cm-line');
    },
  },
};

export default async function ({ page }) {
  if (!VISITS.fortitudo.folder)
    console.log("There is no peer for a first visit. Set FORTITUDO to the folder of its site.");
  const [contenders, servers] = [{}, []];
  for (const [name, { folder, use }] of Object.entries(VISITS).filter(([, visit]) => visit.folder)) {
    const server = await serve(folder);
    servers.push(server);
    contenders[name] = async () => {
      const visitor = await page.context().browser().newPage();
      const start = performance.now();
      await visitor.goto(server.url, { waitUntil: "commit" });
      await use(visitor);
      const time = performance.now() - start;
      await visitor.close();
      return time;
    };
  }
  try {
    printRace("First visit", { "over localhost": await race(contenders, 5) });
  } finally {
    for (const server of servers) server.close();
  }
}
