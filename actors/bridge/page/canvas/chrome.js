// What stands around the stage: the toolbar, the pages, the layers, and edits that were refused.

import { newKey } from "../host/api.js";
import { button, field, h, icon, iconButton, refill } from "../ui/dom.js";
import { dialog, explain, popover } from "../ui/notices.js";
import { baseName, count } from "../ui/words.js";
import { blockedStep, refusedEdit } from "./choices.js";
import * as commands from "./commands.js";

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
  #layers = h("div", { class: "layers" });
  pages = h("div", { class: "pages", role: "group", "aria-label": "Pages" });
  banner = h("div", { class: "banner", role: "alert" });

  constructor(board, onSettings) {
    this.#board = board;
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
      this.#undo,
      this.#redo,
      iconButton("shape", "Add a shape", () => board.addShape()),
      this.#remove,
      button("Layers", (event) => popover(event.currentTarget, this.#layers), { icon: "layers", class: "plain" }),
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
    this.#keep(this.pages, [sheet.view?.pages, sheet.id], () => this.#pageTabs(sheet));
    this.#keep(this.#layers, sheet.layers, () => sheet.layers.toReversed().map((layer) => this.#layerRow(layer)));
    const [refused] = edits.refused;
    const { blocked } = edits;
    const said = [refused?.key, edits.refused.length, refused && sheet.basis, blocked?.step.commit, problem?.message];
    this.#keep(this.banner, [...said, blocked?.problem.message], () => {
      if (blocked) return blockedStep(this.#board, blocked);
      if (refused) return refusedEdit(this.#board, refused);
      return problem ? [h("p", {}, explain(problem))] : [];
    });
  }

  /** Rebuilds a part only when what it shows has changed. */
  #keep(part, state, build) {
    const key = JSON.stringify(state);
    if (key !== this.#drawn.get(part)) refill(part, build());
    this.#drawn.set(part, key);
  }

  #pageTabs(sheet) {
    const board = this.#board;
    const pages = sheet.view?.pages ?? [];
    const tab = (page) =>
      button(page.name, () => board.open(board.path, page.id), {
        class: "plain",
        "data-key": page.id,
        "aria-pressed": String(page.id === sheet.id),
        title: "Double-click to rename",
        ondblclick: () => this.#rename(page),
      });
    return [
      ...pages.map(tab),
      sheet.view?.writable && iconButton("add", "Add a page", () => this.#addPage(pages.length + 1)),
    ];
  }

  async #addPage(number) {
    const [board, id] = [this.#board, newKey()];
    board.commit(commands.onCanvas(board.sheet, "adding a page", { op: "add_page", id, name: `Page-${number}` }));
    await board.edits.settled();
    await board.open(board.path, id);
  }

  #rename(page) {
    const board = this.#board;
    const { sheet } = board; // as it is now, so that a rename made while the dialog is open is a conflict
    dialog(
      "Rename the page",
      field("Name", h("input", { name: "name", value: page.name, required: true })),
      "Rename",
      ({ name }) =>
        board.commit(commands.onCanvas(sheet, `the page name “${name}”`, { op: "rename_page", page: page.id, name })),
    );
  }

  #layerRow(layer) {
    const board = this.#board;
    const toggle = (name, label, change) =>
      iconButton(name, `${label} ${layer.name}`, () => board.commit(commands.setLayer(board.sheet, layer, change)), {
        "data-key": `${Object.keys(change)} ${layer.id}`,
      });
    return h("div", {}, [
      h("span", {}, layer.name),
      layer.visible ? toggle("visible", "Hide", { visible: false }) : toggle("hidden", "Show", { visible: true }),
      layer.locked ? toggle("locked", "Unlock", { locked: false }) : toggle("unlocked", "Lock", { locked: true }),
    ]);
  }
}
