// The user's intentions, as edits: operations for the committer, and how each cell looks meanwhile.

import { newKey } from "../host/api.js";
import { boxOf } from "./sheet.js";

const NEW_SHAPE = [120, 60];

const round = (value) => Math.round(value * 100) / 100;
const nameOf = (sheet, ids) =>
  ids.length > 1
    ? `${ids.length} shapes`
    : sheet.labelOf(ids[0])
      ? `“${sheet.labelOf(ids[0]).slice(0, 60)}”`
      : "a shape";

/** `was` holds the shapes as they were, from which one that somebody else deletes can be put back. */
function edit(sheet, title, changes, operations) {
  const was = Object.keys(changes)
    .map((id) => sheet.cells.get(id))
    .filter((cell) => cell?.kind === "shape");
  const kept = was.map((cell) => ({ id: cell.id, label: cell.label, style: cell.style, box: boxOf(cell) }));
  return {
    ...sheet.basis,
    title,
    changes,
    was: kept,
    operations: operations.map((one) => ({ page: sheet.id, ...one })),
  };
}

const each = (ids, change) => Object.fromEntries(ids.map((id) => [id, change(id)]));

export function move(sheet, boxes, dx, dy) {
  const ids = [...boxes.keys()];
  const changes = each(ids, (id) => ({
    box: boxes.get(id).map((value, index) => round(value + [dx, dy, 0, 0][index])),
  }));
  const operations = ids.map((id) => ({ op: "move", id, x: changes[id].box[0], y: changes[id].box[1] }));
  return edit(sheet, `moving ${nameOf(sheet, ids)}`, changes, operations);
}

export function resize(sheet, id, from, to) {
  const [x, y, width, height] = to.map(round);
  const operations = [{ op: "resize", id, width, height }];
  if (to[0] !== from[0] || to[1] !== from[1]) operations.push({ op: "move", id, x, y });
  return edit(sheet, `resizing ${nameOf(sheet, [id])}`, { [id]: { box: [x, y, width, height] } }, operations);
}

export function label(sheet, id, text) {
  return edit(sheet, `the label “${text}”`, { [id]: { label: text } }, [{ op: "label", id, label: text }]);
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
  const operations = ids.map((id) => ({ op: "duplicate", id, new_id: newKey() }));
  return {
    ...edit(sheet, `duplicating ${nameOf(sheet, ids)}`, {}, operations),
    created: operations.map((one) => one.new_id),
  };
}

export function addShape(sheet, [x, y]) {
  const [id, [width, height]] = [newKey(), NEW_SHAPE];
  const node = {
    op: "add_node",
    id,
    x: Math.round(x - width / 2),
    y: Math.round(y - height / 2),
    style: "rounded=1;whiteSpace=wrap",
  };
  return { ...edit(sheet, "adding a shape", { [id]: {} }, [node]), created: [id] };
}

export function setLayer(sheet, layer, change) {
  return edit(sheet, `changing the layer “${layer.name}”`, { [layer.id]: change }, [
    { op: "set_layer", id: layer.id, ...change },
  ]);
}

export const onCanvas = (sheet, title, operation) => ({ ...edit(sheet, title, {}, []), operations: [operation] });

/** A refused edit, made to copies so that the other side's cells stay as they are. Null if it can't be. */
export function onCopies(sheet, refused) {
  const operations = [];
  for (const [id, { box, label: text }] of Object.entries(refused.changes)) {
    const [copy, was] = [newKey(), refused.was.find((cell) => cell.id === id)];
    if (!box && text === undefined) return null;
    if (sheet.cells.has(id)) operations.push({ op: "duplicate", id, new_id: copy, dx: sheet.box(id)[2] + 20, dy: 0 });
    else if (was) {
      const [x, y, width, height] = was.box;
      operations.push({ op: "add_node", id: copy, label: was.label, style: was.style, x, y, width, height });
    } else return null;
    operations.push(...refused.operations.filter((one) => one.id === id).map((one) => ({ ...one, id: copy })));
  }
  return operations.length && refused.page === sheet.id ? edit(sheet, refused.title, {}, operations) : null;
}
