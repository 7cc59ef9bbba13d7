// A result's frames as pictures, fetched as they are needed and kept within a bound.

import { request } from "../host/api.js";
import { imageOf, pictureOf } from "../ui/compare.js";

const MAX_FRAMES = 300;
const MAX_BYTES = 32 * 2 ** 20; // of files; decoded, they take several times that

export class Frames {
  #kept = new Map(); // the least recently used first
  #bytes = 0;

  /** `reel` has the frames' `times`, and `routeOf(index)` says where the host has each. */
  constructor(reel, routeOf) {
    Object.assign(this, { reel, routeOf });
  }

  /** The frame on screen at `seconds`. */
  indexAt(seconds) {
    return Math.max(
      0,
      this.reel.times.findLastIndex((time) => time <= seconds),
    );
  }

  picture(index) {
    const first = this.reel.same_as?.[index] ?? index;
    const entry = this.#kept.get(first) ?? this.#load(first);
    this.#kept.delete(first);
    this.#kept.set(first, entry);
    for (const [old, { bytes }] of this.#kept) {
      if (old === first || (this.#kept.size <= MAX_FRAMES && this.#bytes <= MAX_BYTES)) break;
      this.#kept.delete(old);
      this.#bytes -= bytes;
    }
    return entry.picture;
  }

  #load(index) {
    const entry = { bytes: 0 };
    entry.picture = request("GET", this.routeOf(index), { read: "blob" }).then(async (file) => {
      if (this.#kept.get(index) === entry) this.#bytes += entry.bytes = file.size;
      return file.type.includes("svg") ? pictureOf(file) : { element: await imageOf(file) };
    });
    entry.picture.catch(() => this.#kept.delete(index));
    return entry;
  }
}
