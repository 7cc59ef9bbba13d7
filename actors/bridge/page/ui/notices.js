// Toasts, menus and dialogs.

import { PASSING } from "../host/api.js";
import { button, clamp, h, iconButton, shortcuts, withCommands } from "./dom.js";
import { respelled } from "./spelling.js";

const TOAST_MS = 5000;
const MAX_TOASTS = 3;

export const ABOUT_THE_HOST = "host"; // any other toast is about a task, by its id

export const toasts = h("div", { class: "toasts", role: "status" });

/** A `lasting` one, such as a complaint, stays until it is dismissed, or until what it is `about` has been put right. */
export function toast(text, { bad = false, lasting = bad, about } = {}) {
  const words = h("span", {}, withCommands(text));
  const note = h("div", { class: bad ? "toast bad" : "toast", "data-about": about }, words);
  note.append(iconButton("close", "Dismiss", () => note.remove()));
  const others = [...toasts.children].filter((other) => other.textContent !== words.textContent);
  toasts.replaceChildren(...others.slice(1 - MAX_TOASTS), note);
  if (!lasting) setTimeout(() => note.remove(), TOAST_MS);
}

export function complain(problem) {
  const about = problem.taskId ?? (PASSING.includes(problem.code) ? ABOUT_THE_HOST : null);
  toast(explain(problem), { bad: true, about });
}

/** What was said of one job is out of date once the next begins. Its rows still have it. */
export function withdrawEarlierToasts() {
  toasts.replaceChildren(...[...toasts.children].filter((note) => note.dataset.about === ABOUT_THE_HOST));
}

export function withdrawToasts(isOutdated) {
  for (const note of toasts.querySelectorAll("[data-about]")) if (isOutdated(note.dataset.about)) note.remove();
}

export const explain = ({ message, remedy }) => respelled([message, remedy].filter(Boolean).join(" "));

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
      complaint.replaceChildren(...withCommands(explain(problem)));
    }
  };
  const buttons = [submit && button("Cancel", () => box.close()), h("button", { class: "primary" }, verb)];
  const form = h("form", { onsubmit }, h("h2", {}, title), content, complaint, h("footer", {}, buttons));
  const box = h("dialog", { "aria-label": title, onclose: () => box.remove() }, form);
  document.body.append(box);
  box.showModal();
  box.querySelector("input")?.select();
  return box;
}
