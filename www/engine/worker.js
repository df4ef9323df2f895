// The Web Worker. Each message has the compiled module. If it has a request too, it gets back any number of
// `{progress}`, then `{report}` or `{failure}`.

import { instantiate } from "./instantiate.js";

/** @type {Promise<import("irpad:engine").Session> | undefined} */
let session;

addEventListener("message", async ({ data: { module, request } }) => {
  try {
    session ??= instantiate(module).then(({ Session }) => new Session());
    if (request === undefined) return;
    postMessage({ report: (await session).handle(request, (progress) => postMessage({ progress })) });
  } catch (error) {
    postMessage({ failure: error instanceof Error ? error.message : String(error) });
  }
});
