// The form of tracing settings.

import { SETTINGS, settingsIn } from "../host/declared.js";
import { fieldFor, show, valuesOf } from "../ui/controls.js";
import { button, h } from "../ui/dom.js";

const OFFERED = SETTINGS.filter((setting) => setting.group !== "Output");

const group = (title, ...more) =>
  h("fieldset", {}, h("legend", {}, title), h("div", { class: "fields" }, settingsIn(title).map(fieldFor)), more);

export class SettingsForm {
  #clip = group("Clip");

  constructor(onChange, onCropToView) {
    const oninput = (event) => onChange(event.target.name);
    const buttons = [button("Crop to view", onCropToView), button("Reset all", () => this.set({}, { all: true }))];
    this.element = h("form", { class: "settings", oninput, onsubmit: (event) => event.preventDefault() }, [
      group("Look"),
      group("Pixels", h("div", { class: "row" }, buttons)),
      this.#clip,
    ]);
    this.onChange = onChange;
  }

  /** What applies to any file, and also to one dropped on the canvas. */
  get shared() {
    return this.#values((setting) => !setting.per_file);
  }

  get own() {
    return this.#values((setting) => setting.per_file);
  }

  set isClip(isClip) {
    this.#clip.hidden = !isClip;
  }

  /** Replaces one file's settings, or with `all` the shared ones too. */
  set(values, { all = false } = {}) {
    for (const { name, default: usual } of OFFERED.filter((setting) => all || setting.per_file))
      show(this.element.elements.namedItem(name), values[name] ?? usual);
    this.onChange();
  }

  #values(wanted) {
    return valuesOf(Object.fromEntries(new FormData(this.element)), OFFERED.filter(wanted));
  }
}
