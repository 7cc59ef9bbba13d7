// Edits in the browser's storage, from when they are made until they are committed or given up.

import { storageKey } from "../host/api.js";

const unstored = new Set(); // the names of those that did not fit
addEventListener("beforeunload", (event) => unstored.size && event.preventDefault());

const nameOf = (path, key) => storageKey("edit", path, key);

function namesUnder(...parts) {
  const prefix = `${storageKey("edit", ...parts).slice(0, -1)},`;
  return Object.keys(localStorage).filter((name) => name.startsWith(prefix));
}

export const canvasesWithKeptEdits = () => new Set(namesUnder().map((name) => JSON.parse(name).at(-2)));

/** Those of one canvas. All of a session's tabs share them. */
export class KeptEdits {
  #path;

  /** `onSettled(key)` is called when another tab has removed one. */
  constructor(path, onSettled) {
    this.#path = path;
    const prefix = nameOf(path, "").slice(0, -2);
    addEventListener("storage", ({ key: name, newValue }) => {
      if (newValue === null && name?.startsWith(prefix)) onSettled(JSON.parse(name).at(-1));
    });
  }

  /** The oldest first. */
  all() {
    const edits = namesUnder(this.#path).map((name) => ({ after: [], ...JSON.parse(localStorage[name]) }));
    return edits.sort((one, other) => one.time - other.time);
  }

  has({ key }) {
    const name = nameOf(this.#path, key);
    return unstored.has(name) || localStorage.getItem(name) !== null;
  }

  /** An edit that does not fit is sent all the same, and until then leaving the page asks first. */
  save(edit) {
    const name = nameOf(this.#path, edit.key);
    try {
      localStorage.setItem(name, JSON.stringify(edit));
      unstored.delete(name);
    } catch {
      unstored.add(name);
    }
  }

  remove({ key }) {
    const name = nameOf(this.#path, key);
    unstored.delete(name);
    localStorage.removeItem(name);
  }
}
