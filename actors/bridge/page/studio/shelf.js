// The studio's files, as a strip of chips. Those that are on the host outlast a refresh.

import { storageKey } from "../host/api.js";
import { h, icon, iconButton, inNextFrame, refill } from "../ui/dom.js";
import { Source } from "./source.js";

const KEY = storageKey("studio files");

/** Fires "choice" when another file is chosen, and "change" whenever a file or the list has changed. */
export class Shelf extends EventTarget {
  element = h("div", { class: "strip", role: "group", "aria-label": "Files" });
  sources = [];
  chosen = null;
  #drawn = "";

  restore() {
    const { sources = [], chosen } = JSON.parse(sessionStorage.getItem(KEY)) ?? {};
    this.#take(sources.map(Source.ofStored));
    this.choose(this.sources[chosen] ?? this.sources[0]);
    addEventListener("pagehide", () => this.#store());
  }

  /** New files begin a new job, so those that have been dealt with make room. */
  add(sources) {
    const done = this.sources.filter((source) => source.isOrdered || source.problem);
    this.#take(sources);
    this.choose(sources[0]);
    this.remove(done);
  }

  remove(sources) {
    const place = this.sources.indexOf(this.chosen);
    for (const source of sources) source.upload?.release();
    this.sources = this.sources.filter((source) => !sources.includes(source));
    this.choose(this.sources.includes(this.chosen) ? this.chosen : (this.sources[place] ?? this.sources.at(-1)));
  }

  choose(source = null) {
    if (source !== this.chosen) {
      this.chosen = source;
      this.dispatchEvent(new Event("choice"));
    }
    this.#changed();
  }

  #take(sources) {
    for (const source of sources) source.addEventListener("change", () => this.#changed());
    this.sources = [...this.sources, ...sources];
  }

  #store() {
    const sources = this.sources.filter((source) => source.input && !source.problem);
    sessionStorage.setItem(KEY, JSON.stringify({ sources, chosen: sources.indexOf(this.chosen) }));
  }

  #changed() {
    this.#redraw();
    this.dispatchEvent(new Event("change"));
  }

  // The chips stay while only an upload's progress changes, or a click could land between two of them.
  #redraw = inNextFrame(() => {
    const state = ({ name, thumbnail, problem, isOrdered }) => [name, !thumbnail, !problem, isOrdered];
    const drawn = JSON.stringify([this.sources.indexOf(this.chosen), this.sources.map(state)]);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    refill(
      this.element,
      this.sources.map((source, index) => this.#chip(source, index)),
    );
    this.element.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  });

  #chip(source, index) {
    const choose = () => this.choose(this.sources[index]);
    const remove = (event) => event.detail < 2 && this.remove([this.sources[index]]);
    const picture = source.problem ? icon("warning") : (source.thumbnail ?? icon(source.isClip ? "video" : "image"));
    const attributes = { type: "button", class: "plain", "data-key": index, onclick: choose };
    return h(
      "div",
      { class: source.problem ? "chip problem" : "chip", "aria-current": String(source === this.chosen) },
      [
        h("button", attributes, picture, h("span", {}, source.name), source.isOrdered && icon("done")),
        iconButton("close", `Remove ${source.name}`, remove, { "data-key": `remove ${index}` }),
      ],
    );
  }
}
