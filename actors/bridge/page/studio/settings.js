// The form of tracing settings. Its values are in the loose forms that the host takes.

import { button, field, h, select } from "../ui/dom.js";

const PRESETS = {
  auto: "Automatic",
  logo: "Logo",
  illustration: "Illustration",
  photo: "Photo",
  lineart: "Line art",
  pixel: "Pixel art",
  centerline: "Centre lines",
  cut: "For cutting",
};
const BACKGROUNDS = { "": "Keep", border: "Remove from the edges", all: "Remove everywhere" };
const NUMBERS = ["colors", "detail", "max_size", "min_feature"];
const DEFAULTS = { preset: "auto", detail: "0.5" };
const OF_ONE_FILE = ["crop", "start", "end", "fps"];

const text = (name, placeholder) => h("input", { name, placeholder, autocomplete: "off", spellcheck: "false" });
const numeric = (name, placeholder, more) => h("input", { name, placeholder, type: "number", min: 1, ...more });
const group = (title, ...fields) => h("fieldset", {}, h("legend", {}, title), fields);
const row = (...fields) => h("div", { class: "row" }, fields);

export class SettingsForm {
  #clip = group(
    "Clip",
    row(field("From", text("start", "0:00")), field("To", text("end", "end")), field("Frames/s", text("fps", "all"))),
  );

  constructor(onChange, onCropToView) {
    const oninput = (event) => onChange(event.target.name);
    this.element = h("form", { class: "settings", oninput, onsubmit: (event) => event.preventDefault() }, [
      group(
        "Look",
        field("Preset", select({ name: "preset" }, PRESETS)),
        field(
          "Detail",
          h("input", { name: "detail", type: "range", min: 0, max: 1, step: 0.05, value: DEFAULTS.detail }),
        ),
        row(field("Colours", numeric("colors", "auto", { max: 256 })), field("Palette", text("palette", "#fff, navy"))),
        field("Background", select({ name: "remove_background" }, BACKGROUNDS)),
        row(
          field("Shapes", select({ name: "layering" }, { "": "Stacked", cutout: "Cut out" })),
          field("Smallest (px)", numeric("min_feature", "auto", { min: 0, step: "any" })),
        ),
      ),
      group(
        "Pixels",
        row(field("Longer side", numeric("max_size", "full")), field("Crop", text("crop", "x, y, w, h"))),
        row(
          button("Crop to view", onCropToView),
          button("Reset all", () => this.set({}, { all: true })),
        ),
      ),
      this.#clip,
    ]);
    this.onChange = onChange;
  }

  /** What applies to any file, and also to one dropped on the canvas. */
  get shared() {
    return this.#values((name) => !OF_ONE_FILE.includes(name));
  }

  get own() {
    return this.#values((name) => OF_ONE_FILE.includes(name));
  }

  set isClip(isClip) {
    this.#clip.hidden = !isClip;
  }

  /** Replaces one file's settings, or with `all` the shared ones too. */
  set(values, { all = false } = {}) {
    for (const control of this.element.querySelectorAll("[name]")) {
      if (!all && !OF_ONE_FILE.includes(control.name)) continue;
      control.value = String(values[control.name] ?? DEFAULTS[control.name] ?? "");
    }
    this.onChange();
  }

  #values(wanted) {
    const given = [...new FormData(this.element)].filter(
      ([name, value]) => wanted(name) && value.trim() && value !== DEFAULTS[name],
    );
    return Object.fromEntries(given.map(([name, value]) => [name, NUMBERS.includes(name) ? Number(value) : value]));
  }
}
