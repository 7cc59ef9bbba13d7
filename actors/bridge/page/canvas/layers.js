// The list of a page's layers, from the top down: adding, renaming, reordering, hiding, locking and deleting them.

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
    const { layers, view } = board.sheet;
    const control = (key, name, label, action, isPossible = true) =>
      iconButton(name, label, action, { "data-key": `${key} ${layer.id}`, disabled: !view.writable || !isPossible });
    const restack = (way, to, last) => {
      const move = () => board.commit(commands.restackLayer(board.sheet, layer, to));
      return control(way, way, `Move ${layer.name} ${way}`, move, layer.id !== last.id);
    };
    // The first click of two puts another layer's button under the pointer.
    const remove = (event) => event.detail < 2 && board.commit(commands.removeLayer(board.sheet, layer));
    const toggle = (name, verb, change) =>
      control(Object.keys(change), name, `${verb} ${layer.name}`, () =>
        board.commit(commands.setLayer(board.sheet, layer, change)),
      );
    const takesSelection = isOpen(layer) && board.editor.selection.some((id) => board.sheet.layerOf(id) !== layer.id);
    return h("div", {}, [
      h("p", {}, h("span", { title: layer.name }, layer.name), isReceiving && h("small", {}, "takes new shapes")),
      takesSelection &&
        control("take", "apply", `Move the selection to ${layer.name}`, () => board.editor.moveTo(layer)),
      control("name", "pen", `Rename ${layer.name}`, () => this.#rename(layer)),
      restack("up", "forward", layers.at(-1)),
      restack("down", "backward", layers[0]),
      layer.visible ? toggle("visible", "Hide", { visible: false }) : toggle("hidden", "Show", { visible: true }),
      layer.locked ? toggle("locked", "Unlock", { locked: false }) : toggle("unlocked", "Lock", { locked: true }),
      control("remove", "trash", `Delete ${layer.name} and its shapes`, remove, layers.length > 1 && !layer.locked),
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
