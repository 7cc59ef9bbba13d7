// Keeps a view of one page current, whoever changes the file. A hidden tab rests, and catches up when it is shown.

import { address, get, patiently } from "../host/api.js";
import { overSocket } from "../protocol/index.js";
import { theme } from "../ui/theme.js";

const RECONNECT_MS = 500;

export class Watch {
  #options;
  #link = null;
  #timer;
  #stamp = null; // of the file, when it was last drawn
  #told = null; // and when the host last looked
  #loading = null;
  #isStale = false;
  #closed = new AbortController();

  /** `prepare()` is called before each request, and returns the page to ask for and what takes the answer. */
  constructor(path, prepare) {
    this.#options = { path, prepare };
    document.addEventListener("visibilitychange", () => this.#connect(), this.#closed);
    this.#connect();
  }

  close() {
    this.#closed.abort();
    this.#connect();
  }

  /** Resolves once a view asked for after this call has been taken. */
  refresh() {
    this.#isStale = true;
    return (this.#loading ??= this.#load().finally(() => (this.#loading = null)));
  }

  #connect() {
    clearTimeout(this.#timer);
    this.#link?.close();
    if (document.hidden || this.#closed.signal.aborted) return;
    const receive = (event) => {
      this.#told = event?.payload?.stamp ?? null;
      if (this.#told !== this.#stamp && !this.#loading) this.refresh();
    };
    const lose = () => (this.#timer = setTimeout(() => this.#connect(), RECONNECT_MS));
    this.#link = overSocket(address("canvas/changes", { path: this.#options.path }))(receive, lose);
  }

  async #load() {
    const { path, prepare } = this.#options;
    const { signal } = this.#closed;
    while (this.#isStale && !signal.aborted) {
      this.#isStale = false;
      const [toldBefore, { page, take }] = [this.#told, prepare()];
      const answer = await patiently(() => get("canvas/view", { path, page, theme: theme() }), signal).catch(
        (problem) => ({ problem }),
      );
      if (signal.aborted) return;
      this.#stamp = answer.stamp ?? null;
      this.#isStale ||= this.#told !== toldBefore && this.#told !== this.#stamp;
      take(answer);
    }
  }
}
