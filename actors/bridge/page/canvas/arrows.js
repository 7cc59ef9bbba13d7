// Drawing an arrow, or giving one a new end: by dragging a handle, by clicking its target, or by keyboard.

import { h, shortcuts } from "../ui/dom.js";
import * as commands from "./commands.js";
import { stepped } from "./sheet.js";

const DOUBLE_CLICK_PX = 6; // a second click this near the first is no place for an arrow to end
const HINT = "Click where the arrow should end, or choose a shape with N and P and press Enter. Esc cancels.";

/** An aim is `{ sheet, source }` for a new arrow, and `{ sheet, edge, end }` for one end of an arrow that is there. */
export class Arrows {
  target = null; // the shape that the arrow would end on now
  hint = h("p", { class: "floating arrow-hint", role: "status", hidden: true }, HINT);
  #board;
  #editor;
  #aim = null; // while no button is held

  constructor(board, editor) {
    this.#board = board;
    this.#editor = editor;
    board.stage.append(this.hint);
    board.stage.addEventListener("pointermove", (event) => this.#aim && this.#point(this.#aim, this.#placeAt(event)));
  }

  get isAiming() {
    return Boolean(this.#aim);
  }

  keys = shortcuts({
    n: () => this.#step(1),
    p: () => this.#step(-1),
    Enter: () => this.#finish(),
    Escape: () => this.cancel(),
  });

  /** Starts an arrow at the selected shape, or lets go of that end of the selected arrow. */
  begin(end = "target", click = null) {
    const aim = this.#aimOf(end);
    if (!aim) return false;
    this.#aim = { ...aim, click };
    this.hint.hidden = false;
    this.#board.stage.focus();
    this.#board.redraw();
  }

  /** A press on one of the selection's handles. */
  drag(down, end) {
    const aim = this.#aimOf(end);
    if (!aim) return;
    const onMove = (dx, dy, event) => this.#point(aim, this.#placeAt(event));
    this.#editor.follow(down, onMove, () => this.begin(end, down));
  }

  endAt(event) {
    const { clientX, clientY } = this.#aim.click ?? {};
    if (Math.hypot(event.clientX - clientX, event.clientY - clientY) < DOUBLE_CLICK_PX) return this.cancel();
    this.#point(this.#aim, this.#placeAt(event));
    this.#finish();
  }

  cancel() {
    this.#aim = this.target = this.#editor.draft = null;
    this.hint.hidden = true;
    this.#board.redraw();
  }

  #aimOf(end) {
    const [{ sheet }, { selection }] = [this.#board, this.#editor];
    const [id] = selection;
    if (selection.length !== 1) return null;
    if (sheet.routes.has(id)) return { sheet, edge: id, end };
    return sheet.isConnectable(id) ? { sheet, source: id } : null;
  }

  /** A shape's id, or else a point. */
  #placeAt(event) {
    const { sheet, viewport } = this.#board;
    const point = viewport.toContent(event);
    return sheet.terminalAt(point, this.#editor.paintedAt(event)) ?? point.map(Math.round);
  }

  #point({ sheet, source, edge, end }, place) {
    const isIdle = place === (source ?? sheet.cells.get(edge)[end]);
    const isUnknown = typeof place === "string" && !sheet.cells.has(place); // it has arrived since the gesture began
    this.target = typeof place === "string" ? place : null;
    if (isIdle || isUnknown) this.#editor.draft = null;
    else
      this.#editor.draft = edge ? commands.reconnect(sheet, edge, end, place) : commands.connect(sheet, source, place);
    this.#board.redraw();
  }

  #step(by) {
    const { sheet, source } = this.#aim;
    const ids = sheet.nodes.map(({ id }) => id).filter((id) => id !== source && sheet.isConnectable(id));
    const id = stepped(ids, this.target, by);
    if (id === undefined) return;
    this.#point(this.#aim, id);
    this.#board.announce(sheet.labelOf(id) || "A shape");
    this.#board.viewport.reveal(sheet.box(id));
  }

  #finish() {
    const { draft } = this.#editor;
    this.cancel();
    if (draft) this.#board.commit(draft);
  }
}
