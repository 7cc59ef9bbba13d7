// The sending side. Every start leaves from here, and only with task credit and byte credit reserved.

import { ProtocolError, TERMINAL, decodeEvent, envelope, isCount, isTaskId, problemOf, sizeOf } from "./envelope.js";

const DEFAULTS = { maxQueued: 256, maxQueuedBytes: 256 * 2 ** 20, cancelDeadlineMs: 2000, helloDeadlineMs: 20_000 };

const ended = (state, code, message) => ({ state, problem: { code, message } });

export class Dispatcher {
  #connect;
  #limits;
  #link = null;
  #helloTimer;
  #credit = null; // granted by the link's hello
  #queued = new Set();
  #sent = new Map(); // by generation, which is unique across tasks and links
  #newest = new Map(); // by task id, until it ends
  #generation = 0;
  #queuedBytes = 0;
  #sentBytes = 0;
  #closed = false;
  #onPageHide = () => this.#lose(this.#link, { code: "page_unloaded", message: "The page was unloaded." }, false);

  /** `connect` comes from overWorker or overSocket. It is called whenever there is work and no worker. */
  constructor(connect, limits = {}) {
    this.#connect = connect;
    this.#limits = { ...DEFAULTS, ...limits };
  }

  get usage() {
    return { tasks: this.#sent.size, bytes: this.#sentBytes, queued: this.#queued.size, credit: this.#credit };
  }

  /** Resolves to an outcome, and never rejects. Starting a `taskId` again supersedes its earlier generation. */
  start(payload, { taskId, transfer = [], signal, timeoutMs, onAccepted, onProgress } = {}) {
    const generation = ++this.#generation;
    const task = { taskId: taskId ?? `#${generation}`, generation, sequence: 0, payload, transfer };
    Object.assign(task, { bytes: sizeOf([payload, ...transfer]), signal, timeoutMs, onAccepted, onProgress });
    return new Promise((resolve) => {
      if (this.#closed) return resolve(ended("rejected", "closed", "The dispatcher is closed."));
      if (!isTaskId(task.taskId)) return resolve(ended("rejected", "invalid", "A taskId is a short string."));
      if (signal?.aborted) return resolve({ state: "canceled", problem: problemOf(signal.reason, "canceled") });
      this.cancel(task.taskId, { code: "superseded", message: "A newer generation has taken its place." });
      task.resolve = resolve;
      task.onAbort = () => this.#cancel(task, problemOf(signal.reason, "canceled"));
      signal?.addEventListener("abort", task.onAbort);
      this.#newest.set(task.taskId, task);
      this.#queued.add(task);
      this.#queuedBytes += task.bytes;
      this.#fill();
      const { maxQueued, maxQueuedBytes } = this.#limits;
      if (this.#queued.has(task) && (this.#queued.size > maxQueued || this.#queuedBytes > maxQueuedBytes)) {
        this.#end(task, ended("rejected", "queue_full", "Too much work is waiting."));
      }
    });
  }

  cancel(taskId, problem = { code: "canceled", message: "It was canceled." }) {
    if (this.#newest.has(taskId)) this.#cancel(this.#newest.get(taskId), problem);
  }

  /** Refuses new work, cancels the rest, and resolves once the worker has gone. */
  async dispose() {
    this.#closed = true;
    const problem = { code: "closed", message: "The dispatcher is closed." };
    for (const task of [...this.#queued]) this.#end(task, { state: "rejected", problem });
    const endings = [...this.#sent.values()].map((task) => new Promise((resolve) => (task.onEnd = resolve)));
    for (const task of [...this.#sent.values()]) this.#cancel(task, problem);
    if (this.#credit) this.#post(envelope("dispose"));
    await Promise.all(endings);
    this.#lose(this.#link, problem, false);
  }

  #open() {
    const link = (this.#link = {});
    const lose = (problem) => this.#lose(link, problem);
    const silent = { code: "worker_silent", message: "The worker did not say hello." };
    this.#helloTimer = setTimeout(() => lose(silent), this.#limits.helloDeadlineMs);
    globalThis.addEventListener?.("pagehide", this.#onPageHide);
    try {
      Object.assign(
        link,
        this.#connect((data) => link === this.#link && this.#receive(data), lose),
      );
    } catch (error) {
      lose(problemOf(error, "worker_failed"));
    }
  }

  #fill() {
    if (!this.#link && this.#queued.size) this.#open();
    for (const task of this.#queued) {
      const credit = this.#credit;
      if (!credit) return;
      if (task.bytes > credit.bytes) {
        this.#end(task, ended("rejected", "too_large", `The worker takes at most ${credit.bytes} bytes.`));
      } else if (this.#sent.size < credit.tasks && this.#sentBytes + task.bytes <= credit.bytes) {
        this.#send(task);
      } else return; // nothing behind it may take the room that it waits for
    }
  }

  #send(task) {
    this.#queued.delete(task);
    this.#queuedBytes -= task.bytes;
    this.#sent.set(task.generation, task);
    this.#sentBytes += task.bytes;
    if (task.timeoutMs) this.#setDeadline(task, task.timeoutMs, "timeout", "A task ran out of time.");
    const error = this.#post(envelope("start", task, task.payload), task.transfer);
    task.payload = task.transfer = null; // the buffers are detached now
    if (error) this.#end(task, { state: "unknown", problem: problemOf(error, "send_failed") });
  }

  /** Returns what the transport threw. A cancel that could not be sent still has its deadline. */
  #post(command, transfer = []) {
    try {
      this.#link.post(command, transfer);
    } catch (error) {
      return error;
    }
  }

  #cancel(task, problem) {
    if (this.#queued.has(task)) {
      this.#end(task, { state: "canceled", problem });
      queueMicrotask(() => this.#fill());
    } else if (!task.canceled) {
      task.canceled = problem;
      this.#setDeadline(task, this.#limits.cancelDeadlineMs, "terminated", "The worker missed a cancel's deadline.");
      this.#post(envelope("cancel", { ...task, sequence: 1 }, { reason: problem.message }));
    }
  }

  #setDeadline(task, delayMs, code, message) {
    clearTimeout(task.timer);
    task.timer = setTimeout(() => this.#lose(this.#link, { code, message }), delayMs);
  }

  #receive(data) {
    let event;
    try {
      event = decodeEvent(data);
      if (event.kind === "refused") throw event.payload;
      if (event.kind === "hello") this.#welcome(event.payload);
    } catch (error) {
      return this.#lose(this.#link, problemOf(error, "invalid"));
    }
    const task = this.#sent.get(event.generation);
    if (task?.taskId === event.taskId && event.sequence > task.sequence) {
      task.sequence = event.sequence;
      if (TERMINAL.includes(event.kind)) this.#end(task, outcomeOf(task, event));
      else if (!task.canceled) ({ accepted: task.onAccepted, progress: task.onProgress })[event.kind]?.(event.payload);
    }
    this.#fill();
  }

  #welcome(credit) {
    if (this.#credit || !isCount(credit?.tasks) || !isCount(credit.bytes) || !credit.tasks) {
      throw new ProtocolError("invalid", "A worker grants task credit and byte credit, once.");
    }
    clearTimeout(this.#helloTimer);
    this.#credit = { tasks: credit.tasks, bytes: credit.bytes };
  }

  /** The one place where credit comes back. */
  #end(task, outcome) {
    if (this.#sent.delete(task.generation)) this.#sentBytes -= task.bytes;
    if (this.#queued.delete(task)) this.#queuedBytes -= task.bytes;
    if (this.#newest.get(task.taskId) === task) this.#newest.delete(task.taskId);
    clearTimeout(task.timer);
    task.signal?.removeEventListener("abort", task.onAbort);
    task.resolve(outcome);
    task.onEnd?.();
  }

  /** Whatever was sent may or may not have run. A worker that never said hello is not tried again for the queue. */
  #lose(link, problem, rebuild = this.#credit !== null) {
    if (!link || link !== this.#link) return;
    this.#link = this.#credit = null;
    clearTimeout(this.#helloTimer);
    globalThis.removeEventListener?.("pagehide", this.#onPageHide);
    link.close?.();
    for (const task of [...this.#sent.values()]) this.#end(task, { state: "unknown", problem });
    if (rebuild) return this.#fill();
    for (const task of [...this.#queued]) this.#end(task, { state: "rejected", problem });
  }
}

/** A result that crosses a cancel is not handed over: its caller has moved on. */
function outcomeOf(task, { kind, payload }) {
  if (task.canceled) return { state: "canceled", problem: task.canceled };
  if (kind === "result") return { state: "result", value: payload.value };
  const state = payload.ran === false ? "rejected" : payload.outcome === "unknown" ? "unknown" : kind;
  return { state, problem: { ...payload.problem, ...problemOf(payload.problem ?? `It ended as ${kind}.`, kind) } };
}
