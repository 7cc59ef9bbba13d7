// Building elements. Text only ever becomes text nodes and attribute values, so it can't become markup.

import { ICONS } from "./icons.js";

const SVG = "http://www.w3.org/2000/svg";

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS(SVG, tag), attributes, children);

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

export const button = (label, onclick, { icon: name, ...attributes } = {}) =>
  h("button", { type: "button", onclick, ...attributes }, name && icon(name), h("span", {}, label));

export const iconButton = (name, label, onclick, attributes = {}) =>
  h(
    "button",
    { type: "button", class: "plain", title: label, "aria-label": label, onclick, ...attributes },
    icon(name),
  );

export function relabel(control, name, label) {
  control.replaceChildren(icon(name));
  control.title = control.ariaLabel = label;
}

/** Text whose commands stand between backticks. Those would be copied along, and mean something else to a shell. */
export const withCommands = (text) =>
  text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? h("code", {}, piece) : piece));

export const field = (label, control) => h("label", { class: "field" }, h("span", {}, label), control);

export const select = (attributes, options) =>
  h(
    "select",
    attributes,
    Object.entries(options).map(([value, label]) => h("option", { value }, label)),
  );

/** Replaces children, and keeps the focus on the control with the same `data-key`. */
export function refill(parent, ...children) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...children.flat().filter(Boolean));
  if (key) [...parent.querySelectorAll("[data-key]")].find((control) => control.dataset.key === key)?.focus();
}

/** Follows one pointer until it lifts. `end` learns whether the gesture was completed. */
export function drag(element, down, move, end) {
  const gesture = new AbortController();
  const on = (type, listener) =>
    element.addEventListener(type, (event) => event.pointerId === down.pointerId && listener(event), gesture);
  const finish = (completed) => (event) => {
    gesture.abort();
    end?.(completed, event);
  };
  element.setPointerCapture(down.pointerId);
  on("pointermove", move);
  on("pointerup", finish(true));
  on("pointercancel", finish(false));
}

/** Runs `action` once in the next frame, however often it is asked for. A hidden tab has no frames. */
export function inNextFrame(action) {
  let asked = false;
  return () => {
    if (asked) return;
    asked = true;
    requestAnimationFrame(() => {
      asked = false;
      action();
    });
  };
}

/** A listener for a table such as `{ "Mod+Shift+z": redo, ArrowUp: up }`, where Mod is Ctrl or ⌘. */
export const shortcuts = (table) => (event) => {
  if (event.defaultPrevented || event.isComposing || event.target.closest?.(TYPING)) return;
  const isSymbol = event.key.length === 1 && event.key.toLowerCase() === event.key.toUpperCase();
  const held = [
    (event.ctrlKey || event.metaKey) && "Mod",
    event.altKey && "Alt",
    event.shiftKey && !isSymbol && "Shift",
  ];
  const name = [...held, event.key.length === 1 ? event.key.toLowerCase() : event.key].filter(Boolean).join("+");
  if (Object.hasOwn(table, name) && table[name](event) !== false) event.preventDefault();
};

/** A listener for Ctrl+Enter which, unlike the shortcuts, also works from a text field. */
export const whenSubmitted = (submit) => (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.target.closest?.("dialog")) return;
  event.preventDefault();
  if (!event.repeat) submit();
};

export const TYPING = "input:not([type=range], [type=checkbox]), textarea, select, dialog";

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
