// This page's edits to one canvas: unsent, refused and undoable. Nothing that the host sends can disturb them.

import { get, newKey, patiently, post, storageKey } from "../host/api.js";
import { isOpen } from "../tasks/status.js";
import { explain, toast } from "../ui/notices.js";
import { count } from "../ui/words.js";
import { KeptEdits } from "./kept.js";

const MAX_HISTORY = 200;
const MAX_JOINED_OPERATIONS = 500;
const MAX_OWN_COMMITS = 1000; // the host's limit for `after`
const OVERWRITTEN = {
  code: "overwritten",
  message: "Another program has saved the canvas without it, perhaps from an older copy.",
};

/**
 * An edit has `operations`, the `revision` that its author saw, this page's commits `after` that, and `changes`: for
 * each cell that it touches, how to show it meanwhile. It may have the `pages` to show meanwhile, the cells that it has
 * `created` and those that it `needs`, and the `order` for a trace that follows its operations. It stays in the
 * browser's storage until it is committed or given up. Fires "change", "commit" and "refusal".
 */
export class Edits extends EventTarget {
  unsent = [];
  refused = [];
  blocked = null; // an undo or a redo that the host has refused: `{ verb, step, problem }`
  serial = 0; // counts this page's commits
  #path;
  #kept;
  #commits = [];
  #history;
  #intact; // a revision that is known to hold every edit in the history
  #turn = Promise.resolve();

  constructor(path) {
    super();
    this.#path = path;
    this.#history = JSON.parse(sessionStorage.getItem(storageKey("history", path))) ?? { undo: [], redo: [] };
    // Tabs share the refused edits, and one decision settles it for all.
    this.#kept = new KeptEdits(path, (key) => {
      const settled = this.refused.find((edit) => edit.key === key);
      if (settled) this.#forget(settled);
    });
    for (const edit of this.#kept.all()) {
      if (edit.problem) this.refused.push(edit);
      else this.#enqueue(edit);
    }
  }

  get canUndo() {
    return this.unsent.length + this.#history.undo.length > 0;
  }

  get canRedo() {
    return this.#history.redo.length > 0;
  }

  /** The edits that a view can't be relied on to show, if it was asked for after commit number `serial`. */
  beyond(serial) {
    return [...this.#commitsSince(serial), ...this.unsent];
  }

  /** `wish` also has the `serial` of its author's view. One that `continues` the last unsent edit joins it. */
  add({ serial, ...wish }, key = newKey()) {
    const last = this.unsent.at(-1);
    const hasRoom = last && !last.tried && last.operations.length < MAX_JOINED_OPERATIONS;
    if (hasRoom && wish.continues && last.continues === wish.continues) {
      last.operations.push(...wish.operations);
      this.#kept.save(Object.assign(last, { changes: wish.changes }));
    } else {
      this.#history.redo = [];
      const after = [...(wish.after ?? []), ...this.#commitsSince(serial).map(({ id }) => id)];
      const time = performance.timeOrigin + performance.now();
      this.#enqueue({ ...wish, after, key, time, tried: false, problem: null });
    }
    this.blocked = null;
    this.#changed();
  }

  /** Gives up a refused edit, for `replacement` if there is one. */
  decide(refused, replacement) {
    if (replacement && this.#kept.has(refused)) this.add(replacement);
    this.#forget(refused);
  }

  undo() {
    const last = this.unsent.at(-1);
    return last && !last.tried ? this.#forget(last) : this.#reverse("undo", "redo");
  }

  redo() {
    return this.#reverse("redo", "undo");
  }

  /** With `skip`, the blocked step leaves the history, so that those before it can be reached. */
  unblock({ skip }) {
    const { verb, step } = this.blocked;
    if (skip) this.#history[verb] = this.#history[verb].filter((other) => other !== step);
    this.blocked = null;
    this.#changed();
  }

  /** Takes each revision that is shown. Edits that another program has overwritten come back as a refused one. */
  verify(revision) {
    return this.#inTurn(async () => {
      const steps = this.#history.undo.filter((step) => step.operations);
      if (revision === this.#intact || !steps.length) return;
      const asked = { path: this.#path, commits: steps.map((step) => step.commit) };
      // A canvas that can't be read just now, or has changed again, is verified with its next view.
      const answer = await post("canvas/overwritten", asked).catch(() => null);
      if (answer?.revision !== revision) return;
      this.#intact = revision;
      const lost = steps.filter((step) => answer.commits.includes(step.commit));
      if (!lost.length) return;
      this.#history.undo = this.#history.undo.filter((step) => !lost.includes(step));
      const title =
        lost.length > 1 ? `${count(lost.length, "edit")}, the last being ${lost.at(-1).title}` : lost[0].title;
      const operations = lost.flatMap((step) => step.operations);
      this.#refuse(
        { key: newKey(), time: Date.now(), title, operations, changes: {}, revision, after: [] },
        OVERWRITTEN,
      );
    });
  }

  /** A trace takes its place in the history when it lands, and leaves it if it does not. */
  followTraces(tasks) {
    for (const step of this.#history.undo) {
      const task = step.isComing && tasks.byId.get(step.commit);
      if (!task || isOpen(task) || task.delivery === "pending") continue;
      step.isComing = false;
      this.#history.undo = this.#history.undo.filter((other) => other !== step);
      if (task.delivery === "applied") {
        this.#history.undo.push(step);
        this.#committed(step.commit);
      } else if (task.status.problem) toast(explain(task.status.problem), { bad: true });
      this.#changed();
    }
  }

  /** Resolves once everything so far has been answered. */
  settled() {
    return this.#turn;
  }

  #inTurn(action) {
    const done = this.#turn.then(action);
    this.#turn = done.catch(() => {});
    return done;
  }

  #commitsSince(serial = this.serial) {
    return this.#commits.filter((commit) => commit.serial > serial);
  }

  #enqueue(edit) {
    this.unsent.push(edit);
    this.#kept.save(edit);
    this.#inTurn(() => this.unsent.includes(edit) && this.#send(edit));
  }

  async #send(edit) {
    this.#kept.save(Object.assign(edit, { tried: true }));
    try {
      if (edit.operations.length) await this.#commit(edit);
      if (edit.order) await this.#submit(edit);
      this.#forget(edit);
    } catch ({ code, message, remedy }) {
      if (code === "key_reused")
        this.#forget(edit); // another tab found it in storage, and sent it
      else this.#refuse(edit, { code, message, remedy });
    }
  }

  async #commit(edit) {
    const { key, title, operations, revision, changes, pages } = edit;
    const after = edit.after.slice(-MAX_OWN_COMMITS);
    const body = { path: this.#path, key, operations, revision, after, create: !revision };
    const answer = await patiently(() => post("canvas/edit", body));
    if (revision && revision === this.#intact && !answer.merged) this.#intact = answer.revision;
    if (answer.commit) {
      this.#history.undo.push({ commit: answer.commit, title, operations });
      this.#committed(answer.commit, { changes, pages, page: edit.page });
    }
    answer.notices?.forEach((notice) => toast(notice));
  }

  /** A task's id is also that of the commit which will place its result. */
  async #submit({ key, title, order }) {
    const task = await patiently(() => post("tasks", { ...order, key: `${key}-trace` }));
    this.#history.undo.push({ commit: task.id, title, isComing: true });
  }

  /** Undoing a trace that has not landed yet stops it. Resolves to whether that was so. */
  async #stop({ commit }) {
    const { execution, delivery } = await patiently(() => get(`tasks/${commit}`));
    if (delivery === "applied") return false;
    await post(`tasks/${commit}/${execution === "generated" ? "discard" : "cancel"}`);
    return true;
  }

  #refuse(edit, problem) {
    this.unsent = this.unsent.filter((other) => other !== edit);
    this.refused.push(Object.assign(edit, { problem }));
    this.#kept.save(edit);
    this.dispatchEvent(new CustomEvent("refusal", { detail: edit }));
    this.#changed();
  }

  #forget(edit) {
    this.unsent = this.unsent.filter((other) => other !== edit);
    this.refused = this.refused.filter((other) => other !== edit);
    this.#kept.remove(edit);
    this.#changed();
  }

  #reverse(verb, opposite) {
    return this.#inTurn(async () => {
      const step = this.#history[verb].at(-1);
      if (!step) return;
      try {
        const key = newKey();
        const isStopped = step.isComing && (await this.#stop(step));
        if (!isStopped) await patiently(() => post(`commits/${step.commit}/${verb}`, { key }));
        this.#history[verb] = this.#history[verb].filter((other) => other !== step);
        this.blocked = null;
        if (!isStopped) {
          this.#history[opposite].push({ ...step, isComing: false });
          this.#committed(step.commit);
        }
      } catch (problem) {
        this.blocked = { verb, step, problem };
      }
      this.#changed();
    });
  }

  /** The host is told of each commit that an edit's author had not seen yet, so that the two don't conflict. */
  #committed(id, shown = { changes: {} }) {
    this.#commits = [...this.#commits.slice(-MAX_HISTORY), { id, ...shown, serial: ++this.serial }];
    for (const edit of [...this.unsent.filter(({ tried }) => !tried), ...this.refused]) {
      edit.after = [...edit.after, id];
      this.#kept.save(edit);
    }
    this.dispatchEvent(new Event("commit"));
  }

  #changed() {
    this.#history.undo = this.#history.undo.slice(-MAX_HISTORY);
    this.dispatchEvent(new Event("change"));
    keepHistory(storageKey("history", this.#path), this.#history);
  }
}

/** If storage is full, a refresh keeps only the newer steps. */
function keepHistory(key, { undo, redo }) {
  try {
    sessionStorage.setItem(key, JSON.stringify({ undo, redo }));
  } catch {
    if (undo.length + redo.length) keepHistory(key, { undo: undo.slice(Math.ceil(undo.length / 2)), redo: [] });
  }
}
