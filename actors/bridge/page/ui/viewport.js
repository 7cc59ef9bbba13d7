// Panning and zooming. A content point (x, y) shows at (x * scale + this.x, y * scale + this.y).

import { button, clamp, drag, h, iconButton, shortcuts } from "./dom.js";

const MIN_SCALE = 0.01;
const MAX_SCALE = 256;
const MARGIN_PX = 40;
const MAX_MARGIN_SHARE = 0.06; // of the shorter side, which on a phone has no room to spare
const STEP = 1.5;
const PAN_PX = 60;

export class Viewport {
  x = 0;
  y = 0;
  scale = 1;
  #element;
  #options;
  #fitted; // the box that stays in view until the user moves away
  #fingers = new Map();
  #percent = button("100%", () => this.zoom(1 / this.scale), { class: "plain", title: "Actual size (1)" });

  /** `bounds()` is all the content, as [x, y, width, height]. Fitting enlarges by `fitScale` at most. */
  constructor(element, { bounds, onChange, wheelPans = false, fitScale = MAX_SCALE }) {
    this.#element = element;
    this.#options = { bounds, onChange, wheelPans, fitScale };
    this.controls = h("div", { class: "floating zoom", onpointerdown: (event) => event.stopPropagation() }, [
      iconButton("minus", "Zoom out (−)", () => this.zoom(1 / STEP)),
      this.#percent,
      iconButton("add", "Zoom in (+)", () => this.zoom(STEP)),
      iconButton("fit", "Fit (0)", () => this.fit()),
    ]);
    element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    new ResizeObserver(() => this.#fitted && this.fit(this.#fitted)).observe(element);
  }

  keys = shortcuts({
    "+": () => this.zoom(STEP),
    "=": () => this.zoom(STEP),
    "-": () => this.zoom(1 / STEP),
    0: () => this.fit(),
    1: () => this.zoom(1 / this.scale),
    ArrowLeft: () => this.pan(PAN_PX, 0),
    ArrowRight: () => this.pan(-PAN_PX, 0),
    ArrowUp: () => this.pan(0, PAN_PX),
    ArrowDown: () => this.pan(0, -PAN_PX),
  });

  /** Whether the user has left the view where fitting put it. */
  get isFitted() {
    return Boolean(this.#fitted);
  }

  /** What is in view, as a box of content. */
  get visible() {
    const { clientWidth, clientHeight } = this.#element;
    return [-this.x, -this.y, clientWidth, clientHeight].map((value) => value / this.scale);
  }

  toContent({ clientX, clientY }) {
    const { left, top } = this.#element.getBoundingClientRect();
    return [(clientX - left - this.x) / this.scale, (clientY - top - this.y) / this.scale];
  }

  toScreen([x, y, width, height]) {
    return [x * this.scale + this.x, y * this.scale + this.y, width * this.scale, height * this.scale];
  }

  fit(box = this.#options.bounds()) {
    const [x, y, width, height] = box;
    const { clientWidth, clientHeight } = this.#element;
    const margin = Math.min(MARGIN_PX, MAX_MARGIN_SHARE * Math.min(clientWidth, clientHeight));
    const room = Math.min((clientWidth - 2 * margin) / width, (clientHeight - 2 * margin) / height);
    const scale = clamp(room, MIN_SCALE, this.#options.fitScale);
    this.#set(clientWidth / 2 - (x + width / 2) * scale, clientHeight / 2 - (y + height / 2) * scale, scale);
    this.#fitted = box;
  }

  /** Moves only if the box is not in view already. */
  reveal(box) {
    const [x, y, width, height] = this.toScreen(box);
    const { clientWidth, clientHeight } = this.#element;
    if (width > clientWidth || height > clientHeight) this.fit(box);
    else if (x < 0 || y < 0 || x + width > clientWidth || y + height > clientHeight) {
      this.pan((clientWidth - width) / 2 - x, (clientHeight - height) / 2 - y);
    }
  }

  pan(dx, dy) {
    this.#set(this.x + dx, this.y + dy, this.scale);
  }

  zoom(factor, pointer) {
    const [left, top, width, height] = this.visible;
    const [x, y] = pointer ? this.toContent(pointer) : [left + width / 2, top + height / 2];
    const scale = clamp(this.scale * factor, MIN_SCALE, MAX_SCALE);
    this.#set(this.x + x * (this.scale - scale), this.y + y * (this.scale - scale), scale);
  }

  /** Pans with this pointer until it lifts. With a second finger down, it pinches. */
  grab(down) {
    const fingers = this.#fingers.set(down.pointerId, down);
    const apart = (one, other) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) || 1;
    const move = (event) => {
      const last = fingers.get(event.pointerId);
      const other = [...fingers.values()].find((finger) => finger.pointerId !== event.pointerId);
      if (other) this.zoom(apart(event, other) / apart(last, other), other);
      else this.pan(event.clientX - last.clientX, event.clientY - last.clientY);
      fingers.set(event.pointerId, event);
    };
    drag(this.#element, down, move, () => fingers.delete(down.pointerId));
  }

  #wheel(event) {
    event.preventDefault();
    const [dx, dy] = [event.deltaX, event.deltaY].map((delta) => delta * (event.deltaMode ? 20 : 1));
    const pinching = event.ctrlKey || event.metaKey;
    if (this.#options.wheelPans && !pinching) this.pan(-dx, -dy);
    else this.zoom(Math.exp(-clamp(dy * (pinching ? 0.01 : 0.003), -0.4, 0.4)), event);
  }

  #set(x, y, scale) {
    Object.assign(this, { x, y, scale });
    this.#fitted = null;
    this.#percent.textContent = `${Math.round(scale * 100)}%`;
    this.#options.onChange();
  }
}

export function place(element, [x, y, width, height]) {
  Object.assign(element.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
}
