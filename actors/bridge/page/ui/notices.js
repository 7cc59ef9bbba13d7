// Toasts, menus and dialogs.

import { SETTINGS, START_COMMAND } from "../host/declared.js";
import { button, clamp, h, iconButton, shortcuts } from "./dom.js";

const TOAST_MS = 5000;
const MAX_TOASTS = 3;

export const toasts = h("div", { class: "toasts", role: "status" });

/** A complaint stays until it is dismissed, or until what it is `about` has been put right. */
export function toast(text, { bad = false, about } = {}) {
  const note = h("div", { class: bad ? "toast bad" : "toast", "data-about": about }, h("span", {}, text));
  note.append(iconButton("close", "Dismiss", () => note.remove()));
  const others = [...toasts.children].filter((other) => other.textContent !== text);
  toasts.replaceChildren(...others.slice(1 - MAX_TOASTS), note);
  if (!bad) setTimeout(() => note.remove(), TOAST_MS);
}

export function withdrawToasts(isOutdated) {
  for (const note of toasts.querySelectorAll("[data-about]")) if (isOutdated(note.dataset.about)) note.remove();
}

/** The host mentions a setting between backticks, as in `fps` or `fps=12`. The page calls it by its control's label. */
function spelled(mention) {
  if (mention === "ops start" && START_COMMAND) return `\`${START_COMMAND}\``;
  const [name, value] = mention.split("=");
  const title = SETTINGS.find((setting) => setting.name === name)?.title;
  return title && [`“${title}”`, value].filter(Boolean).join(" ");
}

export function explain({ message, remedy }) {
  const pieces = [message, remedy].filter(Boolean).join(" ").split("`");
  if (pieces.length % 2 === 0) pieces.unshift(pieces.splice(0, 2).join("`")); // a lone one, in a file's name
  return pieces.map((piece, index) => (index % 2 ? spelled(piece) || `\`${piece}\`` : piece)).join("");
}

/** Shows `content` under `anchor` until a click elsewhere or Escape. */
export function popover(anchor, content, attributes = {}) {
  const box = h("div", { class: "popover", popover: "auto", ...attributes }, content);
  box.addEventListener("toggle", (event) => event.newState === "closed" && box.remove());
  anchor.focus();
  document.body.append(box);
  box.showPopover();
  const { left, top, bottom } = anchor.getBoundingClientRect();
  const fitsBelow = bottom + box.offsetHeight + 12 < innerHeight;
  box.style.left = `${clamp(left, 8, innerWidth - box.offsetWidth - 8)}px`;
  box.style.top = `${Math.max(8, fitsBelow ? bottom + 4 : top - box.offsetHeight - 4)}px`;
  box.querySelector("button")?.focus();
  return box;
}

/** Each item is `[label, action, hint]`, or null for a rule. */
export function menu(anchor, items) {
  const entry = ([label, action, hint]) => {
    const onclick = () => {
      box.hidePopover();
      action();
    };
    return h(
      "button",
      { type: "button", role: "menuitem", onclick },
      h("span", {}, label),
      hint && h("small", {}, hint),
    );
  };
  const step = (by) => () => {
    const entries = [...box.querySelectorAll("button")];
    entries.at((entries.indexOf(document.activeElement) + by) % entries.length).focus();
  };
  const onkeydown = shortcuts({ ArrowDown: step(1), ArrowUp: step(-1) });
  const box = popover(
    anchor,
    items.map((item) => (item ? entry(item) : h("hr"))),
    { role: "menu", onkeydown },
  );
}

/** A modal form. `submit` gets its values, and if it throws the dialog stays, with the reason. */
export function dialog(title, content, verb, submit) {
  const complaint = h("p", { class: "problem", role: "alert" });
  const onsubmit = async (event) => {
    event.preventDefault();
    try {
      await submit?.(Object.fromEntries(new FormData(event.target)));
      box.close();
    } catch (problem) {
      complaint.textContent = explain(problem);
    }
  };
  const buttons = [submit && button("Cancel", () => box.close()), h("button", { class: "primary" }, verb)];
  const form = h("form", { onsubmit }, h("h2", {}, title), content, complaint, h("footer", {}, buttons));
  const box = h("dialog", { "aria-label": title, onclose: () => box.remove() }, form);
  document.body.append(box);
  box.showModal();
  box.querySelector("input")?.select();
}
