// Timing, in Node and in the browser.

/**
 * Runs the contenders in turn, round after round, so that a busy machine slows all of them alike. Each is a function
 * that does the work once and returns the milliseconds that it took. Returns each one's best time.
 */
export async function race(contenders, rounds) {
  const best = {};
  for (let round = 0; round < rounds; round++) {
    for (const [name, run] of Object.entries(contenders)) best[name] = Math.min(best[name] ?? Infinity, await run());
  }
  return best;
}

/** Makes a contender of `work`. Quick work is repeated for `least` milliseconds, since a browser's clock is coarse. */
export const timed =
  (work, least = 0) =>
  async () => {
    const start = performance.now();
    let runs = 0;
    do {
      const pending = work();
      if (pending instanceof Promise) await pending;
      runs++;
    } while (performance.now() - start < least);
    return (performance.now() - start) / runs;
  };
