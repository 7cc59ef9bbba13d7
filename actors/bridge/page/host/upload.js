// One file on its way to the host, a piece at a time, from wherever the host says that it has got to.

import { get, patiently, post, request } from "./api.js";
import { local } from "./workers.js";

const PIECE_BYTES = 8 * 2 ** 20;
const MAX_MISHAPS = 5;
const MISHAPS = ["wrong_offset", "bad_digest", "no_such_upload"];

// Two at a time, which leaves the browser connections for everything else.
const lanes = [Promise.resolve(), Promise.resolve()];

/** Fires "progress". It goes on for as long as an `Upload` holds it. */
class Transfer extends EventTarget {
  offset = 0;
  holds = 0;
  #controller = new AbortController();
  signal = this.#controller.signal;

  constructor(file, id) {
    super();
    Object.assign(this, { file, id });
    const lane = file.size > PIECE_BYTES ? 1 : 0; // so that a picture never waits for a film
    this.sending = lanes[lane].then(() => this.#send());
    lanes[lane] = this.sending.catch(() => {});
  }

  /** Stops, and frees what the host holds. A task keeps its own hold on its input. */
  async end() {
    this.#controller.abort();
    await this.sending.catch(() => {});
    if (this.id) await request("DELETE", `uploads/${this.id}`).catch(() => {}); // else it expires
  }

  async #send() {
    for (let mishaps = 1; ; mishaps++) {
      try {
        return await patiently(() => this.#sendRest(), this.signal);
      } catch (problem) {
        if (!MISHAPS.includes(problem.code) || mishaps === MAX_MISHAPS) throw problem;
        if (problem.code === "no_such_upload") this.id = null;
      }
    }
  }

  async #sendRest() {
    const { file, signal } = this;
    let state = await (this.id ? get(`uploads/${this.id}`) : post("uploads", { name: file.name, size: file.size }));
    for (;;) {
      Object.assign(this, { id: state.id, offset: state.offset });
      this.dispatchEvent(new Event("progress"));
      if (state.digest) return this.id;
      const body = file.slice(this.offset, this.offset + PIECE_BYTES);
      const buffer = await body.arrayBuffer().catch(() => Promise.reject(unreadable(file)));
      // Outside a secure context a browser has no SHA-256, and the piece goes without one.
      const hashed = await local.start({ job: "hash", buffer }, { transfer: [buffer], signal });
      const headers = { "Upload-Offset": this.offset };
      if (hashed.state === "result") headers["Content-Digest"] = `sha-256=:${hashed.value}:`;
      state = await request("PATCH", `uploads/${this.id}`, { body, headers, signal });
    }
  }
}

/** Fires "progress". `done` resolves to the upload's id. */
export class Upload extends EventTarget {
  #transfer;
  #controller = new AbortController();
  signal = this.#controller.signal; // aborts when the upload is released

  constructor(file, id = null, transfer = new Transfer(file, id)) {
    super();
    const { signal } = this;
    this.file = file;
    this.#transfer = transfer;
    transfer.holds++;
    transfer.addEventListener("progress", () => this.dispatchEvent(new Event("progress")), { signal });
    // One that is released ends at once, also while it waits for its turn.
    const released = new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    this.done = Promise.race([transfer.sending, released]);
    this.done.catch(() => {}); // nobody need be waiting for it
  }

  get id() {
    return this.#transfer.id;
  }

  get offset() {
    return this.#transfer.offset;
  }

  get fraction() {
    return this.offset / (this.file.size || 1);
  }

  /** The same bytes for another owner. They are sent once, and stay on the host until each owner has released them. */
  held() {
    return new Upload(this.file, this.id, this.#transfer);
  }

  async release() {
    if (this.signal.aborted) return;
    this.#controller.abort();
    if (!--this.#transfer.holds) await this.#transfer.end();
  }
}

const unreadable = (file) => ({
  code: "unreadable",
  message: `${file.name} can't be read: it is a folder, or it has been moved or changed.`,
  remedy: "Add the file again.",
});
