// Before and after, on either side of a slider. A still is shown as an <img>, in which an SVG can run no script.

import { button, clamp, drag, h, icon, shortcuts } from "./dom.js";
import { Outline } from "./outline.js";
import { Viewport, place } from "./viewport.js";
import { count } from "./words.js";

export async function loadImage(url) {
  const image = h("img", { src: url, alt: "", draggable: "false" });
  await image.decode();
  return image;
}

export async function imageOf(blob) {
  const url = URL.createObjectURL(blob);
  return loadImage(url).finally(() => URL.revokeObjectURL(url));
}

/** What a stage shows: an `element`, and for a drawing its `svg`. Its `box` is by default the whole picture. */
export const pictureOf = async (svg, box) => ({ element: await imageOf(svg), svg, box });

/** Fires "outline" when that view is turned on or off. */
export class Compare extends EventTarget {
  isOutlined = false;
  #size = [1, 1];
  #split = 50;
  #pictures = { before: null, after: null };
  #layers = { before: h("div", { class: "layer before" }), after: h("div", { class: "layer after" }) };
  #outline;
  #nodes = h("small", { class: "nodes" });
  #outlineButton = button("Outline", () => this.toggleOutline(), {
    icon: "nodes",
    class: "plain",
    title: "Outlines and nodes (Y)",
    "aria-pressed": "false",
  });
  #notice = h("p", { class: "floating notice", role: "status" });
  #slider = h(
    "div",
    { class: "split", role: "slider", tabindex: 0, "aria-label": "Before and after" },
    h("span", { class: "knob" }, icon("compare")),
    h("span", { class: "side" }, "Original"),
    h("span", { class: "side" }, "Vector"),
  );

  constructor() {
    super();
    const attributes = { class: "stage compare", tabindex: 0, role: "group", "aria-label": "Picture" };
    this.element = h("div", attributes);
    this.viewport = new Viewport(this.element, { bounds: () => this.#bounds(), onChange: () => this.#lay() });
    this.#outline = new Outline(this.viewport, (nodes, areMarked) => {
      this.#nodes.textContent = count(nodes, "node") + (areMarked ? "" : ": zoom in");
    });
    const onpointerdown = (event) => event.stopPropagation();
    const views = h("div", { class: "floating views", onpointerdown }, this.#outlineButton, this.#nodes);
    const { before, after } = this.#layers;
    this.element.append(
      after,
      this.#outline.element,
      before,
      this.#slider,
      this.#notice,
      views,
      this.viewport.controls,
    );
    this.element.addEventListener("pointerdown", (event) => event.button < 2 && this.viewport.grab(event));
    this.#slider.addEventListener("pointerdown", (event) => this.#grab(event));
    const by = (step) => () => this.#slide(this.#split + step);
    const keys = { ArrowLeft: by(-5), ArrowRight: by(5), Home: by(-100), End: by(100) };
    this.#slider.addEventListener("keydown", shortcuts(keys));
    this.#slide(50);
  }

  #shortcuts = shortcuts({ y: () => this.toggleOutline() });

  keys = (event) => {
    this.#shortcuts(event);
    if (event.target.type !== "range") this.viewport.keys(event);
  };

  /** The view stays where it is unless the size changes. */
  resize(width, height) {
    if (width === this.#size[0] && height === this.#size[1]) return;
    this.#size = [width, height];
    this.viewport.fit();
  }

  /** `side` is "before" or "after". With just one of them there is no slider. */
  show(side, picture) {
    if (picture === this.#pictures[side]) return;
    const bounds = String(this.#bounds());
    this.#pictures[side] = picture;
    this.#layers[side].replaceChildren(...(picture ? [picture.element] : []));
    this.element.classList.toggle("both", Object.values(this.#pictures).every(Boolean));
    if (this.viewport.isFitted && String(this.#bounds()) !== bounds) this.viewport.fit();
    this.#followOutline();
    this.#lay();
  }

  /** A few words over the picture. Empty text takes them away. */
  say(text, { bad = false } = {}) {
    this.#notice.textContent = text;
    this.#notice.classList.toggle("problem", bad);
  }

  get isEmpty() {
    return !Object.values(this.#pictures).some(Boolean);
  }

  clear() {
    for (const side of Object.keys(this.#layers)) this.show(side, null);
    this.#size = [1, 1];
    this.say("");
  }

  toggleOutline() {
    this.#outlineButton.ariaPressed = this.isOutlined = !this.isOutlined;
    this.dispatchEvent(new Event("outline"));
    this.#followOutline();
  }

  #followOutline() {
    const { after } = this.#pictures;
    const svg = (this.isOutlined && after?.svg) || null;
    this.element.classList.toggle("outlined", Boolean(svg));
    this.#outline.show(svg, this.#boxOf(after));
  }

  #boxOf(picture) {
    return picture?.box ?? [0, 0, ...this.#size];
  }

  /** A cut line can reach beyond the picture. */
  #bounds() {
    const [x, y, width, height] = this.#boxOf(this.#pictures.after);
    const [left, top] = [Math.min(0, x), Math.min(0, y)];
    return [left, top, Math.max(this.#size[0], x + width) - left, Math.max(this.#size[1], y + height) - top];
  }

  // Sized and not transformed, so that the browser draws the curves anew at every zoom.
  #lay() {
    for (const picture of Object.values(this.#pictures))
      if (picture) place(picture.element, this.viewport.toScreen(this.#boxOf(picture)));
    this.element.classList.toggle("magnified", this.viewport.scale >= 2);
    if (this.isOutlined) this.#outline.redraw();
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
