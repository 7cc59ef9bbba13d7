// A drawing as an editor shows it without paint: thin outlines, with a mark at each node.

import { h, inNextFrame } from "./dom.js";
import { geometryOf } from "./geometry.js";

const NODE_PX = 5;
const MAX_NODES = 6000; // in view. More would hide the outlines, so they wait for a closer look.
const INK = "#23232b";
const NODE_COLOR = "#5555d2";

/** It fills the stage, and draws only what is in view, so its lines are as thin at any zoom. */
export class Outline {
  element = h("canvas", { class: "outline-view" });
  #viewport;
  #onDrawn;
  #geometry = null;
  #svg = null;

  /** `onDrawn(nodes, areMarked)` follows each drawing. */
  constructor(viewport, onDrawn) {
    this.#viewport = viewport;
    this.#onDrawn = onDrawn;
    new ResizeObserver(this.redraw).observe(this.element);
  }

  /** `svg` is a blob, or null for nothing. */
  async show(svg, box) {
    if (svg === this.#svg) return;
    this.#svg = svg;
    const text = await svg?.text();
    if (svg !== this.#svg) return;
    this.#geometry = svg && geometryOf(text, box);
    this.redraw();
  }

  redraw = inNextFrame(() => {
    const canvas = this.element;
    canvas.width = canvas.clientWidth * devicePixelRatio; // which also clears it
    canvas.height = canvas.clientHeight * devicePixelRatio;
    if (!this.#geometry) return;
    const [pen, { x, y, scale }] = [canvas.getContext("2d"), this.#viewport];
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.transform(scale, 0, 0, scale, x, y);
    Object.assign(pen, { lineWidth: 1 / scale, lineJoin: "round", strokeStyle: INK });
    pen.stroke(this.#geometry.path);
    const [left, top, width, height] = this.#viewport.visible;
    const { nodes } = this.#geometry;
    const inView = nodes.filter(
      ([across, down]) => across >= left && across <= left + width && down >= top && down <= top + height,
    );
    const areMarked = inView.length <= MAX_NODES;
    if (areMarked) markNodes(pen, inView, NODE_PX / scale);
    this.#onDrawn(nodes.length, areMarked);
  });
}

function markNodes(pen, nodes, side) {
  pen.fillStyle = NODE_COLOR;
  for (const [x, y] of nodes) pen.fillRect(x - side / 2, y - side / 2, side, side);
}
