// This page's edits to one canvas: unsent, refused and undoable. Nothing that the host sends can disturb them.

import { newKey, patiently, post, storageKey } from "../host/api.js";
import { toast } from "../ui/notices.js";

const MAX_HISTORY = 200;

/**
 * An edit has `operations`, the `revision` that its author saw, and `changes`: for each cell that it touches, how to
 * show it meanwhile. It stays in the browser's storage until it is committed or given up. Fires "change" and "commit".
 */
export class Edits extends EventTarget {
  unsent = [];
  refused = [];
  serial = 0; // counts this page's commits
  #path;
  #commits = [];
  #history;
  #turn = Promise.resolve();

  constructor(path) {
    super();
    this.#path = path;
    this.#history = JSON.parse(sessionStorage.getItem(storageKey("history", path))) ?? { undo: [], redo: [] };
    const prefix = this.#keyOf("").slice(0, -2);
    const kept = Object.keys(localStorage)
      .filter((name) => name.startsWith(prefix))
      .map((name) => JSON.parse(localStorage[name]));
    for (const edit of kept.sort((one, other) => one.time - other.time)) {
      if (edit.problem) this.refused.push(edit);
      else this.#enqueue({ ...edit, serial: 0 });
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
    return [...this.#commits.filter((commit) => commit.serial > serial), ...this.unsent];
  }

  /** `wish` also has the `serial` of its author's view. One that `continues` the last unsent edit replaces it. */
  add(wish) {
    const last = this.unsent.at(-1);
    if (wish.continues && last?.continues === wish.continues && !last.tried) {
      this.#save(Object.assign(last, { operations: wish.operations, changes: wish.changes }));
    } else {
      this.#history.redo = [];
      this.#enqueue({
        ...wish,
        key: newKey(),
        time: performance.timeOrigin + performance.now(),
        tried: false,
        problem: null,
      });
    }
    this.#changed();
  }

  giveUp(edit) {
    this.unsent = this.unsent.filter((other) => other !== edit);
    this.refused = this.refused.filter((other) => other !== edit);
    localStorage.removeItem(this.#keyOf(edit.key));
    this.#changed();
  }

  undo() {
    const last = this.unsent.at(-1);
    return last && !last.tried ? this.giveUp(last) : this.#reverse("undo", "redo");
  }

  redo() {
    return this.#reverse("redo", "undo");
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

  #enqueue(edit) {
    this.unsent.push(edit);
    this.#save(this.#rebased(edit));
    this.#inTurn(() => this.unsent.includes(edit) && this.#send(edit));
  }

  async #send(edit) {
    const { key, operations, revision, changes } = edit;
    this.#save(Object.assign(edit, { tried: true }));
    try {
      const body = { path: this.#path, key, operations, revision, create: !revision };
      const answer = await patiently(() => post("canvas/edit", body));
      if (answer.commit) this.#history.undo.push({ commit: answer.commit, cells: Object.keys(changes) });
      this.#committed({ changes, base: answer.merged ? null : revision, revision: answer.revision });
      answer.notices?.forEach((notice) => toast(notice));
      this.giveUp(edit);
    } catch ({ code, message, remedy }) {
      this.giveUp(edit);
      if (code === "key_reused") return; // another tab found it in storage, and sent it
      this.refused.push(Object.assign(edit, { problem: { code, message, remedy } }));
      this.#save(edit);
      this.#changed();
    }
  }

  #reverse(from, to) {
    return this.#inTurn(async () => {
      const step = this.#history[from].at(-1);
      if (!step) return;
      try {
        const key = newKey();
        const { revision } = await patiently(() => post(`commits/${step.commit}/${from}`, { key }));
        this.#history[to].push(step);
        this.#committed({ changes: Object.fromEntries(step.cells.map((id) => [id, {}])), base: null, revision });
      } finally {
        // One that is refused leaves the history too, or nothing before it could be undone.
        this.#history[from] = this.#history[from].filter((other) => other !== step);
        this.#changed();
      }
    });
  }

  #committed(commit) {
    this.#commits = [...this.#commits.slice(-MAX_HISTORY), { ...commit, serial: ++this.serial }];
    for (const edit of this.unsent) if (!edit.tried) this.#save(this.#rebased(edit));
    this.dispatchEvent(new Event("commit"));
  }

  /**
   * An edit must not conflict with its author's earlier ones. It moves up to such a commit's revision if that can hide
   * nobody else's change: either there was none, or the commit has just checked every cell that the edit touches.
   */
  #rebased(edit) {
    if (edit.tried || !edit.revision) return edit;
    const cells = Object.keys(edit.changes);
    for (const commit of this.#commits.filter(({ serial }) => serial > edit.serial)) {
      const checked = cells.length && cells.every((id) => Object.hasOwn(commit.changes, id));
      if (checked || commit.base === edit.revision) edit.revision = commit.revision;
    }
    return Object.assign(edit, { serial: this.serial });
  }

  #keyOf(key) {
    return storageKey("edit", this.#path, key);
  }

  #save(edit) {
    localStorage.setItem(this.#keyOf(edit.key), JSON.stringify(edit));
  }

  #changed() {
    this.#history.undo = this.#history.undo.slice(-MAX_HISTORY);
    sessionStorage.setItem(storageKey("history", this.#path), JSON.stringify(this.#history));
    this.dispatchEvent(new Event("change"));
  }
}
