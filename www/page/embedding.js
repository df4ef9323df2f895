// The page as a frame in another, which `?embed` asks for. The other side is www/embed/element.js.

const query = new URLSearchParams(location.search);
export const isEmbedded = query.has("embed");

/** @type {unknown} */
let pad;

/** With `?embed=element`, the host sends the pad and is told the height that the content needs. */
export async function greetHost() {
  if (query.get("embed") !== "element") return;
  document.documentElement.classList.toggle("fitted", !query.has("fixed"));
  pad = await new Promise((resolve) => {
    addEventListener("message", ({ source, data }) => source === parent && data?.irpad && resolve(data.pad));
    parent.postMessage({ irpad: "ready" }, "*");
  });
}

/** Tells the host the page's height, now and whenever it changes. */
export function reportHeight() {
  const report = () => parent.postMessage({ irpad: "height", height: document.body.offsetHeight }, "*");
  if (query.get("embed") !== "element") return;
  report();
  new ResizeObserver(report).observe(document.body);
}

/** See `Embedding` in web/app/src/settings.rs. */
export function embedding() {
  if (!isEmbedded) return undefined;
  const dark = { dark: true, light: false }[query.get("theme") ?? ""];
  return { panes: (query.get("panes") ?? "input output").split(/[\s,]+/), dark, readonly: query.has("readonly"), pad };
}
