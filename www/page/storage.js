// Keeps the user's work in IndexedDB, which unlike localStorage takes large texts and bytes and does not block.

import { createStore, entries, set } from "idb-keyval";

const database = createStore("irpad", "page");

/** @type {Map<IDBValidKey, unknown>} */
let earlier = new Map();

/** Reads what an earlier visit left. A browser that forbids storage has nothing; the first write reports that. */
export async function openStorage() {
  try {
    earlier = new Map(await entries(database));
  } catch {
    earlier = new Map();
  }
}

/** @param {string} key */
export const stored = (key) => earlier.get(key);

/**
 * @param {string} key
 * @param {unknown} value
 */
export const store = async (key, value) => set(key, value, database);

export const stashed = () => history.state;

/** @param {unknown} value */
export function stash(value) {
  try {
    history.replaceState(value, "", location.pathname + location.search);
  } catch (error) {
    // Browsers limit how often this is done. The next edit tries again.
    if (!(error instanceof DOMException)) throw error;
  }
}
