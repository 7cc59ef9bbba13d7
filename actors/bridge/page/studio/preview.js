// The live preview: one real trace of one frame. A newer one supersedes the older, and a hidden tab asks for none.

import { address, newKey, request } from "../host/api.js";
import { settingsIn } from "../host/declared.js";
import { remote } from "../host/workers.js";
import { imageOf, loadImage } from "../ui/compare.js";
import { explain } from "../ui/notices.js";
import { count, size } from "../ui/words.js";

const SPACING_MS = 80; // between traces, while a slider is being dragged
const RETRY_MS = 1000;
const TASK_ID = "preview";

export class Preview {
  #compare;
  #status;
  #supersede = `preview-${newKey()}`;
  #wanted = null;
  #shown = "";
  #pixels = ""; // which pixels the "before" side shows
  #running = null;
  #timer;
  #startedAt = -Infinity;

  constructor(compare, status) {
    this.#compare = compare;
    this.#status = status;
    document.addEventListener("visibilitychange", () => this.#schedule());
  }

  /** Null stops previewing. */
  want(source, settings) {
    const ofOneFrame = { ...settings };
    for (const { name } of settingsIn("Clip")) delete ofOneFrame[name];
    const order = source?.input && { ...source.input, settings: { ...ofOneFrame, start: source.time, count: 1 } };
    const key = order ? JSON.stringify(order) : "";
    if (key === (this.#wanted?.key ?? "")) return;
    this.#wanted = order ? { key, order, source } : null;
    this.#schedule();
  }

  forget() {
    this.#shown = this.#pixels = "";
    this.want(null);
  }

  #schedule(delayMs = this.#startedAt + SPACING_MS - performance.now()) {
    clearTimeout(this.#timer);
    this.#running?.abort();
    const isDue = this.#wanted && !document.hidden && this.#wanted.key !== this.#shown;
    this.#compare.element.ariaBusy = Boolean(isDue);
    if (!isDue) return;
    if (delayMs > 0) this.#timer = setTimeout(() => this.#run(this.#wanted), delayMs);
    else this.#run(this.#wanted);
  }

  async #run(wanted) {
    const { signal } = (this.#running = new AbortController());
    this.#startedAt = performance.now();
    this.#shown = "";
    const order = { ...wanted.order, listed: false, first: true, supersede: this.#supersede };
    const { state, value, problem } = await remote.start(order, { taskId: TASK_ID, signal });
    try {
      if (state !== "result") throw problem;
      await this.#show(wanted, value, signal);
    } catch (error) {
      if (signal.aborted) return;
      this.#say(explain(error), true);
      // A preview is safe to repeat, so one of unknown outcome is simply asked for again.
      if (state === "unknown" || ["disconnected", "unreachable"].includes(error.code)) return this.#schedule(RETRY_MS);
    }
    if (!signal.aborted) this.#compare.element.ariaBusy = false;
  }

  async #show({ key, order, source }, { task, result }, signal) {
    const blob = await request("GET", `tasks/${task}/frames/0.svg`, { read: "blob", signal });
    const [image, text] = await Promise.all([imageOf(blob), blob.text()]);
    signal.throwIfAborted();
    this.#compare.resize(result.width, result.height);
    this.#compare.show("after", image);
    this.#shown = key;
    source.traced = { ...result, crop: order.settings.crop };
    const took = `${Math.round(performance.now() - this.#startedAt)} ms`;
    this.#say(
      [`${result.width} × ${result.height}`, count(text.split("<path").length - 1, "path"), size(blob.size), took].join(
        " · ",
      ),
    );
    if (!source.thumbnail) imageOf(blob).then((thumbnail) => source.update({ thumbnail }));
    const pixels = settingsIn("Pixels").map(({ name }) => order.settings[name]);
    this.#showBefore(task, JSON.stringify([source.input, source.time, pixels]));
  }

  async #showBefore(task, pixels) {
    if (pixels === this.#pixels) return;
    if (this.#pixels) this.#compare.show("before", null);
    this.#pixels = pixels;
    const image = await loadImage(address(`tasks/${task}/frames/0.png`)).catch(() => null);
    if (pixels !== this.#pixels) return;
    this.#compare.show("before", image);
    if (!image) this.#pixels = "";
  }

  #say(text, bad = false) {
    this.#status.textContent = text;
    this.#status.classList.toggle("problem", bad);
  }
}
