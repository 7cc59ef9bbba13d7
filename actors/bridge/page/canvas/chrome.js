// What stands around the stage: the toolbar, the pages, the layers, and edits that were refused.

import { button, h, icon, iconButton, refill, withCommands } from "../ui/dom.js";
import { explain, menu, popover } from "../ui/notices.js";
import { baseName, count } from "../ui/words.js";
import { blockedStep, refusedEdit, refusedOnAnother } from "./choices.js";
import { Layers } from "./layers.js";
import { Pages } from "./pages.js";

function savingState({ unsent, refused }, view) {
  if (unsent.length) return `${count(unsent.length, "edit")} to save`;
  if (refused.length) return `${count(refused.length, "edit")} not saved`;
  return !view ? "" : view.writable ? "Saved" : "Read only";
}

export class Chrome {
  #board;
  #drawn = new Map();
  #name = h("span");
  #saving = h("output", { class: "saving" });
  #undo = iconButton("undo", "Undo (Ctrl+Z)", () => this.#board.edits.undo());
  #redo = iconButton("redo", "Redo (Ctrl+Shift+Z)", () => this.#board.edits.redo());
  #remove = iconButton("trash", "Delete (Del)", () => this.#board.editor.remove());
  #connect = iconButton("open", "Draw an arrow (A)", () => this.#board.editor.arrows.begin());
  #trace = button("Trace", (event) => this.#offerTracing(event.currentTarget), {
    icon: "pen",
    class: "plain",
    title: "Trace the selected picture",
    "aria-haspopup": "menu",
  });
  #layers;
  #pages;
  banner = h("div", { class: "banner", role: "alert" });

  constructor(board, onSettings) {
    this.#board = board;
    this.#layers = new Layers(board);
    this.#pages = new Pages(board);
    this.pages = this.#pages.element;
    const onclick = (event) => board.files.offer(event.currentTarget);
    this.dropSettings = button("", onSettings, {
      icon: "adjust",
      class: "plain drop-settings",
      hidden: true,
      title: "Dropped files are traced with these",
    });
    this.toolbar = h("div", { class: "toolbar" }, [
      h("button", { type: "button", class: "plain file", "aria-haspopup": "menu", onclick }, this.#name, icon("down")),
      this.#saving,
      this.dropSettings,
      this.#trace,
      this.#undo,
      this.#redo,
      iconButton("shape", "Add a shape", () => board.addShape()),
      this.#connect,
      this.#remove,
      button("Layers", (event) => popover(event.currentTarget, this.#layers.element), {
        icon: "layers",
        class: "plain",
      }),
    ]);
  }

  draw() {
    const { path, sheet, edits, editor, problem } = this.#board;
    this.#name.textContent = baseName(path);
    this.#name.title = path;
    this.#saving.textContent = savingState(edits, sheet.view);
    this.#undo.disabled = !edits.canUndo;
    this.#redo.disabled = !edits.canRedo;
    this.#remove.disabled = !editor.selection.length;
    this.#connect.disabled = editor.selection.length !== 1 || !sheet.isConnectable(editor.selection[0]);
    this.#trace.hidden = !editor.selection.some((id) => sheet.isTraceable(id));
    const { pages, writable } = sheet.view ?? {};
    this.#keep(this.pages, [sheet.pages, pages, sheet.id, writable], () => this.#pages.tabs());
    const selectedLayers = [...new Set(editor.selection.map((id) => sheet.layerOf(id)))];
    this.#keep(this.#layers.element, [sheet.layers, selectedLayers, writable], () => this.#layers.rows());
    const [refused] = edits.refused;
    const { blocked } = edits;
    const said = [refused?.key, edits.refused.length, refused && sheet.basis, blocked?.step.commit, problem?.message];
    const [otherPath, others] = this.#board.refusedElsewhere ?? [];
    this.#keep(this.banner, [...said, blocked?.problem.message, otherPath, others?.refused.length], () => {
      if (blocked) return blockedStep(this.#board, blocked);
      if (refused) return refusedEdit(this.#board, refused);
      if (problem) return [h("p", {}, withCommands(explain(problem)))];
      return others ? refusedOnAnother(this.#board, otherPath, others.refused.length) : [];
    });
  }

  /** Rebuilds a part only when what it shows has changed. */
  #keep(part, state, build) {
    const key = JSON.stringify(state);
    if (key !== this.#drawn.get(part)) refill(part, build());
    this.#drawn.set(part, key);
  }

  #offerTracing(anchor) {
    const board = this.#board;
    const { sheet, editor } = board;
    const item = (label, wish, hint) => [label, () => board.trace(wish), hint];
    const asShapes = [
      null,
      item("Beside it, as shapes", { as: "shapes" }, "to restyle in draw.io"),
      item("In its place, as shapes", { as: "shapes", replace: true }),
    ];
    const hasClip = editor.selection.some((id) => sheet.cells.get(id).kind === "clip");
    menu(anchor, [item("Beside it", {}), item("In its place", { replace: true }), ...(hasClip ? [] : asShapes)]);
  }
}
