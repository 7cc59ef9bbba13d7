// The page: three views beside the task panel, and the ways in which files come in.

import { Board } from "./canvas/board.js";
import { isCanvasFile, isDrawing } from "./canvas/files.js";
import { checkAccess, sessionName, storageKey } from "./host/api.js";
import { FOLDERS } from "./host/declared.js";
import { Outbox } from "./host/outbox.js";
import { Upload } from "./host/upload.js";
import { isBundle, mayBeBundle, openBundle } from "./result/bundles.js";
import { Result } from "./result/result.js";
import { Studio } from "./studio/studio.js";
import { taskActions } from "./tasks/actions.js";
import { Panel } from "./tasks/panel.js";
import { Tasks } from "./tasks/store.js";
import { TYPING, button, h, iconButton, shortcuts } from "./ui/dom.js";
import { showHelp } from "./ui/help.js";
import { clearWhileLockedOut } from "./ui/locked.js";
import { ABOUT_THE_HOST, complain, toast, toasts, withdrawEarlierToasts, withdrawToasts } from "./ui/notices.js";
import { toggleTheme } from "./ui/theme.js";

const VIEWS = { studio: "Studio", result: "Result", canvas: "Canvas" };
const LAST_VIEW = storageKey("view");

/** For an address that names none: the canvas if it was linked to or last worked on, and else the studio. */
function usualView() {
  return new URLSearchParams(location.search).has("canvas") ? "canvas" : (localStorage.getItem(LAST_VIEW) ?? "studio");
}

class Page {
  tasks = new Tasks();
  outbox = new Outbox(
    this.tasks,
    (order, upload) => this.board.files.placeAsItIs(order, upload),
    (upload) => this.studio.addUploads([upload]),
  );
  actions = taskActions(this.tasks, this);
  #shown;
  #picker = h("input", { type: "file", multiple: true, hidden: true, onchange: () => this.#takePicked() });
  #offline = h(
    "span",
    { class: "offline", role: "status", hidden: true },
    button("Reconnecting…", () => this.panel.setOpen(true), { class: "plain", title: "How to start the host again" }),
  );
  #tabs = Object.entries(VIEWS).map(([value, label]) => button(label, () => this.show(value), { value }));

  constructor() {
    this.board = new Board(this, FOLDERS);
    this.studio = new Studio(this);
    this.result = new Result(this);
    this.panel = new Panel(this.tasks, this.actions);
    this.views = { studio: this.studio, result: this.result, canvas: this.board };
    const header = h("header", { class: "top" }, [
      h("h1", {}, h("img", { src: "icon.svg", alt: "" }), h("span", {}, "Inkreel")),
      h("nav", { class: "segments", "aria-label": "Views" }, this.#tabs),
      this.#offline,
      h("span", { class: "session", title: "This tab's session" }, sessionName),
      button("Add files", () => this.pickFiles(), { icon: "add", class: "add" }),
      this.panel.opener,
      iconButton("theme", "Light or dark", toggleTheme),
      iconButton("help", "Keys (?)", showHelp, { class: "plain help" }),
    ]);
    const main = h(
      "main",
      {},
      Object.values(this.views).map((view) => view.element),
    );
    document.body.append(header, main, this.panel.element, toasts, this.#picker);
  }

  async start() {
    if (!location.hash) history.replaceState(null, "", `#${usualView()}`);
    this.#route();
    this.studio.start();
    this.tasks.addEventListener("connection", () => this.#followConnection());
    const isPutRight = (about) => about !== ABOUT_THE_HOST && !this.tasks.byId.get(about)?.error;
    this.tasks.addEventListener("change", () => withdrawToasts(isPutRight));
    await Promise.all([this.board.start(), this.tasks.load()]);
    this.#listen();
    document.body.dataset.ready = "";
    await this.outbox.resume();
  }

  pickFiles() {
    this.#picker.click();
  }

  show(name, taskId = name === "result" && this.result.usualTaskId) {
    const hash = taskId ? `#result/${taskId}` : `#${name}`;
    if (hash !== location.hash) history.pushState(null, "", hash);
    this.#route();
  }

  view(task, { play = false } = {}) {
    this.show("result", task.id);
    if (play) this.result.play();
  }

  reveal(task) {
    this.show("canvas");
    return this.board.reveal(task.placement);
  }

  #followConnection() {
    const { connected } = this.tasks;
    this.#offline.hidden = connected;
    if (connected) withdrawToasts((about) => about === ABOUT_THE_HOST);
    else checkAccess();
  }

  #route() {
    const [name, taskId] = location.hash.slice(1).split("/");
    this.#shown = Object.hasOwn(VIEWS, name) ? name : "studio";
    if (this.#shown !== "result") localStorage.setItem(LAST_VIEW, this.#shown);
    // The canvas must not shift under an edit when a first task arrives.
    this.panel.followView({ isExpected: this.#shown === "canvas" });
    for (const [other, view] of Object.entries(this.views)) {
      view.element.hidden = other !== this.#shown;
      view.setShown?.(other === this.#shown);
    }
    for (const tab of this.#tabs) tab.ariaPressed = tab.value === this.#shown;
    if (taskId) this.result.open(taskId);
    if (document.activeElement.closest(".view[hidden]")) this.#focusView();
  }

  #listen() {
    const anywhere = shortcuts({
      o: () => this.pickFiles(),
      c: () => this.#focus("canvas"),
      s: () => this.#focus("studio"),
      r: () => this.#focus("result"),
      t: () => this.#focusInPanel(this.panel.list),
      "/": () => this.#focusInPanel(this.panel.search),
      "?": showHelp,
    });
    addEventListener("keydown", (event) => {
      anywhere(event);
      this.views[this.#shown].keys(event);
    });
    addEventListener("popstate", () => this.#route());
    addEventListener("paste", (event) => event.target.closest?.(TYPING) || this.#take([...event.clipboardData.files]));
    const onFiles = (type, listener) =>
      addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && listener(event));
    const highlight = (isOver) => document.body.classList.toggle("dropping", isOver);
    onFiles("dragover", (event) => (event.preventDefault(), highlight(true)));
    onFiles("dragleave", (event) => highlight(Boolean(event.relatedTarget)));
    onFiles("drop", (event) => {
      event.preventDefault();
      highlight(false);
      this.#take([...event.dataTransfer.files], this.board.stage.contains(event.target) ? event : undefined);
    });
  }

  #focus(name) {
    this.show(name);
    this.#focusView();
  }

  #focusView() {
    const { element } = this.views[this.#shown];
    (element.querySelector(".stage") ?? element).focus();
  }

  #focusInPanel(part) {
    this.panel.setOpen(true);
    part.focus();
  }

  #takePicked() {
    const opener = document.activeElement;
    this.#take([...this.#picker.files]);
    this.#picker.value = "";
    // An invitation's button goes away with it, and would take the focus along.
    const isLost = opener === document.body || opener.closest(".invitation");
    if (isLost && !document.querySelector("dialog")) this.#focusView();
  }

  /** On the canvas, files are traced at once. Anywhere else they go to the studio first. */
  async #take(files, pointer) {
    const [only] = files;
    if (files.length === 1 && mayBeBundle(only) && (await isBundle(only))) return openBundle(this, only);
    const media = files.filter((file) => !isCanvasFile(file));
    if (media.length < files.length) {
      this.show("canvas");
      this.board.files.import(files.find(isCanvasFile));
      if (files.length > 1) toast("Only the first canvas was taken. Add the other files once it is open.");
    } else if (this.#shown === "canvas") {
      for (const [index, file] of media.entries()) {
        const into = this.board.target(index ? undefined : pointer);
        const wish = isDrawing(file) ? { kind: "drawing" } : { settings: this.studio.form.shared };
        this.outbox.send(new Upload(file), { ...wish, into });
      }
    } else if (media.length) {
      this.show("studio");
      withdrawEarlierToasts();
      this.studio.addFiles(media);
    }
  }
}

// Whatever a click sets going and the host refuses ends here, so that no refusal goes unseen.
addEventListener("unhandledrejection", (event) => {
  complain(event.reason);
  if (event.reason.code) event.preventDefault();
});

if (sessionName !== "default") document.title = `${sessionName} · Inkreel`;
document.body.append(toasts);
clearWhileLockedOut();
new Page().start();
