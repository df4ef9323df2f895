// <irpad-playground>: shows its <pre> until it is scrolled into view, then the page in a frame. The other side is
// www/page/embedding.js.

const PASSED_ON = ["panes", "theme", "readonly"];

/** Defines the element, unless another copy of this script has. */
export function defineElement() {
  if (!customElements.get("irpad-playground")) customElements.define("irpad-playground", playground());
}

/** The class is made late, because Node has no `HTMLElement`. */
const playground = () =>
  class extends HTMLElement {
    /** @type {(() => void) | undefined} */
    #stop;

    connectedCallback() {
      this.style.display ||= "block";
      const removed = new AbortController();
      const observer = new IntersectionObserver((entries) => {
        if (!entries.some((entry) => entry.isIntersecting)) return;
        observer.disconnect();
        load(this, removed.signal).catch((error) => this.append(`irpad could not load this example: ${error.message}`));
      });
      observer.observe(this);
      this.#stop = () => {
        observer.disconnect();
        removed.abort();
      };
    }

    disconnectedCallback() {
      this.#stop?.();
    }
  };

/**
 * @param {HTMLElement} element
 * @param {AbortSignal} signal
 */
async function load(element, signal) {
  const pad = await readPad(element);
  if (signal.aborted) return;
  const url = new URL("index.html?embed=element", import.meta.url);
  for (const name of PASSED_ON.filter((it) => element.hasAttribute(it))) {
    url.searchParams.set(name, element.getAttribute(name) ?? "");
  }
  const height = element.getAttribute("height")?.replace(/^\d+$/, "$&px");
  if (height) url.searchParams.set("fixed", "");

  const plain = element.querySelector("pre");
  const frame = Object.assign(document.createElement("iframe"), { title: "irpad playground", src: url.href });
  frame.allow = "clipboard-write";
  frame.style.cssText = "display:block;width:100%;height:0;border:0";
  /** @param {MessageEvent} event */
  const hear = ({ source, origin, data }) => {
    if (source !== frame.contentWindow || origin !== url.origin) return;
    if (data.irpad === "ready") frame.contentWindow?.postMessage({ irpad: "pad", pad }, origin);
    if (data.irpad !== "height") return;
    frame.style.height = height ?? `${data.height}px`;
    plain?.style.setProperty("display", "none");
  };
  addEventListener("message", hear, { signal });
  signal.addEventListener("abort", () => {
    frame.remove();
    plain?.style.removeProperty("display");
  });
  element.append(frame);
}

/** @param {HTMLElement} element */
async function readPad(element) {
  const src = element.getAttribute("src");
  const response = src === null ? undefined : await fetch(src);
  if (response?.ok === false) throw new Error(`${src} gave status ${response.status}`);
  const source = (await response?.text()) ?? dedent((element.querySelector("pre") ?? element).textContent ?? "");
  const passes = element.getAttribute("passes") ?? "";
  const [diff, check] = ["diff", "check"].map((name) => element.hasAttribute(name));
  // A list of names may have commas; flags are left as they are.
  const flags = /^[\w\s,-]*$/.test(passes) ? passes.replaceAll(",", " ").replace(/(?<=^|\s)\b/g, "--") : passes;
  return { source, flags, diff, check, entry: element.getAttribute("entry") ?? undefined };
}

/**
 * Removes the indentation that the text has only because of the HTML around it.
 * @param {string} text
 */
function dedent(text) {
  const lines = text
    .replace(/^\s*\n/, "")
    .trimEnd()
    .split("\n");
  const indents = lines.filter((line) => line.trim()).map((line) => line.search(/\S/));
  const least = indents.reduce((a, b) => Math.min(a, b), Infinity);
  return lines.map((line) => line.slice(least)).join("\n");
}
