// The queue of votes and marks for the service. They go in order, and each is sent until it is answered:
// a lost reply says nothing of whether it was stored, and sending one twice does no harm.

import { call } from "./api.js";
import { pause } from "./polling.js";
import { hideToast, showWarning } from "./toast.js";

const TIMEOUT_MS = 15_000;
const MAX_PAUSE_SECONDS = 10;
const RETRY_STATUSES = [0, 408, 429, 502, 503, 504];

let last = Promise.resolve();
let waiting = 0;

async function untilAnswered(method, path, options) {
  for (let failures = 0; ; failures++) {
    try {
      const reply = await call(method, path, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
      if (failures > 1) hideToast();
      return reply;
    } catch (error) {
      if (!RETRY_STATUSES.includes(error.status)) throw error;
    }
    if (failures > 0) showWarning("Tamiz does not answer. Your changes are kept in this tab, and are sent when it is back.");
    await pause(Math.min(0.25 * 2 ** failures, MAX_PAUSE_SECONDS));
  }
}

export function send(method, path, options) {
  waiting++;
  const reply = last.then(() => untilAnswered(method, path, options)).finally(() => waiting--);
  last = reply.catch(() => {});
  return reply;
}

/** Resolves when all that was sent so far is answered. */
export const settled = () => last;

addEventListener("beforeunload", (event) => waiting > 0 && event.preventDefault());
