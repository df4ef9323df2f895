// The service worker. It keeps the files of one release, and answers with them only when the network does not, or when
// their names say that they cannot change.

const worker = /** @type {any} */ (self);
const { scope } = worker.registration;
const CACHE = `${scope} ${RELEASE.id}`;

async function keepRelease() {
  const cache = await caches.open(CACHE);
  await cache.addAll([new Request("./", { cache: "no-cache" }), ...RELEASE.files]);
  const page = await (await cache.match("./"))?.text();
  if (!page?.includes(RELEASE.id)) throw new Error("the site changed while it was being kept");
}

/** This runs only when no page of an older release is open. */
async function dropOthers() {
  const others = (await caches.keys()).filter((name) => name.startsWith(`${scope} `) && name !== CACHE);
  await Promise.all(others.map((name) => caches.delete(name)));
}

/** @param {Request} request */
async function answer(request) {
  const cache = await caches.open(CACHE);
  const isPage = [scope, `${scope}index.html`].includes(request.url.replace(/[?#].*/, ""));
  if (isPage) return fetch(request).catch(async () => (await cache.match("./")) ?? Response.error());
  return (await cache.match(request, { ignoreVary: true })) ?? fetch(request);
}

worker.addEventListener("install", (/** @type {any} */ event) => event.waitUntil(keepRelease()));
worker.addEventListener("activate", (/** @type {any} */ event) => event.waitUntil(dropOthers()));
worker.addEventListener("fetch", (/** @type {any} */ event) => event.respondWith(answer(event.request)));
