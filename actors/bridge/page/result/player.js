// Plays a result's frames against its sound. A frame that is not ready in time is skipped, so the two stay together.

import { address, post } from "../host/api.js";
import { loadImage } from "../ui/compare.js";
import { clamp, h, iconButton, relabel } from "../ui/dom.js";
import { clock, number } from "../ui/words.js";

const AHEAD = 3;
const SETTLE_MS = 150; // before the original of a paused frame is fetched
const MAX_DRIFT_S = 0.25;

export class Player {
  index = 0;
  #compare;
  #frames = null;
  #seconds = 0;
  #zeroAt = null; // when the clip's time 0 was, while it plays
  #drawing = false;
  #shown = null;
  #tickId;
  #settle;
  #audio = h("audio", { preload: "auto" });
  #play = iconButton("play", "Play", () => this.toggle());
  #mute = iconButton("sound", "Mute", () => this.toggleSound());
  #time = h("output", { class: "time" });
  #scrubber = h("input", {
    type: "range",
    "aria-label": "Frame",
    oninput: () => this.seek(this.#scrubber.valueAsNumber),
  });

  constructor(compare, ...extras) {
    this.#compare = compare;
    this.element = h(
      "div",
      { class: "bar player" },
      this.#play,
      this.#scrubber,
      this.#time,
      this.#mute,
      extras,
      this.#audio,
    );
    document.addEventListener("visibilitychange", () => document.hidden && this.pause());
  }

  load(frames) {
    this.pause();
    this.#frames = frames;
    this.#shown = null;
    this.#audio.removeAttribute("src");
    this.element.hidden = !(frames?.reel.times.length > 1);
    if (!frames) return;
    this.#mute.hidden = !frames.reel.media.has_audio;
    this.#scrubber.max = frames.reel.times.length - 1;
    this.seek(0);
    if (frames.reel.media.has_audio) this.#loadSound(frames);
  }

  toggle() {
    if (this.#zeroAt !== null) return this.pause();
    if (this.element.hidden) return;
    this.#zeroAt = performance.now() - 1000 * this.#seconds;
    relabel(this.#play, "pause", "Pause");
    clearTimeout(this.#settle);
    this.#compare.show("before", null);
    this.#startSound();
    this.#tick();
  }

  pause() {
    if (this.#zeroAt === null) return;
    this.#zeroAt = null;
    cancelAnimationFrame(this.#tickId);
    this.#audio.pause();
    relabel(this.#play, "play", "Play");
    this.#showOriginal();
  }

  seek(index) {
    if (!this.#frames) return;
    this.pause();
    const { times } = this.#frames.reel;
    this.#go(times[clamp(index, 0, times.length - 1)]);
    this.#showOriginal();
  }

  /** Shows another picture alone, until the next seek or play. */
  yieldTo(image) {
    this.pause();
    this.#shown = this.#settle = null;
    this.#compare.show("before", null);
    this.#compare.show("after", image);
  }

  toggleSound() {
    this.#audio.muted = !this.#audio.muted;
    relabel(this.#mute, ...(this.#audio.muted ? ["muted", "Unmute"] : ["sound", "Mute"]));
  }

  async #loadSound(frames) {
    const sound = await post(
      "tasks",
      { kind: "sound", after: frames.taskId, listed: false, first: true },
      { wait: 3600 },
    );
    if (sound.error) throw sound.error;
    if (frames !== this.#frames) return;
    this.#audio.src = address(`tasks/${sound.id}/file`);
    if (this.#zeroAt !== null) this.#startSound();
  }

  #startSound() {
    if (!this.#audio.hasAttribute("src")) return;
    this.#audio.currentTime = this.#seconds;
    this.#audio.play().catch(() => {}); // a pause may interrupt it, and the frames go on without sound
  }

  #tick = () => {
    const audio = this.#audio;
    let seconds = (performance.now() - this.#zeroAt) / 1000;
    if (seconds >= this.#frames.reel.duration) {
      this.#seconds = seconds = 0;
      this.#startSound();
    } else if (!audio.paused && !audio.seeking && audio.readyState > audio.HAVE_CURRENT_DATA) {
      if (Math.abs(audio.currentTime - seconds) < MAX_DRIFT_S) seconds += (audio.currentTime - seconds) / 10;
      else audio.currentTime = seconds;
    }
    this.#zeroAt = performance.now() - 1000 * seconds;
    this.#go(seconds);
    this.#tickId = requestAnimationFrame(this.#tick);
  };

  #go(seconds) {
    const { times } = this.#frames.reel;
    this.#seconds = seconds;
    this.#scrubber.value = this.index = this.#frames.indexAt(seconds);
    this.#time.textContent = `${clock(times[this.index])} · ${number(this.index + 1)} / ${number(times.length)}`;
    if (!this.#drawing) this.#draw();
  }

  async #draw() {
    this.#drawing = true;
    try {
      while (this.#frames && this.#shown !== this.index) {
        const [frames, index] = [this.#frames, this.index];
        const image = frames.image(index);
        for (let ahead = 1; ahead <= AHEAD; ahead++) frames.image((index + ahead) % frames.reel.times.length);
        const loaded = await image;
        if (frames !== this.#frames) continue;
        this.#compare.show("after", loaded);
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
    clearTimeout(this.#settle);
    this.#compare.show("before", null);
    const [frames, index] = [this.#frames, this.index];
    const isCurrent = () => timer === this.#settle && frames === this.#frames && this.#zeroAt === null;
    const timer = setTimeout(async () => {
      if (!isCurrent() || document.hidden) return;
      // A result that came from a bundle has no original.
      const image = await loadImage(address(`tasks/${frames.taskId}/frames/${index}.png`)).catch(() => null);
      if (isCurrent()) this.#compare.show("before", image);
    }, SETTLE_MS);
    this.#settle = timer;
  }
}
