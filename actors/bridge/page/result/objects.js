// The objects that were found in a clip. Choosing one fades the others.

import { button, h, refill } from "../ui/dom.js";
import { count } from "../ui/words.js";

const MAX_LISTED = 200;

export class Objects {
  #summary = h("small", { role: "status" });
  #list = h("div", { class: "objects", role: "group", "aria-label": "Objects" });
  element = h("section", { hidden: true }, h("h3", {}, "Objects"), this.#summary, this.#list);

  /** Words alone, or with null nothing at all. */
  say(text) {
    this.element.hidden = text === null;
    this.#summary.textContent = text;
    refill(this.#list);
  }

  show(motion, { objects, keyframes, flipbook_frames }) {
    const rest = flipbook_frames ? ` ${count(flipbook_frames, "frame")} had none, and play as traced.` : "";
    this.say(`${count(objects, "object")}, with ${count(keyframes, "keyframe")}.${rest}`);
    const entry = (name) => {
      const choose = () => {
        const isChosen = made.ariaPressed !== "true";
        for (const other of this.#list.children) other.ariaPressed = isChosen && other === made;
        motion.single(isChosen ? name : null);
      };
      const made = button(name, choose, { "aria-pressed": "false", title: "Show it alone" });
      return made;
    };
    refill(this.#list, motion.names.toReversed().slice(0, MAX_LISTED).map(entry));
  }
}
