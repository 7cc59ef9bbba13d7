// What pages, layers and cells are called. The page shows no ids.

import { field, h } from "../ui/dom.js";
import { dialog, explain } from "../ui/notices.js";

export const MAX_NAME_CHARS = 60;

const PREAMBLE = /^(Operation \d+ \(\w+\)|The commit can't be undone): /; // a headline says that in the page's words
const MENTION = /(?<!\w)(?:([Tt]he|its) (?:page|layer|edge|child) )?'([^\s']+)'/g;
const MADE_UP_ID = /^(?=.*\d)[\w-]{16,}$/;

export function nameOf(sheet, ids) {
  if (ids.length > 1) return `${ids.length} shapes`;
  const [id] = ids;
  const label = sheet.labelOf(id);
  if (label) return `“${label.length > MAX_NAME_CHARS ? `${label.slice(0, MAX_NAME_CHARS)}…` : label}”`;
  return sheet.routes.has(id) ? "an arrow" : sheet.isPicture(id) ? "a picture" : "a shape";
}

/** Why the host has refused an edit or an undo, with names in the place of its ids. */
export function causeOf(sheet, problem) {
  if (problem.code === "no_such_commit") return "The host no longer keeps it.";
  const named = (mention, article, id) => {
    if (sheet.cells.has(id)) return nameOf(sheet, [id]);
    const quoted = `'${id}'`;
    const holder = [...sheet.allLayers, ...sheet.pages].find((one) => one.id === id);
    if (holder) return mention.replace(quoted, () => `“${holder.name}”`);
    if (!MADE_UP_ID.test(id)) return mention;
    return article ? mention.replace(` ${quoted}`, "") : "a shape";
  };
  const text = explain(problem).replace(PREAMBLE, "").replace(MENTION, named);
  return text.replace(/^(a|an|its|the) /, (word) => word[0].toUpperCase() + word.slice(1));
}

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
