// Files that are still on their way, with their orders. They are kept in the browser, so a closed tab goes on when it
// returns.

import { newKey, patiently, post, storageKey } from "./api.js";
import { Upload } from "./upload.js";

const opening = Object.assign(indexedDB.open(storageKey("outbox")), {
  onupgradeneeded: () => opening.result.createObjectStore("orders", { keyPath: "order.key" }),
});
const database = new Promise((resolve, reject) => {
  opening.onsuccess = () => resolve(opening.result);
  opening.onerror = () => reject(opening.error);
});

async function transact(action) {
  const transaction = (await database).transaction("orders", "readwrite");
  const asked = action(transaction.objectStore("orders"));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(asked.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

const noteId = (key, { id }) => id && localStorage.setItem(storageKey("upload", key), id);

async function forget(key) {
  await transact((orders) => orders.delete(key)).catch(() => {});
  localStorage.removeItem(storageKey("upload", key));
}

/** One tab at a time, where the browser has locks. Without them, the order's key still makes it one task. */
const alone = (key, action) => (navigator.locks ? navigator.locks.request(key, action) : action());

const UNORDERED = "unordered"; // the kind that stands in for the order of a file in the studio

export class Outbox {
  #tasks;
  #place;
  #reopen;
  #unsaved = new Set();
  #unordered = new Map(); // for each such file, what ends its keeping

  /**
   * An order of the kind "drawing" becomes no task: `place(order, upload)` takes it over. `reopen(upload)` takes a file
   * that had no order yet when its tab was closed.
   */
  constructor(tasks, place, reopen) {
    this.#tasks = tasks;
    this.#place = place;
    this.#reopen = reopen;
    addEventListener("beforeunload", (event) => this.#unsaved.size && event.preventDefault());
  }

  /** Resolves to the task, or to nothing if it was not accepted. */
  send(upload, wish) {
    const order = { key: newKey(), ...wish };
    this.#unordered.get(upload.file)?.();
    this.#unsaved.add(order.key);
    this.#show(upload, order);
    return alone(order.key, () => {
      // A file that does not fit the browser's storage stays unsaved, so leaving the page asks first.
      transact((orders) => orders.put({ order, file: upload.file })).then(
        () => this.#unsaved.delete(order.key),
        () => {},
      );
      return this.#deliver(upload, order);
    });
  }

  /** Keeps a file that has no order yet, until it has one, is whole on the host, or is released. */
  keep(upload) {
    const order = { key: newKey(), kind: UNORDERED };
    return alone(order.key, () => {
      transact((orders) => orders.put({ order, file: upload.file })).catch(() => {}); // it can be picked again
      return this.#watch(upload, order.key);
    });
  }

  async resume() {
    for (const key of await transact((orders) => orders.getAllKeys())) {
      alone(key, async () => {
        const kept = await transact((orders) => orders.get(key));
        if (!kept) return;
        const upload = new Upload(kept.file, localStorage.getItem(storageKey("upload", key)));
        if (kept.order.kind !== UNORDERED) return this.#deliver(upload, kept.order);
        this.#reopen(upload);
        return this.#watch(upload, key);
      });
    }
  }

  async #watch(upload, key) {
    const watching = new AbortController();
    upload.addEventListener("progress", () => noteId(key, upload), { signal: watching.signal });
    const ordered = new Promise((resolve) => this.#unordered.set(upload.file, resolve));
    await Promise.race([ordered, upload.done]).catch(() => {});
    watching.abort();
    this.#unordered.delete(upload.file);
    await forget(key);
  }

  /** Until it is a task, an order has a stand-in among the tasks. */
  #show(upload, { key, kind = "trace", into }, changes = {}) {
    this.#tasks.put({
      id: key,
      kind,
      label: upload.file.name,
      execution: "uploading",
      delivery: "none",
      done: upload.offset,
      total: upload.file.size,
      rank: -Infinity,
      submitted_at: Date.now() / 1000,
      placement: into,
      position: into?.position,
      width: into?.width,
      abandon: () => upload.release(),
      ...changes,
    });
  }

  async #deliver(upload, order) {
    const { key } = order;
    const remove = () => this.#tasks.remove(key);
    const note = () => {
      noteId(key, upload);
      this.#show(upload, order);
    };
    const { signal } = upload;
    upload.addEventListener("progress", note, { signal });
    note();
    let isHandedOver = false;
    try {
      const id = await upload.done;
      if (order.kind === "drawing") {
        this.#place(order, upload);
        isHandedOver = true; // the upload is left to expire, because the edit that names it may have to wait
        return remove();
      }
      const task = await patiently(() => post("tasks", { ...order, upload: id }), signal);
      remove();
      this.#tasks.put(task);
      return task;
    } catch (error) {
      if (error.name === "AbortError") remove();
      else this.#show(upload, order, { execution: "refused", error, abandon: remove });
    } finally {
      await forget(key);
      this.#unsaved.delete(key);
      if (!isHandedOver) upload.release();
    }
  }
}
