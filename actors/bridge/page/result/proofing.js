// Keeps a result's picture, swatches and objects in step with its output settings.

import { changesArtwork, prove } from "../host/proofs.js";
import { only } from "../settings/fitting.js";
import { withAlikeJoined } from "../settings/swatches.js";
import { pictureOf } from "../ui/compare.js";
import { explain } from "../ui/notices.js";
import { Frames } from "./frames.js";
import { Motion } from "./motion.js";

const OF_A_PICTURE = ["format", "recolor", "trim", "outline", "width", "frame"];
const OF_A_CLIP = ["recolor", "flipbook", "motion_tolerance"];

export const framesOf = (taskId, reel) => new Frames(reel, (index) => `tasks/${taskId}/frames/${index}.svg`);

export class Proofing {
  #parts;
  #key = "";
  #running = null;
  #hasPalette = false;

  /** `parts` are the view's `compare`, `player`, `form`, `swatches` and `objects`, and `onProof(proof)`. */
  constructor(parts) {
    this.#parts = parts;
  }

  /** What is under way is canceled, and asked for again by the next `follow`. */
  stop() {
    if (this.#parts.compare.element.ariaBusy === "true") this.#key = "";
    this.#running?.abort();
    this.#parts.compare.element.ariaBusy = false;
  }

  forget() {
    this.stop();
    this.#key = "";
    this.#hasPalette = false;
    this.#parts.swatches.palette = null;
    this.#parts.objects.say(null);
  }

  /** While the task `isWriting`, it is finding the clip's objects itself, and they are not looked for twice. */
  async follow(taskId, reel, { isWriting }) {
    const { compare, form } = this.#parts;
    const isClip = reel.times.length > 1;
    const settings = only(form.accepted, (name) => (isClip ? OF_A_CLIP : OF_A_PICTURE).includes(name));
    const key = JSON.stringify([taskId, settings, isClip && isWriting]);
    if (key === this.#key) return;
    this.stop();
    this.#key = key;
    const { signal } = (this.#running = new AbortController());
    compare.element.ariaBusy = true;
    try {
      if (!this.#hasPalette) await this.#showPalette(taskId, isClip, signal);
      if (isClip) await this.#showClip(taskId, reel, settings, isWriting, signal);
      else await this.#showPicture(taskId, reel, settings, signal);
    } catch (problem) {
      if (signal.aborted) return;
      if (problem.isPassing) this.#key = "";
      form.blame(problem);
      compare.say(explain(problem), { bad: true });
      if (isClip) this.#parts.objects.say("");
    }
    if (!signal.aborted) compare.element.ariaBusy = false;
  }

  async #showPalette(taskId, isClip, signal) {
    const { palette } = await prove(taskId, { flipbook: true }, signal);
    this.#parts.swatches.palette = isClip ? withAlikeJoined(palette) : palette;
    this.#hasPalette = true;
  }

  async #showPicture(taskId, reel, settings, signal) {
    const proof = await prove(taskId, settings, signal);
    const frames = framesOf(taskId, reel);
    if (changesArtwork(settings)) {
      const picture = await pictureOf(proof.svg, proof.box);
      frames.picture = async () => picture;
    }
    signal.throwIfAborted();
    this.#parts.player.show(frames);
    this.#tell(proof);
  }

  async #showClip(taskId, reel, settings, isWriting, signal) {
    const { objects, player } = this.#parts;
    objects.say(settings.flipbook ? "" : "Looking for objects that move. Meanwhile the frames play as traced.");
    if (isWriting) return;
    const proof = await prove(taskId, settings, signal);
    const motion = proof.svg && new Motion(await proof.svg.text());
    signal.throwIfAborted();
    // An object may have moved in a frame whose trace is the same as another's.
    player.show(framesOf(proof.task, motion ? { ...reel, same_as: null } : reel), motion);
    if (motion) objects.show(motion, proof.motion);
    else objects.say(whyNoObjects(settings));
    this.#tell(proof);
  }

  #tell(proof) {
    this.#parts.compare.say(explain({ message: proof.notes.join(" ") }));
    this.#parts.onProof(proof);
  }
}

function whyNoObjects({ flipbook, recolor }) {
  if (flipbook) return "With “Flipbook”, the frames play as traced.";
  if (/=\s*(none|transparent)/i.test(recolor ?? "")) return "With a colour removed, the frames play as traced.";
  return "None were found that play better than the traced frames, so those are kept.";
}
