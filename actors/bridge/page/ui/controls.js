// A form's controls for declared settings. Their values are in the loose forms that the host takes.

import { SETTINGS } from "../host/declared.js";
import { field, h, select } from "./dom.js";

const SLIDER_STEPS = 20;
const READERS = { flag: Boolean, integer: Number, number: Number };

const isSlider = ({ type, least, most, default: usual }) => type === "number" && ![least, most, usual].includes(null);

function control(setting) {
  const { name, type, help: title, least: min, most: max } = setting;
  const placeholder = [setting.unset, setting.example].filter(Boolean).join("; or ");
  if (type === "choice") return select({ name, title }, setting.choices);
  if (type === "flag") return h("input", { name, title, type: "checkbox" });
  if (type === "text") return h("input", { name, title, placeholder, autocomplete: "off", spellcheck: "false" });
  if (isSlider(setting)) return h("input", { name, title, type: "range", min, max, step: (max - min) / SLIDER_STEPS });
  return h("input", { name, title, type: "number", placeholder, min, max, step: type === "number" && "any" });
}

export function fieldFor(setting) {
  const made = control(setting);
  show(made, setting.default);
  if (setting.type === "flag") return h("label", { class: "check" }, made, setting.title);
  const labelled = field(setting.title, made);
  labelled.classList.toggle("wide", setting.type === "choice" || isSlider(setting));
  return labelled;
}

export function show(control, value) {
  if (control.type === "checkbox") control.checked = Boolean(value);
  else control.value = String(value ?? "");
}

/** What differs from the defaults, from a form's entries by name. */
export function valuesOf(entries, settings = SETTINGS) {
  const isGiven = ({ name, default: usual }) => entries[name]?.trim() && entries[name] !== String(usual);
  const read = ({ name, type }) => (READERS[type] ?? String)(entries[name]);
  return Object.fromEntries(settings.filter(isGiven).map((setting) => [setting.name, read(setting)]));
}
