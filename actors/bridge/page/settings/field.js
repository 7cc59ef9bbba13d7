// One declared setting's control, with its label and its fault. Values are text, in the loose forms that the host takes.

import { FORMATS } from "../host/declared.js";
import { h, select } from "../ui/dom.js";
import { decimal } from "../ui/words.js";

const SLIDER_STEPS = 20;
const WIDE = ["palette", "recolor", "crop", "at", "loop"];

let serial = 0;

const isSlider = ({ type, least, most, default: usual }) => type === "number" && ![least, most, usual].includes(null);

function formatList(attributes) {
  const group = (label, formats) =>
    h(
      "optgroup",
      { label },
      formats.map(({ name, title, purpose }) => h("option", { value: name, title: purpose }, title)),
    );
  const pictures = FORMATS.filter(({ name, is_still }) => is_still || name === "svg");
  const animations = FORMATS.filter((format) => !pictures.includes(format));
  return h("select", attributes, group("Pictures", pictures), group("Animations", animations));
}

function controlFor(setting, attributes) {
  const { name, type, least: min, most: max } = setting;
  if (name === "format") return formatList(attributes);
  if (type === "choice") return select(attributes, setting.choices);
  if (type === "flag") return h("input", { ...attributes, type: "checkbox" });
  if (isSlider(setting))
    return h("input", { ...attributes, type: "range", min, max, step: (max - min) / SLIDER_STEPS });
  // Numbers are text too: a number field reads a typo as empty, and the setting would be left out in silence.
  return h("input", {
    ...attributes,
    placeholder: setting.unset || (setting.example && `e.g. ${setting.example}`),
    inputmode: { integer: "numeric", number: "decimal" }[type],
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
  });
}

/** A stored value as a person would type it. */
export function typed(name, value) {
  if (typeof value === "boolean") return value;
  if (Array.isArray(value)) return value.map(decimal).join(name === "size" ? "x" : ", ");
  return decimal(value ?? "");
}

export class Field {
  #fault;

  constructor(setting) {
    const id = `setting-${serial++}`;
    this.setting = setting;
    this.control = controlFor(setting, { id, name: setting.name, "aria-describedby": `${id}-fault` });
    this.#fault = h("p", { id: `${id}-fault`, class: "problem", role: "alert" });
    const label = h("label", { for: id }, setting.title);
    const isFlag = setting.type === "flag";
    this.element = h("div", { class: isFlag ? "check" : "field", title: setting.help }, [
      ...(isFlag ? [this.control, label] : [label, this.control]),
      this.#fault,
    ]);
    this.element.classList.toggle(
      "wide",
      setting.type === "choice" || isSlider(setting) || WIDE.includes(setting.name),
    );
    this.value = undefined;
  }

  /** Undefined while it is at its default. */
  get value() {
    const { control } = this;
    if (control.type === "checkbox") return control.checked || undefined;
    const text = control.value.trim();
    return text && text !== String(this.setting.default) ? text : undefined;
  }

  set value(value) {
    const shown = typed(this.setting.name, value ?? this.setting.default);
    if (this.control.type === "checkbox") this.control.checked = Boolean(shown);
    else this.control.value = shown;
  }

  /** Empty text takes the mark away. */
  mark(text) {
    if (text !== this.#fault.textContent) this.#fault.textContent = text;
    this.control.setAttribute("aria-invalid", Boolean(text));
  }
}
