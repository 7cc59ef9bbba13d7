// Plays a result against its sound: its objects in motion if it has any, and else its frames. A frame that is not ready
// in time is skipped, so that picture and sound stay together.

import { address } from "../host/api.js";
import { loadImage } from "../ui/compare.js";
import { clamp, h, iconButton, relabel, shortcuts } from "../ui/dom.js";
import { clock, number } from "../ui/words.js";
import { Sound } from "./sound.js";

const AHEAD = 3;
const SETTLE_MS = 150; // before the original of a paused frame is fetched

/** Fires "move" when it shows another frame, or shows its own picture again. */
export class Player extends EventTarget {
  index = 0;
  frames = null;
  #compare;
  #motion = null;
  #originalOf = null;
  #clockStart = 0; // what the clock reads at the first frame
  #seconds = 0;
  #zeroAt = null; // when the clip's time 0 was, while it plays
  #isYielding = false;
  #drawing = false;
  #shown = null;
  #tickId;
  #settle;
  #sound = new Sound();
  #play = iconButton("play", "Play", () => this.toggle());
  #time = h("output", { class: "time", "aria-live": "off" });
  #scrubber = h("input", {
    type: "range",
    "aria-label": "Frame",
    oninput: () => this.seek(this.#scrubber.valueAsNumber),
  });

  constructor(compare, ...extras) {
    super();
    this.#compare = compare;
    this.element = h("div", { class: "bar player", hidden: true }, [
      this.#play,
      iconButton("previous", "Previous frame", () => this.#step(-1), { class: "plain step" }),
      iconButton("next", "Next frame", () => this.#step(1), { class: "plain step" }),
      this.#scrubber,
      this.#time,
      this.#sound.button,
      ...extras,
      this.#sound.audio,
    ]);
    document.addEventListener("visibilitychange", () => document.hidden && this.pause());
    compare.addEventListener("outline", () => this.frames && this.show(this.frames, this.#motion));
  }

  keys = shortcuts({
    " ": (event) => !event.target.closest("button, input[type=checkbox]") && this.toggle(),
    ",": () => this.#step(-1),
    ".": () => this.#step(1),
    m: () => this.#sound.toggle(),
  });

  /** Begins anew, or with null shows nothing. `originalOf(index)` is the route of a frame's own pixels. */
  load(frames, { originalOf = null, soundOf = null, clockStart = 0 } = {}) {
    this.pause();
    this.frames = frames;
    this.#originalOf = originalOf;
    this.#clockStart = clockStart;
    this.#motion = this.#shown = this.#settle = null;
    this.element.hidden = !(frames?.reel.times.length > 1);
    this.#sound.load(soundOf).then(() => this.#zeroAt !== null && this.#sound.playFrom(this.#seconds));
    if (!frames) return;
    this.#scrubber.max = frames.reel.times.length - 1;
    this.seek(0);
  }

  /** Goes on from the same moment with other pictures of the same clip. */
  show(frames, motion = null) {
    this.frames = frames;
    this.#motion = motion;
    this.#shown = null;
    if (!this.#isYielding) this.#go(this.#seconds);
  }

  toggle() {
    if (this.#zeroAt !== null) return this.pause();
    if (this.element.hidden) return;
    this.#zeroAt = performance.now() - 1000 * this.#seconds;
    relabel(this.#play, "pause", "Pause");
    this.#settle = null;
    this.#compare.show("before", null);
    this.#sound.playFrom(this.#seconds);
    this.#tick();
  }

  /** It stops on a whole frame, which has an original to compare it with. */
  pause() {
    if (this.#zeroAt !== null) this.seek(this.index);
  }

  seek(index) {
    if (!this.frames) return;
    if (this.#zeroAt !== null) relabel(this.#play, "play", "Play");
    this.#zeroAt = null;
    cancelAnimationFrame(this.#tickId);
    this.#sound.audio.pause();
    const { times } = this.frames.reel;
    this.#go(times[clamp(index, 0, times.length - 1)]);
    this.#showOriginal();
  }

  /** Shows another picture alone, until the next seek or play. */
  yieldTo(picture) {
    this.pause();
    this.#isYielding = true;
    this.#shown = this.#settle = null;
    this.#compare.show("before", null);
    this.#compare.show("after", picture);
  }

  #step(by) {
    if (!this.element.hidden) this.seek(this.index + by);
  }

  #tick = () => {
    let seconds = (performance.now() - this.#zeroAt) / 1000;
    if (seconds >= this.frames.reel.duration) this.#sound.playFrom((seconds = 0));
    else seconds = this.#sound.reconciled(seconds);
    this.#zeroAt = performance.now() - 1000 * seconds;
    this.#go(seconds);
    this.#tickId = requestAnimationFrame(this.#tick);
  };

  /** Outlines are drawn from single frames. */
  get #showsMotion() {
    return this.#motion && !this.#compare.isOutlined;
  }

  #go(seconds) {
    const { times } = this.frames.reel;
    const index = this.frames.indexAt(seconds);
    const hasMoved = index !== this.index || this.#isYielding;
    this.#isYielding = false;
    this.#seconds = seconds;
    this.#scrubber.value = this.index = index;
    const place = h("span", {}, ` · ${number(index + 1)} / ${number(times.length)}`);
    this.#time.replaceChildren(clock(this.#clockStart + times[index]), place);
    if (hasMoved) this.dispatchEvent(new Event("move"));
    if (this.#showsMotion) {
      this.#compare.show("after", this.#motion);
      this.#motion.seek(seconds);
      this.#compare.element.dataset.frame = index;
    } else if (!this.#drawing) this.#draw();
  }

  async #draw() {
    const isDue = () => this.frames && !this.#showsMotion && !this.#isYielding;
    this.#drawing = true;
    try {
      while (isDue() && this.#shown !== this.index) {
        const { frames, index } = this;
        const coming = frames.picture(index);
        for (let ahead = 1; ahead <= AHEAD; ahead++) frames.picture((index + ahead) % frames.reel.times.length);
        const picture = await coming;
        if (frames !== this.frames || !isDue()) continue;
        this.#compare.show("after", picture);
        this.#shown = this.#compare.element.dataset.frame = index;
      }
    } catch (problem) {
      this.pause();
      throw problem;
    } finally {
      this.#drawing = false;
    }
  }

  #showOriginal() {
    this.#compare.show("before", null);
    const route = this.#originalOf?.(this.index);
    const timer = setTimeout(async () => {
      if (timer !== this.#settle || !route || document.hidden) return;
      const element = await loadImage(address(route)).catch(() => null);
      if (timer === this.#settle) this.#compare.show("before", element && { element });
    }, SETTLE_MS);
    this.#settle = timer;
  }
}
