// The Worker's side: grants credit, runs one task at a time, and answers every start exactly once.

import { decodeCommand, envelope, problemOf, sizeOf } from "./envelope.js";

const MAX_REMEMBERED = 4096;

/**
 * `handle(payload, work)` returns a task's value. `work` has `signal`, `progress(payload)`, `transfer(...buffers)` for
 * buffers in the value, and `await check()`, which lets a cancel in and throws if one has come.
 */
export function serve(handle, { tasks = 4, bytes = 64 * 2 ** 20, maxWaitMs = 60_000, scope = globalThis } = {}) {
  const held = new Map(); // waiting or running, in order
  const newest = new Map(); // the highest generation of each recent task
  let running = false;
  let leaving = false;

  const keyOf = ({ taskId, generation }) => `${generation} ${taskId}`;
  const emit = (task, kind, payload, transfer = []) =>
    scope.postMessage(envelope(kind, { ...task, sequence: ++task.sequence }, payload), transfer);

  function end(task, kind, payload, transfer) {
    emit(task, kind, payload, transfer);
    held.delete(keyOf(task));
  }

  const reject = (task, message) => end(task, "failed", { ran: false, problem: { code: "queue_full", message } });

  function start({ taskId, generation, payload }) {
    if (generation <= newest.get(taskId)) return;
    newest.delete(taskId);
    newest.set(taskId, generation);
    if (newest.size > MAX_REMEMBERED) newest.delete(newest.keys().next().value);
    const task = { taskId, generation, sequence: 0, payload, bytes: sizeOf(payload), since: performance.now() };
    const heldBytes = [...held.values()].reduce((sum, other) => sum + other.bytes, task.bytes);
    if (leaving || held.size >= tasks || heldBytes > bytes) return reject(task, "The worker has no room for it.");
    held.set(keyOf(task), task);
    emit(task, "accepted");
    drain();
  }

  function cancel(task) {
    if (task?.controller) task.controller.abort();
    else if (task) end(task, "canceled", { ran: false });
  }

  async function drain() {
    if (running) return;
    running = true;
    for (const task of held.values()) {
      if (performance.now() - task.since > maxWaitMs) reject(task, "It waited too long behind other work.");
      else await run(task);
    }
    running = false;
    if (leaving) scope.close();
  }

  async function run(task) {
    const { signal } = (task.controller = new AbortController());
    const transfer = [];
    const work = {
      signal,
      progress: (payload) => emit(task, "progress", payload),
      transfer: (...buffers) => transfer.push(...buffers),
      check: () => new Promise((resolve) => setTimeout(resolve)).then(() => signal.throwIfAborted()),
    };
    try {
      end(task, "result", { value: await handle(task.payload, work) }, transfer);
    } catch (error) {
      if (signal.aborted) end(task, "canceled", {});
      else end(task, "failed", { problem: problemOf(error, "failed") });
    }
  }

  const refuse = (error) => scope.postMessage(envelope("refused", {}, problemOf(error, "invalid")));
  scope.addEventListener("messageerror", () => refuse("A message could not be read."));
  scope.addEventListener("message", ({ data }) => {
    let command;
    try {
      command = decodeCommand(data);
    } catch (error) {
      return refuse(error);
    }
    if (command.kind === "start") start(command);
    else if (command.kind === "cancel") cancel(held.get(keyOf(command)));
    else {
      leaving = true;
      [...held.values()].forEach(cancel);
      drain();
    }
  });
  scope.postMessage(envelope("hello", {}, { tasks, bytes }));
}
