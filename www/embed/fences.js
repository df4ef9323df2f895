// Turns the code blocks that Markdown tools write for ```mlir into playgrounds.

/** As mdBook, MkDocs, Docusaurus, Jekyll, Hugo and Sphinx write them. */
const BLOCKS = "pre:has(> code.language-mlir), pre.language-mlir, .language-mlir pre, .highlight-mlir pre";

/**
 * @param {ParentNode} [root]
 * @param {Record<string, string>} [attributes] Given to each `<irpad-playground>`.
 */
export function upgradeFences(root = document, attributes = {}) {
  for (const block of root.querySelectorAll(BLOCKS)) {
    if (block.closest("irpad-playground")) continue;
    const element = document.createElement("irpad-playground");
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    block.replaceWith(element);
    element.append(block);
  }
}
