// Before and after, on either side of a slider. Pictures are shown as <img>, in which an SVG can run no script.

import { clamp, drag, h, icon, shortcuts } from "./dom.js";
import { Viewport, place } from "./viewport.js";

export async function loadImage(url) {
  const image = h("img", { src: url, alt: "", draggable: "false" });
  await image.decode();
  return image;
}

export async function imageOf(blob) {
  const url = URL.createObjectURL(blob);
  return loadImage(url).finally(() => URL.revokeObjectURL(url));
}

export class Compare {
  #size = [1, 1];
  #split = 50;
  #layers = { before: h("div", { class: "layer before" }), after: h("div", { class: "layer after" }) };
  #slider = h(
    "div",
    { class: "split", role: "slider", tabindex: 0, "aria-label": "Before and after" },
    h("span", { class: "knob" }, icon("compare")),
    h("span", { class: "side" }, "Original"),
    h("span", { class: "side" }, "Vector"),
  );

  constructor() {
    const { before, after } = this.#layers;
    const attributes = { class: "stage compare", tabindex: 0, role: "group", "aria-label": "Picture" };
    this.element = h("div", attributes, after, before, this.#slider);
    this.viewport = new Viewport(this.element, { bounds: () => [0, 0, ...this.#size], onChange: () => this.#lay() });
    this.element.append(this.viewport.controls);
    this.element.addEventListener("pointerdown", (event) => event.button < 2 && this.viewport.grab(event));
    this.#slider.addEventListener("pointerdown", (event) => this.#grab(event));
    const by = (step) => () => this.#slide(this.#split + step);
    const keys = { ArrowLeft: by(-5), ArrowRight: by(5), Home: by(-100), End: by(100) };
    this.#slider.addEventListener("keydown", shortcuts(keys));
    this.#slide(50);
  }

  /** The view stays where it is unless the size changes. */
  resize(width, height) {
    if (width === this.#size[0] && height === this.#size[1]) return;
    this.#size = [width, height];
    this.viewport.fit();
  }

  /** `side` is "before" or "after". With just one of them there is no slider. */
  show(side, image) {
    this.#layers[side].replaceChildren(...(image ? [image] : []));
    this.element.classList.toggle(
      "both",
      Object.values(this.#layers).every((layer) => layer.firstChild),
    );
    this.#lay();
  }

  clear() {
    this.#size = [1, 1];
    for (const side of Object.keys(this.#layers)) this.show(side, null);
  }

  // Sized and not transformed, so that the browser draws the curves anew at every zoom.
  #lay() {
    const box = this.viewport.toScreen([0, 0, ...this.#size]);
    for (const image of this.element.querySelectorAll(".layer > img")) place(image, box);
    this.element.classList.toggle("magnified", this.viewport.scale >= 2);
  }

  #slide(percent) {
    this.#split = clamp(percent, 0, 100);
    this.#slider.ariaValueNow = Math.round(this.#split);
    this.element.style.setProperty("--split", `${this.#split}%`);
  }

  #grab(down) {
    down.stopPropagation();
    const { left, width } = this.element.getBoundingClientRect();
    drag(this.#slider, down, (event) => this.#slide((100 * (event.clientX - left)) / width));
  }
}
