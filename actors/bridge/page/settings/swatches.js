// A result's colours, to replace, merge or remove. It is another way to fill in the form's Recolour field.

import { button, h, refill } from "../ui/dom.js";
import { popover } from "../ui/notices.js";

const FIRST_SHOWN = 20;
const ALIKE_LEVELS = 12; // the host's own reach, when it looks for a colour
const REMOVED = "none";

const channels = (color) => color.match(/\w\w/g).map((pair) => parseInt(pair, 16));
const levelsApart = (one, other) =>
  Math.max(...channels(one).map((level, index) => Math.abs(level - channels(other)[index])));

/** The palette's colour that a typed one stands for, if any. */
export function colorLike(wanted, palette) {
  const near = palette.map(({ color }) => color).filter((color) => levelsApart(color, wanted) <= ALIKE_LEVELS);
  return near.sort((one, other) => levelsApart(one, wanted) - levelsApart(other, wanted))[0];
}

/** In a clip the host changes alike colours together, so they share the swatch of the most common. */
export function withAlikeJoined(palette) {
  const joined = [];
  for (const { color, share } of palette) {
    const alike = joined.find((one) => levelsApart(one.color, color) <= ALIKE_LEVELS);
    if (alike) alike.share += share;
    else joined.push({ color, share });
  }
  return joined.sort((one, other) => other.share - one.share);
}

function swatch(traced, shown, label, onclick) {
  const made = h("button", { type: "button", class: "swatch", title: label, "aria-label": label, onclick });
  made.style.setProperty("--traced", traced);
  made.style.setProperty("--shown", shown === REMOVED ? "transparent" : shown);
  made.classList.toggle("changed", shown !== traced);
  return made;
}

export class Swatches {
  element = h("div", { class: "swatches", role: "group", "aria-label": "The result's colours" });
  #form;
  #palette = null;
  #changes = new Map(); // from a traced colour to its new one
  #isExpanded = false;
  #drawn = "";

  constructor(form) {
    this.#form = form;
    form.addEventListener("change", () => this.#draw());
  }

  /** Null while it is not known. */
  set palette(palette) {
    this.#palette = palette;
    this.#draw();
  }

  #shown(color) {
    return this.#changes.get(color) ?? color;
  }

  #draw() {
    const palette = this.#palette ?? [];
    const pairs = (this.#form.exact.recolor ?? []).map((change) => change.split("="));
    this.#changes = new Map(pairs.map(([old, color]) => [colorLike(old, palette), color]).filter(([old]) => old));
    // The swatches stay while they look the same, or a click could land between two of them.
    const drawn = JSON.stringify([this.#palette, [...this.#changes], this.#isExpanded]);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    const listed = this.#isExpanded ? palette : palette.slice(0, FIRST_SHOWN);
    const expand = () => {
      this.#isExpanded = true;
      this.#draw();
      this.element.children[FIRST_SHOWN].focus();
    };
    refill(this.element, [
      ...listed.map((each) => this.#swatch(each)),
      listed.length < palette.length && button(`${palette.length - listed.length} more`, expand, { class: "plain" }),
      this.#palette?.length === 0 && h("small", {}, "There are too many to list. Limit “Colours” to get swatches."),
    ]);
  }

  #swatch({ color, share }) {
    const shown = this.#shown(color);
    const fate = shown === color ? "" : shown === REMOVED ? ", removed" : `, now ${shown}`;
    const label = `${color}, ${(100 * share).toFixed(1)}%${fate}`;
    const made = swatch(color, shown, label, () => this.#edit(made, color, label));
    made.dataset.key = color;
    return made;
  }

  #edit(anchor, color, label) {
    const shown = this.#shown(color);
    const colors = this.#palette.map((each) => each.color);
    // Colours that have been merged go on as one.
    const merged = shown === REMOVED ? [color] : colors.filter((other) => this.#shown(other) === shown);
    const finish = (members, to) => () => {
      box.hidePopover();
      this.#change(members, to);
    };
    const start = shown === REMOVED ? color : shown;
    const picker = h("input", { type: "color", value: start, "aria-label": "Pick a colour" });
    const code = h("input", {
      value: start,
      "aria-label": "Replace with",
      required: true,
      pattern: "#?[0-9a-fA-F]{6}",
    });
    picker.addEventListener("input", () => this.#change(merged, (code.value = picker.value)));
    const typedColor = () => code.value.replace(/^#?/, "#").toLowerCase();
    code.addEventListener("input", () => code.validity.valid && this.#change(merged, (picker.value = typedColor())));
    const onsubmit = (event) => {
      event.preventDefault();
      box.hidePopover();
    };
    const others = [...new Set(colors.map((other) => this.#shown(other)))].filter(
      (to) => ![shown, REMOVED].includes(to),
    );
    const targets = others.map((to) => swatch(to, to, `Merge into ${to}`, finish(merged, to)));
    const content = h("form", { class: "swatch-editor", onsubmit }, [
      h("strong", {}, label),
      h("small", {}, "Replace with"),
      h("div", { class: "row" }, picker, code),
      targets.length > 0 && h("small", {}, "Merge into"),
      h("div", { class: "swatches" }, targets),
      h("div", { class: "row" }, button("Remove", finish(merged, REMOVED)), button("Restore", finish([color], color))),
    ]);
    const box = popover(anchor, content, { role: "dialog", "aria-label": `Change ${color}` });
    // On a touch screen the keyboard would come up, and cover the other choices.
    if (!matchMedia("(pointer: coarse)").matches) {
      code.focus();
      code.select();
    }
    // The swatch that opened it may have been drawn anew since.
    box.addEventListener("toggle", ({ newState }) => {
      if (newState === "closed" && document.activeElement === document.body)
        this.element.querySelector(`[data-key="${color}"]`)?.focus();
    });
  }

  #change(members, to) {
    for (const color of members) this.#changes.set(color, to);
    const changes = [...this.#changes].filter(([old, color]) => old !== color);
    this.#form.set({ recolor: changes.map((pair) => pair.join("=")) });
  }
}
