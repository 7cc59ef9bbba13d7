// The list of a page's layers, from the top down: adding, renaming, hiding and locking them.

import { button, h, iconButton } from "../ui/dom.js";
import * as commands from "./commands.js";
import { askName, unusedName } from "./names.js";

export class Layers {
  element = h("div", { class: "layers" });
  #board;

  constructor(board) {
    this.#board = board;
  }

  rows() {
    const { sheet } = this.#board;
    const receiving = sheet.layers.findLast(isOpen); // the host's choice, too
    return [
      ...sheet.layers.toReversed().map((layer) => this.#row(layer, layer.id === receiving?.id)),
      button("Add a layer", () => this.#add(), { icon: "add", class: "plain", disabled: !sheet.view?.writable }),
    ];
  }

  #row(layer, isReceiving) {
    const board = this.#board;
    const control = (key, name, label, action) =>
      iconButton(name, label, action, { "data-key": `${key} ${layer.id}`, disabled: !board.sheet.view.writable });
    const toggle = (name, verb, change) =>
      control(Object.keys(change), name, `${verb} ${layer.name}`, () =>
        board.commit(commands.setLayer(board.sheet, layer, change)),
      );
    const takesSelection = isOpen(layer) && board.editor.selection.some((id) => board.sheet.layerOf(id) !== layer.id);
    return h("div", {}, [
      h("span", {}, layer.name),
      isReceiving && h("small", {}, "takes new shapes"),
      takesSelection &&
        control("take", "apply", `Move the selection to ${layer.name}`, () => board.editor.moveTo(layer)),
      control("name", "pen", `Rename ${layer.name}`, () => this.#rename(layer)),
      layer.visible ? toggle("visible", "Hide", { visible: false }) : toggle("hidden", "Show", { visible: true }),
      layer.locked ? toggle("locked", "Unlock", { locked: false }) : toggle("unlocked", "Lock", { locked: true }),
    ]);
  }

  #add() {
    const { sheet } = this.#board;
    const add = (name) => this.#board.commit(commands.addLayer(sheet, name));
    askName("Add a layer", unusedName("Layer ", sheet.layers), "Add", add);
  }

  #rename(layer) {
    const { sheet } = this.#board; // as it is now, so that a rename made while the dialog is open is a conflict
    const rename = (name) => this.#board.commit(commands.setLayer(sheet, layer, { name }));
    askName("Rename the layer", layer.name, "Rename", rename);
  }
}

const isOpen = (layer) => layer.visible && !layer.locked;
