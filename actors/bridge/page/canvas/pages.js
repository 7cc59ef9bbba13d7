// The tabs of a canvas's pages: opening, adding, renaming, reordering and deleting them.

import { newKey } from "../host/api.js";
import { button, drag, h, iconButton, shortcuts } from "../ui/dom.js";
import { menu } from "../ui/notices.js";
import * as commands from "./commands.js";
import { askName, unusedName } from "./names.js";

const SLOP_PX = 6;

export class Pages {
  element = h("div", { class: "pages", role: "group", "aria-label": "Pages" });
  #board;

  constructor(board) {
    this.#board = board;
  }

  tabs() {
    const { sheet } = this.#board;
    const tabs = sheet.pages.map((page) => this.#tab(page));
    if (!sheet.view?.writable) return tabs;
    const open = sheet.pages.find(({ id }) => id === sheet.id);
    const attributes = { "aria-haspopup": "menu", "data-key": "actions", disabled: !open };
    return [
      ...tabs,
      iconButton("more", "Page actions", (event) => this.#offer(event.currentTarget, open), attributes),
      iconButton("add", "Add a page", () => this.#add(), { "data-key": "add" }),
    ];
  }

  #tab(page) {
    const board = this.#board;
    const { sheet } = board;
    const editing = {
      title: "Double-click to rename, drag to reorder",
      ondblclick: () => this.#rename(page),
      onpointerdown: (down) => down.button === 0 && this.#drag(down, page),
      oncontextmenu: (event) => (event.preventDefault(), this.#offer(event.currentTarget, page)),
      onkeydown: shortcuts({
        "Alt+ArrowLeft": () => this.#moveTo(page, this.#indexOf(page) - 1),
        "Alt+ArrowRight": () => this.#moveTo(page, this.#indexOf(page) + 1),
        F2: () => this.#rename(page),
      }),
    };
    return button(page.name, () => board.open(board.path, page.id), {
      class: "plain",
      "data-key": `page ${page.id}`,
      "aria-pressed": String(page.id === sheet.id),
      disabled: !sheet.view.pages.some(({ id }) => id === page.id), // only the host can draw it
      ...(sheet.view.writable ? editing : {}),
    });
  }

  #offer(anchor, page) {
    const [index, last] = [this.#indexOf(page), this.#board.sheet.pages.length - 1];
    const items = [
      ["Rename…", () => this.#rename(page)],
      ["Duplicate", () => this.#add(page)],
      index > 0 && ["Move left", () => this.#moveTo(page, index - 1), "Alt+←"],
      index < last && ["Move right", () => this.#moveTo(page, index + 1), "Alt+→"],
      last > 0 && ["Delete the page", () => this.#remove(page)],
    ];
    menu(anchor, items.filter(Boolean));
  }

  #indexOf(page) {
    return this.#board.sheet.pages.findIndex(({ id }) => id === page.id);
  }

  async #add(original) {
    const board = this.#board;
    const { path, sheet } = board;
    const page = { id: newKey(), name: original ? `${original.name} copy` : unusedName("Page-", sheet.pages) };
    board.commit(commands.addPage(sheet, page, original));
    await board.edits.settled();
    if (board.path === path && board.sheet.id === sheet.id) await board.open(path, page.id);
  }

  #rename(page) {
    const board = this.#board;
    const { sheet } = board; // as it is now, so that a rename made while the dialog is open is a conflict
    askName("Rename the page", page.name, "Rename", (name) => board.commit(commands.renamePage(sheet, page, name)));
  }

  #moveTo(page, index) {
    const { sheet } = this.#board;
    const isElsewhere = index !== this.#indexOf(page) && index >= 0 && index < sheet.pages.length;
    if (isElsewhere) this.#board.commit(commands.movePage(sheet, page, index));
  }

  #remove(page) {
    const board = this.#board;
    const { sheet } = board;
    const neighbour = sheet.pages[this.#indexOf(page) + 1] ?? sheet.pages.at(-2);
    board.commit(commands.removePage(sheet, page));
    if (page.id === sheet.id) board.open(board.path, neighbour.id);
    board.stage.focus();
  }

  #drag(down, page) {
    const tab = down.currentTarget;
    let isDragged = false;
    const move = ({ clientX }) => {
      isDragged ||= Math.abs(clientX - down.clientX) > SLOP_PX;
      if (isDragged) tab.style.translate = `${clientX - down.clientX}px`;
    };
    drag(tab, down, move, (completed, { clientX }) => {
      tab.style.translate = "";
      const others = [...this.element.querySelectorAll("[aria-pressed]")].filter((other) => other !== tab);
      const boxes = others.map((other) => other.getBoundingClientRect());
      if (completed && isDragged) this.#moveTo(page, boxes.filter(({ x, width }) => x + width / 2 < clientX).length);
    });
  }
}
