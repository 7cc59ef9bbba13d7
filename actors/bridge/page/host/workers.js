// The page's two protocol 3 workers: one in the browser, and the host.

import { Dispatcher, overSocket, overWorker } from "../protocol/index.js";
import { address } from "./api.js";

export const local = new Dispatcher(overWorker(() => new Worker("worker.js", { type: "module" })));

// The host has its own deadline for a cancel, and needs longer than that to report it.
export const remote = new Dispatcher(overSocket(address("worker")), { cancelDeadlineMs: 10_000 });
