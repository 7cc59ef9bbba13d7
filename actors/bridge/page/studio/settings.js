// The studio's form: every setting, in three tabs. A refresh keeps what is in it.

import { storageKey } from "../host/api.js";
import { SETTINGS, settingsIn } from "../host/declared.js";
import { fileOptions } from "../settings/file.js";
import { only } from "../settings/fitting.js";
import { Form } from "../settings/form.js";
import { paletteOpener } from "../settings/palette.js";
import { Swatches } from "../settings/swatches.js";
import { button, h } from "../ui/dom.js";

const KEY = storageKey("studio settings");
const FIRST_LOOK = ["preset", "detail", "remove_background", "colors", "min_feature"];

const namesOf = (settings) => settings.map(({ name }) => name);

// Another file would lack the colours that are changed in this one.
export const OWN = [...namesOf(SETTINGS.filter((setting) => setting.per_file)), "recolor"];
export const SHARED = namesOf(SETTINGS).filter((name) => !OWN.includes(name));

export class StudioForm extends Form {
  swatches = new Swatches(this);

  constructor() {
    super(SETTINGS);
  }

  restore() {
    this.set(JSON.parse(sessionStorage.getItem(KEY)) ?? {}, SHARED);
    this.addEventListener("input", () => sessionStorage.setItem(KEY, JSON.stringify(this.forAll)));
  }

  /** What applies to every file in the studio. */
  get forAll() {
    return only(this.typed, (name) => SHARED.includes(name));
  }

  get own() {
    return only(this.typed, (name) => OWN.includes(name));
  }

  /** What also applies to a file that is dropped on the canvas. */
  get shared() {
    return only(this.accepted, (name) => SHARED.includes(name) && this.field(name).setting.group !== "Output");
  }

  tabs(onCropToView) {
    const laterLook = namesOf(settingsIn("Look")).filter((name) => !FIRST_LOOK.includes(name));
    this.field("palette").control.after(paletteOpener(this));
    return {
      Look: [
        this.grid(FIRST_LOOK),
        h("section", { class: "colours" }, h("h3", {}, "The result's colours"), this.swatches.element),
        this.grid(["recolor", ...laterLook]),
      ],
      Source: [
        this.grid(namesOf(settingsIn("Clip"))),
        h("section", {}, this.grid(["crop"]), button("Crop to view", onCropToView, { icon: "crop" })),
        this.grid(namesOf(settingsIn("Pixels")).filter((name) => name !== "crop")),
      ],
      File: fileOptions(this),
    };
  }
}
