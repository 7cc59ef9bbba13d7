// The user's intentions, as edits: operations for the committer, and how each cell looks meanwhile.

import { newKey } from "../host/api.js";
import { around } from "./space.js";

const NEW_SHAPE = [120, 60];
const COPY_GAP = 20;

const round = (value) => Math.round(value * 100) / 100;
const nameOf = (sheet, ids) =>
  ids.length > 1
    ? `${ids.length} shapes`
    : sheet.labelOf(ids[0])
      ? `“${sheet.labelOf(ids[0]).slice(0, 60)}”`
      : "a shape";

function edit(sheet, title, changes, operations) {
  return { ...sheet.basis, title, changes, operations: operations.map((one) => ({ page: sheet.id, ...one })) };
}

const each = (ids, change) => Object.fromEntries(ids.map((id) => [id, change(id)]));

/** `boxes` are the shapes' as the move begins. `edges` are selected with them, and take their loose ends along. */
export function move(sheet, { boxes, edges }, dx, dy) {
  const shapes = [...boxes.keys()];
  const changes = each(shapes, (id) => ({
    box: boxes.get(id).map((value, index) => round(value + [dx, dy, 0, 0][index])),
  }));
  const operation = { op: "move", ids: [...shapes, ...edges], dx, dy, reparent: true };
  return edit(sheet, `moving ${nameOf(sheet, shapes)}`, { ...changes, ...each(edges, () => ({})) }, [operation]);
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
  const operation = { op: "duplicate", ids, new_ids: ids.map(newKey) };
  return { ...edit(sheet, `duplicating ${nameOf(sheet, ids)}`, {}, [operation]), created: operation.new_ids };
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

/** The revision in which a refused edit's author saw its cells, however often it has been sent since. */
const seenIn = (refused) => refused.seen ?? refused.revision;

const ownOperations = (refused) => refused.operations.filter(({ op }) => op !== "restore");

/** A refused edit, made to the cells as they are now. Those that the other side deleted come back first. */
export function overTheirs(sheet, refused) {
  const { page, title, changes, created } = refused;
  const needed = Object.keys(changes).filter((id) => !changes[id].removed && !created?.includes(id));
  const ids = [...needed, ...refused.operations.flatMap((one) => (one.op === "duplicate" ? (one.ids ?? one.id) : []))];
  const seen = seenIn(refused);
  const restoring = ids.length && seen ? [{ op: "restore", page, ids, revision: seen }] : [];
  const isGone = ({ op, id }) => op === "remove" && page === sheet.id && !sheet.cells.has(id);
  // A move is by a distance, and the other side may have moved the same shapes.
  const placing = needed
    .filter((id) => changes[id].box)
    .map((id) => ({ op: "move", page, id, x: changes[id].box[0], y: changes[id].box[1], reparent: true }));
  const operations = [...restoring, ...ownOperations(refused).filter((one) => !isGone(one)), ...placing];
  return { ...sheet.basis, page, title, changes, created, seen, operations };
}

/** A refused edit, made to copies of the cells as its author saw them, beside the other side's. Null if it can't be. */
export function onCopies(sheet, refused) {
  const changes = Object.values(refused.changes);
  const isCopyable = changes.some(({ box, label: text }) => box || text !== undefined);
  if (!isCopyable || refused.page !== sheet.id) return null;
  const ids = Object.keys(refused.changes);
  const copies = each(ids, newKey);
  const theirs = ids.filter((id) => sheet.bounds.has(id)).map((id) => sheet.bounds.get(id));
  const isMove = refused.operations.some((one) => one.op === "move" && one.ids);
  const dx = theirs.length && !isMove ? around(theirs)[2] + COPY_GAP : 0;
  const copying = { op: "duplicate", ids, new_ids: ids.map((id) => copies[id]), dx: 0, dy: 0, revision: seenIn(refused) };
  const mine = ownOperations(refused).map((one) =>
    one.ids ? { ...one, ids: one.ids.map((id) => copies[id]) } : { ...one, id: copies[one.id] },
  );
  const aside = dx ? [{ op: "move", ids: copying.new_ids, dx, reparent: true }] : [];
  return edit(sheet, refused.title, {}, [copying, ...mine, ...aside]);
}
