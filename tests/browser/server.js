// A static host on a free port of this machine, for the tests and the benchmarks.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));
export const DIST = join(ROOT, "dist");

const TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/**
 * Serves `folder` under `base`. `pages` can be given more files by name, and `requests` lists those asked for. Nothing
 * may be cached, so that every download shows.
 */
export async function serve(folder, { base = "/", headers = {} } = {}) {
  const [pages, requests] = [new Map(), []];
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    const name = pathname.slice(base.length).replace(/(?<=^|\/)$/, "index.html");
    requests.push(name);
    const body = pathname.startsWith(base) && (pages.get(name) ?? (await readFile(join(folder, name)).catch(() => "")));
    const type = TYPES[extname(name)] ?? "text/plain";
    response.writeHead(body ? 200 : 404, { "Content-Type": type, "Cache-Control": "no-store", ...headers });
    response.end(body || "");
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { url: `http://127.0.0.1:${server.address().port}${base}`, pages, requests, close };
}
