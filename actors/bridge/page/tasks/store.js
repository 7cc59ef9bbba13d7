// The session's tasks: a list from the host, kept current by its events.

import { address, get, patiently } from "../host/api.js";
import { follow } from "../protocol/index.js";
import { dismissalKey, isOpen, statusOf } from "./status.js";

/** Fires "change", "connection", "task" with each changed task as its detail, and "removal" with an id. */
export class Tasks extends EventTarget {
  byId = new Map();
  isListed = false;
  queuePaused = false;
  connected = true; // until a connection fails
  arrangement = 0; // rises when a list of the tasks would need sorting or filtering again

  /** Resolves once the list is there, and goes on following. */
  async load() {
    const cursor = await this.#list();
    const onConnection = (isUp) => {
      if (isUp !== this.connected) {
        this.connected = isUp;
        for (const task of [...this.byId.values()]) if (isOpen(task)) this.#show({ ...task });
        if (isUp) this.#list(); // the log may have been repaired or cleaned in the meantime
      }
      this.dispatchEvent(new Event("connection"));
    };
    const onEvents = (events) => events.forEach((event) => this.#take(event.payload));
    follow(address("events"), { cursor, onEvents, onConnection }).catch((problem) => {
      if (problem.code !== "bad_cursor") throw problem;
      return this.load();
    });
  }

  /** Resolves to the cursor from which events go on. */
  async #list() {
    const unlisted = new Set([...this.byId.values()].filter((task) => !task.abandon).map((task) => task.id));
    const { cursor, tasks, queue_paused } = await patiently(() => get("tasks"));
    this.queuePaused = queue_paused;
    for (const task of tasks) {
      unlisted.delete(task.id);
      this.put(task);
    }
    for (const id of unlisted) this.remove(id);
    this.isListed = true;
    return cursor;
  }

  /** An answer and an event can cross, so only a later state of a task replaces the one that is here. */
  put(task) {
    if (this.byId.get(task.id)?.sequence >= task.sequence) return;
    if (this.byId.get(task.key)?.abandon) this.byId.delete(task.key); // its stand-in, from while it was uploading
    this.#show(task);
  }

  #show(task) {
    const known = this.byId.get(task.id);
    task.status = statusOf(task, this.connected);
    if (task.status.name !== known?.status.name || task.rank !== known.rank || task.total !== known.total)
      this.arrangement++;
    this.byId.set(task.id, task);
    this.dispatchEvent(new CustomEvent("task", { detail: task }));
    this.dispatchEvent(new Event("change"));
  }

  /** A failure or a loss that has been seen no longer asks for attention, in this browser. */
  dismiss(task) {
    localStorage.setItem(dismissalKey(task), "1");
    this.#show({ ...task });
  }

  remove(id) {
    this.byId.delete(id);
    this.arrangement++;
    this.dispatchEvent(new CustomEvent("removal", { detail: id }));
    this.dispatchEvent(new Event("change"));
  }

  /** Resolves to the task once it is no longer under way. */
  ending(id) {
    return new Promise((resolve) => {
      const watch = new AbortController();
      const look = () => {
        const task = this.byId.get(id);
        if (task && isOpen(task)) return;
        watch.abort();
        resolve(task);
      };
      this.addEventListener("change", look, watch);
      look();
    });
  }

  #take({ event, task, paused }) {
    if (task) return this.put(task);
    if (event === "forgotten") return this.#list();
    this.queuePaused = paused ?? this.queuePaused;
    this.dispatchEvent(new Event("change"));
  }
}
