// A set of fields, which the host checks as they change.

import { patiently, post } from "../host/api.js";
import { h } from "../ui/dom.js";
import { explain } from "../ui/notices.js";
import { Field } from "./field.js";
import { fits, fitting, only } from "./fitting.js";

const TYPING_MS = 600; // "3m" is no fault on its way to "3mm"

export const checkSettings = (values) => patiently(() => post("settings/check", values));

/** The setting that a problem is about: the one that it names, or else the first that its remedy or cause mentions. */
function fieldOf({ field, message, remedy = "" }, names) {
  const mentioned = [...`${remedy} ${message}`.matchAll(/`(\w+)[=`]/g)].map(([, name]) => name);
  return [field, ...mentioned].find((name) => names.includes(name));
}

/** Fires "input" at once, and "change" when the host has checked the values. */
export class Form extends EventTarget {
  accepted = {}; // each field's last value without a fault
  exact = {}; // as the host reads the values that it can read
  #fields;
  #subject = null;
  #checking = null;
  #marking;

  constructor(settings) {
    super();
    this.#fields = new Map(settings.map((setting) => [setting.name, new Field(setting)]));
    for (const { control } of this.#fields.values()) control.addEventListener("input", () => this.#changed(TYPING_MS));
    this.#offer();
  }

  field(name) {
    return this.#fields.get(name);
  }

  grid(names) {
    return h(
      "div",
      { class: "fields" },
      names.map((name) => this.field(name).element),
    );
  }

  /** All that differs from the defaults, also in fields that don't fit the job and are hidden. */
  get typed() {
    const entries = [...this.#fields].map(([name, field]) => [name, field.value]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  get values() {
    return fitting(this.typed, this.#subject);
  }

  /** What the settings are for, as `fitting.js` describes it. */
  set subject(subject) {
    if (JSON.stringify(subject) === JSON.stringify(this.#subject)) return;
    this.#subject = subject;
    this.#changed();
  }

  /** Fills in the named fields. Those that `values` lacks go back to their defaults. */
  set(values, names = Object.keys(values)) {
    for (const name of names.filter((one) => this.#fields.has(one))) {
      this.field(name).value = values[name];
      delete this.accepted[name];
    }
    this.#changed();
  }

  /** Marks the host's refusal at its field, until the next change. Returns the field, if it is about one on show. */
  blame(problem) {
    const offered = [...this.#fields.keys()].filter((name) => !this.field(name).element.hidden);
    const field = this.field(fieldOf(problem, offered));
    field?.mark(explain(problem));
    return field;
  }

  /** Marks every fault now. Resolves to the first field that has one. */
  async firstFault() {
    const { problems } = await checkSettings(this.values);
    return problems.map((problem) => this.blame(problem)).find(Boolean);
  }

  #offer() {
    const { typed } = this;
    for (const [name, { element }] of this.#fields) element.hidden = !fits(name, typed, this.#subject);
  }

  async #changed(delayMs = 0) {
    clearTimeout(this.#marking);
    this.#offer();
    this.dispatchEvent(new Event("input"));
    const { values } = this;
    const checking = (this.#checking = checkSettings(values));
    const { settings, problems } = await checking;
    if (checking !== this.#checking) return;
    const isFaulty = (name) => problems.some(({ field }) => field === name);
    this.accepted = { ...only(this.accepted, isFaulty), ...only(values, (name) => !isFaulty(name)) };
    this.exact = only(settings, (name) => !isFaulty(name));
    for (const [name, field] of this.#fields) if (!isFaulty(name)) field.mark("");
    this.#marking = setTimeout(() => problems.forEach((problem) => this.blame(problem)), delayMs);
    this.dispatchEvent(new Event("change"));
  }
}
