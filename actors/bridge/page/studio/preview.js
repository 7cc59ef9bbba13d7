// The live preview: a real trace of one frame, and then its proof. A newer one supersedes the older, and a hidden tab
// asks for none.

import { address, newKey, request } from "../host/api.js";
import { settingsIn } from "../host/declared.js";
import { changesArtwork, prove, runChore } from "../host/proofs.js";
import { only } from "../settings/fitting.js";
import { colorLike } from "../settings/swatches.js";
import { imageOf, loadImage, pictureOf } from "../ui/compare.js";

const SPACING_MS = 80; // between traces, while a slider is being dragged
const RETRY_MS = 1000;
const TASK_ID = "preview";
const PASSING = ["disconnected", "unreachable"];
const FINISHING = ["format", "recolor", "trim", "outline", "width"];
const SIZING = ["trim", "width"]; // they say how many pixels a length in Smallest is

const namesIn = (...groups) => groups.flatMap(settingsIn).map(({ name }) => name);

export class Preview {
  refusal = null; // of what is wanted now
  #compare;
  #listeners;
  #supersede = `preview-${newKey()}`;
  #wanted = null;
  #shown = "";
  #traced = null; // the last trace, which other finishing can use again
  #pixels = ""; // which pixels the "before" side shows
  #running = null;
  #timer;
  #startedAt = -Infinity;

  /** `onProof({ traced, picture, proof })` follows each preview, and `onProblem(problem)` each refusal. */
  constructor(compare, listeners) {
    this.#compare = compare;
    this.#listeners = listeners;
    document.addEventListener("visibilitychange", () => this.#schedule());
  }

  /** Null stops previewing. `recolor` is in its exact form. */
  want(source, settings, { isAnimated } = {}) {
    const wanted = source?.input && !source.problem ? this.#wishFor(source, settings, isAnimated) : null;
    if (wanted?.key === this.#wanted?.key) return;
    this.#wanted = wanted;
    this.refusal = null;
    this.#schedule();
  }

  forget() {
    this.#shown = this.#pixels = "";
    this.#traced = null;
    this.want(null);
  }

  #wishFor(source, settings, isAnimated) {
    const traced = [...namesIn("Look", "Pixels"), ...(settings.min_feature ? SIZING : [])];
    const tracing = { ...only(settings, (name) => traced.includes(name)), start: source.time, count: 1 };
    // An animation is trimmed around all of its frames, which one frame can't show.
    const finishing = only(settings, (name) => FINISHING.includes(name) && !(isAnimated && name === "trim"));
    const order = { ...source.input, settings: tracing };
    return { key: JSON.stringify([order, finishing]), order, finishing, source, isAnimated };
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
    try {
      await this.#make(wanted, signal);
      this.#shown = wanted.key;
    } catch (problem) {
      if (signal.aborted) return;
      const wasCleaned = problem.code === "no_such_task" && this.#traced;
      this.#traced = null;
      if (wasCleaned) return this.#schedule(0);
      this.#refuse(problem);
      // A preview is safe to repeat, so one of unknown outcome is simply asked for again.
      if (problem.isPassing || PASSING.includes(problem.code)) return this.#schedule(RETRY_MS);
    }
    this.#compare.element.ariaBusy = false;
  }

  async #make(wanted, signal) {
    const traced = await this.#trace(wanted, signal);
    const show = (picture) => {
      signal.throwIfAborted();
      this.#compare.resize(traced.width, traced.height);
      this.#compare.show("after", picture);
      this.#showBefore(traced.task, wanted);
    };
    if (!changesArtwork(wanted.finishing)) show(traced.picture);
    const { proof, refusal } = await this.#prove(traced.task, wanted, signal);
    const picture = proof.svg ? await pictureOf(proof.svg, proof.box) : traced.picture;
    show(picture);
    this.refusal = null;
    this.#listeners.onProof({ traced, picture, proof });
    if (refusal) this.#refuse(refusal);
  }

  #refuse(problem) {
    this.refusal = problem;
    this.#listeners.onProblem(problem);
  }

  async #trace({ order, source }, signal) {
    const key = JSON.stringify(order);
    if (this.#traced?.key === key) return this.#traced;
    const { task, result } = await runChore({ ...order, supersede: this.#supersede }, { taskId: TASK_ID, signal });
    const svg = await request("GET", `tasks/${task}/frames/0.svg`, { read: "blob", signal });
    const picture = await pictureOf(svg);
    signal.throwIfAborted();
    if (!source.thumbnail) imageOf(svg).then((thumbnail) => source.update({ thumbnail }));
    return (this.#traced = { ...result, key, task, picture, crop: order.settings.crop });
  }

  /** If the finishing is refused, the trace is shown without it. */
  async #prove(task, { finishing, isAnimated }, signal) {
    try {
      return { proof: await prove(task, finishing, signal) };
    } catch (refusal) {
      if (!changesArtwork(finishing) || refusal.isPassing) throw refusal;
      const plain = await prove(task, {}, signal);
      if (!isAnimated || refusal.code !== "no_such_color") return { proof: plain, refusal };
      // A colour that this frame lacks may be in another.
      const recolor = finishing.recolor.filter((change) => colorLike(change.split("=")[0], plain.palette));
      return { proof: await prove(task, { ...finishing, recolor }, signal) };
    }
  }

  async #showBefore(task, { source, order }) {
    const pixels = JSON.stringify([
      source.input,
      ...["start", ...namesIn("Pixels")].map((name) => order.settings[name]),
    ]);
    if (pixels === this.#pixels) return;
    if (this.#pixels) this.#compare.show("before", null);
    this.#pixels = pixels;
    const element = await loadImage(address(`tasks/${task}/frames/0.png`)).catch(() => null);
    if (pixels !== this.#pixels) return;
    this.#compare.show("before", element && { element });
    if (!element) this.#pixels = "";
  }
}
