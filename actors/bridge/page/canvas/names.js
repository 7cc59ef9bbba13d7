// Naming a page or a layer.

import { field, h } from "../ui/dom.js";
import { dialog } from "../ui/notices.js";

export function askName(title, value, verb, take) {
  const input = h("input", { name: "name", value, required: true, pattern: ".*\\S.*", maxlength: 1000 });
  dialog(title, field("Name", input), verb, ({ name }) => take(name.trim()));
}

/** The prefix with a number that none of these has. */
export function unusedName(prefix, named) {
  let number = named.length + 1;
  while (named.some(({ name }) => name === `${prefix}${number}`)) number++;
  return `${prefix}${number}`;
}
