// How a traced result will look with some output settings, from the host.

import { request } from "./api.js";
import { remote } from "./workers.js";

/** An unlisted task that is canceled when `signal` aborts. Resolves to `{ task, result }`. */
export async function runChore(order, options) {
  const { state, value, problem } = await remote.start({ ...order, listed: false, first: true }, options);
  options.signal.throwIfAborted();
  if (state !== "result") throw { ...problem, isPassing: state === "unknown" };
  return value;
}

/** Resolves to the proof's fields, its own `task`, and its `svg` as a blob if it has one. */
export async function prove(taskId, settings, signal) {
  const { task, result } = await runChore({ kind: "proof", after: taskId, settings }, { signal });
  const svg = result.file && (await request("GET", `tasks/${task}/file`, { read: "blob", signal }));
  return { ...result, task, svg };
}

export const changesArtwork = ({ recolor, trim, outline, frame }) => Boolean(recolor || trim || outline || frame);
