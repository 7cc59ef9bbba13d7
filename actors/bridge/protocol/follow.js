// A session's events, each exactly once and in order, across any number of lost connections.

import { decodeEvent, problemOf } from "./envelope.js";
import { overSocket } from "./transports.js";

const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 2000;

/**
 * Calls `onEvents(events)` with what follows `cursor`, and `onConnection(isUp)` as that changes. Rejects if the bridge
 * refuses the cursor or speaks another protocol. Resolves to the last cursor once `signal` aborts.
 */
export function follow(url, { cursor, token, signal, onEvents, onConnection }) {
  return new Promise((resolve, reject) => {
    let link, timer;
    let retryMs = FIRST_RETRY_MS;

    function stop(settle, value) {
      clearTimeout(timer);
      link?.close();
      signal?.removeEventListener("abort", abort);
      settle(value);
    }
    const abort = () => stop(resolve, cursor);

    function receive(message) {
      let events;
      try {
        events = (Array.isArray(message) ? message : [message]).map(decodeEvent);
        if (events[0]?.kind === "refused") throw events[0].payload;
      } catch (error) {
        return stop(reject, problemOf(error, "invalid"));
      }
      if (events[0]?.kind === "hello") {
        cursor ??= events[0].sequence;
        retryMs = FIRST_RETRY_MS;
        onConnection?.(true);
      } else if ((events = events.filter((event) => event.sequence > cursor)).length) {
        cursor = events.at(-1).sequence;
        onEvents(events);
      }
    }

    function connect() {
      const address = new URL(url, globalThis.location?.href);
      if (cursor !== undefined) address.searchParams.set("cursor", cursor);
      link = overSocket(address, { token })(receive, () => {
        timer = setTimeout(connect, retryMs);
        retryMs = Math.min(2 * retryMs, LAST_RETRY_MS);
        onConnection?.(false);
      });
    }

    if (signal?.aborted) return abort();
    signal?.addEventListener("abort", abort);
    connect();
  });
}
