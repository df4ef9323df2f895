// Starts the page.

import start from "irpad:app";
import { greetHost, isEmbedded, reportHeight } from "./embedding.js";
import { warmUp } from "./engine-worker.js";
import { loadApp } from "./modules.js";
import { openStorage } from "./storage.js";

try {
  const app = loadApp();
  const engine = warmUp();
  await (isEmbedded ? greetHost() : openStorage());
  await start({ module_or_path: await app });
  reportHeight();
  await engine;
} catch (error) {
  document.querySelector(".loading")?.replaceChildren(`irpad could not start: ${error}`);
  throw error;
}

// By now the files are in the HTTP cache, so keeping them for offline use does not download them again.
if (!isEmbedded) await navigator.serviceWorker?.register("offline.js");
