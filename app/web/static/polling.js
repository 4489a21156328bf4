/** A poll may keep the service busy for at most this share of the time. */
const MAX_BUSY = 0.2;

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

/** Run `work` again and again while the tab is in view, until `signal` says that the page was left. */
export async function poll(seconds, signal, work) {
  for (let took = 0; !signal.aborted; ) {
    await pause(Math.max(seconds, Math.min(took / MAX_BUSY, 10 * seconds)));
    const start = performance.now();
    // A failed poll is not shown, since the next one replaces it.
    if (!signal.aborted && !document.hidden) await work().catch(console.warn);
    took = (performance.now() - start) / 1000;
  }
}
