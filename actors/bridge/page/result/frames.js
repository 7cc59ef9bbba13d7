// A result's frames as pictures, fetched as they are needed and kept within a bound.

import { request } from "../host/api.js";
import { imageOf } from "../ui/compare.js";

const MAX_FRAMES = 300;
const MAX_BYTES = 32 * 2 ** 20; // of SVG text; parsed, it takes several times that

export class Frames {
  #kept = new Map(); // the least recently used first
  #bytes = 0;

  constructor(taskId, reel) {
    Object.assign(this, { taskId, reel });
  }

  /** The frame on screen at `seconds`. */
  indexAt(seconds) {
    return Math.max(
      0,
      this.reel.times.findLastIndex((time) => time <= seconds),
    );
  }

  image(index) {
    const first = this.reel.same_as[index];
    const entry = this.#kept.get(first) ?? this.#load(first);
    this.#kept.delete(first);
    this.#kept.set(first, entry);
    for (const [old, { bytes }] of this.#kept) {
      if (old === first || (this.#kept.size <= MAX_FRAMES && this.#bytes <= MAX_BYTES)) break;
      this.#kept.delete(old);
      this.#bytes -= bytes;
    }
    return entry.image;
  }

  #load(index) {
    const entry = { bytes: 0 };
    entry.image = request("GET", `tasks/${this.taskId}/frames/${index}.svg`, { read: "blob" }).then((blob) => {
      if (this.#kept.get(index) === entry) this.#bytes += entry.bytes = blob.size;
      return imageOf(blob);
    });
    entry.image.catch(() => this.#kept.delete(index));
    return entry;
  }
}
