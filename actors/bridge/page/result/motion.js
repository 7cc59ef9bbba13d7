// A clip's animated SVG, set to any moment. An <img> can't be paused or sought, so this one is part of the page, whose
// policy lets no inline script run.

const LATE_S = 0.001; // the file's times are rounded, and a frame's very start could show the one before

export class Motion {
  #groups = new Map(); // of each object, by its name

  constructor(text) {
    const parsed = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    this.element = document.importNode(parsed, true);
    this.element.classList.add("motion");
    for (const group of this.element.querySelectorAll("g[id]:not(defs *)")) {
      const name = group.id.split(".")[0];
      group.removeAttribute("id"); // nothing refers to it, and it could be one of the page's
      if (!this.#groups.has(name)) this.#groups.set(name, []);
      this.#groups.get(name).push(group);
    }
  }

  /** The bottom one first. */
  get names() {
    return [...this.#groups.keys()];
  }

  /** It must be in the page, where its clock starts anew each time that it is put in. */
  seek(seconds) {
    this.element.pauseAnimations();
    this.element.setCurrentTime(seconds + LATE_S);
  }

  /** Fades all but the objects of this name. Null shows all again. */
  single(name) {
    for (const [other, groups] of this.#groups)
      for (const group of groups) group.classList.toggle("picked", other === name);
    this.element.classList.toggle("picking", name !== null);
  }
}
