// What stands beside a picture: tabs of controls, over the Download button. On a phone the tabs fold away.

import { button, h, iconButton } from "./dom.js";
import { menu, withdrawEarlierToasts } from "./notices.js";

export class Sidebar {
  #panes;
  #tabs;
  #progress = h("output", { class: "progress" });
  #opener = iconButton("adjust", "Settings", () => this.setOpen(!this.isOpen), { class: "opener" });

  /** `tabs` has each tab's content by its name. `more()` gives the items of the menu beside Download. */
  constructor({ head, tabs, format, onDownload, more }) {
    const names = Object.keys(tabs);
    this.#panes = names.map((name) => h("div", { class: "pane", role: "group", "aria-label": name }, tabs[name]));
    this.#tabs = names.map((name) => button(name, () => this.show(name), { value: name }));
    const download = (event) => {
      if (event.detail > 1) return; // the second click of two would order the same file again
      withdrawEarlierToasts();
      onDownload();
    };
    this.download = button("Download", download, { icon: "download", class: "primary", title: "Ctrl+Enter" });
    const others = iconButton("more", "More", () => menu(others, more().filter(Boolean)), {
      class: "",
      "aria-haspopup": "menu",
    });
    this.element = h("div", { class: "sidebar" }, [
      h("div", { class: "sheet" }, [
        h("header", {}, head, names.length > 1 && h("div", { class: "segments" }, this.#tabs)),
        ...this.#panes,
      ]),
      h("footer", {}, this.#progress, this.#opener, format, this.download, others),
    ]);
    format?.addEventListener("input", () => this.show(names.at(-1)));
    new MutationObserver(() => this.#flagFaults()).observe(this.element, {
      subtree: true,
      attributeFilter: ["aria-invalid"],
    });
    this.show(names[0]);
    this.setOpen(false);
  }

  get isOpen() {
    return this.element.classList.contains("open");
  }

  set progress(text) {
    this.#progress.textContent = text;
  }

  setOpen(isOpen) {
    this.element.classList.toggle("open", isOpen);
    this.#opener.ariaExpanded = isOpen;
  }

  show(name) {
    for (const [index, tab] of this.#tabs.entries()) {
      tab.ariaPressed = tab.value === name;
      this.#panes[index].hidden = tab.value !== name;
    }
  }

  /** Brings a field into view, with the focus. */
  reveal({ control }) {
    this.setOpen(true);
    this.show(this.#tabs[this.#panes.findIndex((pane) => pane.contains(control))].value);
    control.focus();
    control.parentElement.scrollIntoView({ block: "nearest" });
  }

  #flagFaults() {
    const faulty = this.#panes.map((pane) => Boolean(pane.querySelector("[aria-invalid=true]")));
    this.#tabs.forEach((tab, index) => tab.classList.toggle("faulty", faulty[index]));
    this.#opener.classList.toggle("faulty", faulty.includes(true));
  }
}
