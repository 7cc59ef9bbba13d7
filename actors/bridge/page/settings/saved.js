// Settings that are kept under a name, in this browser, for all of the session's tabs.

import { storageKey } from "../host/api.js";
import { field, h, icon } from "../ui/dom.js";
import { dialog, menu } from "../ui/notices.js";
import { only } from "./fitting.js";

const KEY = storageKey("saved settings");
const MAX_NAME_LENGTH = 60;

const read = () => new Map(JSON.parse(localStorage.getItem(KEY)));
const isSame = (one, other) => Object.keys({ ...one, ...other }).every((name) => one[name] === other[name]);

export class SavedSettings {
  #form;
  #names;
  #onFault;
  #label = h("span");

  /** `names` are the fields that are saved. `onFault(field)` shows one whose value can't be. */
  constructor(form, names, onFault) {
    this.#form = form;
    this.#names = names;
    this.#onFault = onFault;
    const attributes = { type: "button", class: "plain saved", title: "Saved settings", "aria-haspopup": "menu" };
    this.element = h(
      "button",
      { ...attributes, onclick: () => this.#offer() },
      icon("saved"),
      this.#label,
      icon("down"),
    );
    form.addEventListener("input", () => this.#draw());
    addEventListener("storage", (event) => event.key === KEY && this.#draw());
    this.#draw();
  }

  get #values() {
    return only(this.#form.typed, (name) => this.#names.includes(name));
  }

  get #nameInUse() {
    return [...read()].findLast(([, values]) => isSame(values, this.#values))?.[0];
  }

  #draw() {
    this.#label.textContent = this.#nameInUse ?? (isSame(this.#values, {}) ? "Default settings" : "Your own settings");
  }

  #offer() {
    const inUse = this.#nameInUse;
    const saved = [...read()].sort(([one], [other]) => one.localeCompare(other));
    const use = ([name, values]) => [name, () => this.#form.set(values, this.#names), name === inUse && "in use"];
    menu(this.element, [
      use(["Default settings", {}]),
      ...saved.map(use),
      null,
      ["Save these settings…", () => this.#askName()],
      ...(inUse ? [[`Delete “${inUse}”`, () => this.#change((all) => all.delete(inUse))]] : []),
    ]);
  }

  async #askName() {
    const fault = await this.#form.firstFault();
    if (fault) return this.#onFault(fault);
    const input = h("input", { name: "name", required: true, pattern: ".*\\S.*", maxlength: MAX_NAME_LENGTH });
    const hint = h("small", {}, "Times, the crop and recolouring belong to one file, and are not saved.");
    let warnedOf = null;
    dialog("Save these settings", h("div", {}, field("Name", input), hint), "Save", () => {
      const name = input.value.trim().normalize();
      if (read().has(name) && warnedOf !== name) {
        warnedOf = name;
        throw { message: `There are settings named “${name}”.`, remedy: "Save again to replace them." };
      }
      this.#change((all) => {
        all.delete(name); // of equal settings, the newest gives its name
        all.set(name, this.#values);
      });
    });
  }

  /** It reads them anew, because another tab may have saved some. */
  #change(edit) {
    const all = read();
    edit(all);
    localStorage.setItem(KEY, JSON.stringify([...all]));
    this.#draw();
  }
}
