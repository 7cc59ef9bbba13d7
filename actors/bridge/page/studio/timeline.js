// A clip's scrubber: the moment to preview, and the range to trace between two handles. It counts in frames.

import { clamp, h, iconButton, shortcuts } from "../ui/dom.js";
import { clock, fraction, timeWithin } from "../ui/words.js";

const HAIR = 1e-6; // of a frame, so that a time that was rounded still names its frame

export class Timeline {
  #source = null;
  #listeners;
  #range = [0, 1];
  #moment = this.#slider("Moment to preview", "moment", (frame) => this.#seek(frame));
  #from = this.#slider("Start of the range", "from", (frame) => this.#moveStart(frame));
  #to = this.#slider("End of the range", "to", (frame) => this.#moveEnd(frame));
  #marks = h("div", { class: "marks" });
  #track = h("div", { class: "track" }, h("div", { class: "range" }), this.#marks, this.#moment, this.#from, this.#to);
  #time = h("output", { class: "time" });
  #single = iconButton("grab", "Only this frame", () => this.#listeners.onSingle(this.#single.ariaPressed !== "true"));

  /** `onSeek(seconds)`, `onRange({ start })` or `onRange({ end })`, `onSingle(isWanted)` and `onPlay()`. */
  constructor(listeners) {
    this.#listeners = listeners;
    this.element = h("div", { class: "bar timeline", hidden: true }, [
      iconButton("play", "Trace and play", listeners.onPlay),
      iconButton("previous", "Previous frame", () => this.#step(-1), { class: "plain step" }),
      iconButton("next", "Next frame", () => this.#step(1), { class: "plain step" }),
      this.#track,
      this.#time,
      this.#single,
    ]);
  }

  keys = shortcuts({ ",": () => this.#step(-1), ".": () => this.#step(1) });

  /** `exact` has the host's reading of the settings. Without `hasRange` the job takes single frames. */
  show(source, { start = 0, end, at = [] }, { hasRange, isSampled }) {
    this.#source = source?.isClip ? source : null;
    this.element.hidden = !this.#source;
    if (!this.#source) return;
    const frames = this.#frames;
    const first = Math.min(this.#frameAt(fraction(start)), frames - 1);
    this.#range = [first, end ? clamp(Math.ceil(fraction(end) * this.#rate - HAIR), first + 1, frames) : frames];
    const places = [this.#frameAt(source.time), ...this.#range];
    for (const [index, slider] of [this.#moment, this.#from, this.#to].entries()) {
      Object.assign(slider, { max: frames, value: places[index], ariaValueText: clock(places[index] / this.#rate) });
    }
    this.#track.classList.toggle("ranged", hasRange);
    this.#track.style.setProperty("--from", first / frames);
    this.#track.style.setProperty("--to", this.#range[1] / frames);
    this.#marks.replaceChildren(...at.slice(0, frames).map((time) => this.#mark(fraction(time))));
    this.#time.textContent = clock(source.time);
    Object.assign(this.#single, { hidden: !isSampled, ariaPressed: at.length === 1 });
  }

  get #frames() {
    const { frames, seconds, rate } = this.#source.info;
    return rate ? Math.max(1, Math.round(seconds * fraction(rate))) : (frames ?? 1);
  }

  get #rate() {
    const { rate, seconds } = this.#source.info;
    return rate ? fraction(rate) : this.#frames / seconds;
  }

  #frameAt(seconds) {
    return Math.floor(seconds * this.#rate + HAIR);
  }

  #slider(label, name, onMove) {
    const oninput = (event) => onMove(event.target.valueAsNumber);
    return h("input", { type: "range", class: name, "aria-label": label, oninput });
  }

  #mark(seconds) {
    const mark = h("i");
    mark.style.left = `${Math.min(100, (100 * seconds) / this.#source.info.seconds)}%`;
    return mark;
  }

  #step(by) {
    if (this.#source) this.#seek(this.#frameAt(this.#source.time) + by);
  }

  #seek(frame) {
    this.#listeners.onSeek(timeWithin(clamp(frame, 0, this.#frames - 1) / this.#rate));
  }

  #moveStart(frame) {
    const first = Math.min(frame, this.#range[1] - 1);
    this.#listeners.onRange({ start: first ? timeWithin(first / this.#rate) : undefined });
  }

  /** The end is exclusive, so it is rounded down, and the frame before it is the one to look at. */
  #moveEnd(frame) {
    const end = Math.max(frame, this.#range[0] + 1);
    this.#listeners.onRange({
      end: end < this.#frames ? Math.floor((1000 * end) / this.#rate + HAIR) / 1000 : undefined,
    });
    this.#seek(end - 1);
  }
}
