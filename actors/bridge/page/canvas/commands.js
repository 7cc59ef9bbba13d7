// The user's intentions, as edits: operations for the committer, and how each cell looks meanwhile.

import { newKey } from "../host/api.js";
import { stem } from "../ui/words.js";
import { MAX_NAME_CHARS, nameOf } from "./names.js";
import { filled } from "./sheet.js";
import { middleOf } from "./space.js";

const NEW_SHAPE = [120, 60];

const round = (value) => Math.round(value * 100) / 100;

export function edit(sheet, title, changes, operations) {
  return { ...sheet.basis, title, changes, operations: operations.map((one) => ({ page: sheet.id, ...one })) };
}

export const each = (ids, change) => Object.fromEntries(ids.map((id) => [id, change(id)]));

/** `boxes` are the shapes' as the move begins. `edges` are selected with them, and take their loose ends along. */
export function move(sheet, { boxes, edges }, dx, dy) {
  const shapes = [...boxes.keys()];
  const changes = each(shapes, (id) => ({
    box: boxes.get(id).map((value, index) => round(value + [dx, dy, 0, 0][index])),
  }));
  const operation = { op: "move", ids: [...shapes, ...edges], dx, dy, reparent: true };
  return edit(sheet, `moving ${nameOf(sheet, shapes)}`, { ...changes, ...each(edges, () => ({})) }, [operation]);
}

export function resize(sheet, id, { box, anchor }) {
  const [x, y, width, height] = box.map(round);
  const changes = { [id]: { box: [x, y, width, height], isResized: true } };
  return edit(sheet, `resizing ${nameOf(sheet, [id])}`, changes, [{ op: "resize", id, width, height, anchor }]);
}

export function label(sheet, id, text) {
  return edit(sheet, `the label “${text}”`, { [id]: { label: text } }, [{ op: "label", id, label: text }]);
}

export function setProperties(sheet, id, properties) {
  const placeholders = { ...sheet.placeholdersOf(id), ...properties };
  const text = filled(sheet.cells.get(id).template, placeholders);
  const changes = { [id]: { label: text, placeholders } };
  return edit(sheet, `the label “${text}”`, changes, [{ op: "set_properties", id, properties }]);
}

/** An arrow's end is a shape's id or a point. */
const isShape = (end) => typeof end === "string";
const pointOf = (sheet, end) => (isShape(end) ? middleOf(sheet.box(end)) : end);

export function connect(sheet, source, target) {
  const [id, ends] = [newKey(), [source, target]];
  const changes = { [id]: { isNewArrow: true, line: ends.map((end) => pointOf(sheet, end)) } };
  const adding = edit(sheet, `an arrow from ${nameOf(sheet, [source])}`, changes, [
    { op: "add_edge", id, source, target },
  ]);
  return { ...adding, created: [id], needs: ends.filter(isShape) };
}

/** `end` is "source" or "target". */
export function reconnect(sheet, id, end, place) {
  const line = sheet.route(id).with(end === "source" ? 0 : -1, pointOf(sheet, place));
  const changes = { [id]: { line: [line[0], line.at(-1)] } };
  const operations = [{ op: "reconnect", id, [end]: place }];
  return { ...edit(sheet, `reconnecting ${nameOf(sheet, [id])}`, changes, operations), needs: [place].filter(isShape) };
}

/** `wish` has the tracer's `settings`, whether to `replace` the picture, and the form to place the result `as`. */
export function trace(sheet, id, { settings, ...wish }) {
  const name = sheet.labelOf(id).split("\n")[0].slice(0, MAX_NAME_CHARS).replaceAll("/", " ").trim();
  const label = name || `Picture in ${stem(sheet.view.path)}`;
  const order = { label, settings, into: { canvas: sheet.view.path, page: sheet.id, source: id, ...wish } };
  // An empty restyling writes nothing, but is a conflict if someone else has changed what would be replaced.
  const checks = wish.replace ? [{ op: "style", id, style: {} }] : [];
  return { ...edit(sheet, `tracing ${nameOf(sheet, [id])}`, {}, checks), order, needs: [id] };
}

/** Edges go first, because removing a shape takes its edges along. */
export function remove(sheet, ids) {
  const order = ids.toSorted((one, other) => sheet.routes.has(other) - sheet.routes.has(one));
  return edit(
    sheet,
    `deleting ${nameOf(sheet, ids)}`,
    each(ids, () => ({ removed: true })),
    order.map((id) => ({ op: "remove", id })),
  );
}

export function duplicate(sheet, ids) {
  const operation = { op: "duplicate", ids, new_ids: ids.map(newKey) };
  return { ...edit(sheet, `duplicating ${nameOf(sheet, ids)}`, {}, [operation]), created: operation.new_ids };
}

export function addShape(sheet, [middleX, middleY]) {
  const [id, [width, height]] = [newKey(), NEW_SHAPE];
  const [x, y] = [middleX - width / 2, middleY - height / 2].map(Math.round);
  const node = { op: "add_node", id, x, y, style: "rounded=1;whiteSpace=wrap" };
  return { ...edit(sheet, "adding a shape", { [id]: { added: [x, y, width, height] } }, [node]), created: [id] };
}

export function addLayer(sheet, name) {
  const id = newKey();
  const changes = { [id]: { isNewLayer: true, name, visible: true, locked: false } };
  return { ...edit(sheet, `adding the layer “${name}”`, changes, [{ op: "add_layer", id, name }]), created: [id] };
}

export function setLayer(sheet, layer, change) {
  const title = change.name ? `the layer name “${change.name}”` : `changing the layer “${layer.name}”`;
  return edit(sheet, title, { [layer.id]: change }, [{ op: "set_layer", id: layer.id, ...change }]);
}

/** One place `forward` or `backward`. Meanwhile it ranks between the neighbour that it passes and the next. */
export function restackLayer(sheet, layer, to) {
  const { layers } = sheet;
  const [at, by] = [layers.findIndex(({ id }) => id === layer.id), to === "forward" ? 1 : -1];
  const passed = layers[at + by].rank;
  const rank = (passed + (layers[at + 2 * by]?.rank ?? passed + by)) / 2;
  const operations = [{ op: "reorder", id: layer.id, to }];
  return edit(sheet, `moving the layer “${layer.name}”`, { [layer.id]: { rank } }, operations);
}

export function removeLayer(sheet, { id, name }) {
  return edit(sheet, `deleting the layer “${name}”`, { [id]: { removed: true } }, [{ op: "remove", id }]);
}

export function moveToLayer(sheet, ids, layer) {
  const [title, changes] = [`moving ${nameOf(sheet, ids)} to “${layer.name}”`, each(ids, () => ({ layer: layer.id }))];
  return { ...edit(sheet, title, changes, [{ op: "move", ids, parent: layer.id }]), needs: [layer.id] };
}

/** An edit of the page with that id. `pages` are the tabs to show meanwhile. */
function onPage(sheet, page, title, pages, operation) {
  return { ...sheet.basis, page, title, changes: {}, pages, operations: [operation] };
}

/** A copy goes after its `original`, and a blank page at the end. */
export function addPage(sheet, page, original) {
  const index = original ? sheet.pages.findIndex(({ id }) => id === original.id) + 1 : sheet.pages.length;
  const operation = { op: "add_page", ...page, index, copy_of: original?.id };
  return onPage(
    sheet,
    original?.id,
    `adding the page “${page.name}”`,
    sheet.pages.toSpliced(index, 0, page),
    operation,
  );
}

export function renamePage(sheet, { id }, name) {
  const pages = sheet.pages.map((page) => (page.id === id ? { id, name } : page));
  return onPage(sheet, id, `the page name “${name}”`, pages, { op: "rename_page", page: id, name });
}

export function movePage(sheet, { id, name }, index) {
  const pages = sheet.pages.filter((page) => page.id !== id).toSpliced(index, 0, { id, name });
  return onPage(sheet, id, `moving the page “${name}”`, pages, { op: "move_page", page: id, index });
}

export function removePage(sheet, { id, name }) {
  const pages = sheet.pages.filter((page) => page.id !== id);
  return onPage(sheet, id, `deleting the page “${name}”`, pages, { op: "remove_page", page: id });
}
