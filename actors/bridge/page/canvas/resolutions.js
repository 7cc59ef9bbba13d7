// The edits that settle a conflict: the refused one over the other side's, or on copies beside it.

import { newKey } from "../host/api.js";
import { each, edit } from "./commands.js";
import { around } from "./space.js";

const COPY_GAP = 20;

/** The revision in which a refused edit's author saw its cells, however often it has been sent since. */
const seenIn = (refused) => refused.seen ?? refused.revision;

const ownOperations = (refused) => refused.operations.filter(({ op }) => op !== "restore");

/** Brings back those of the cells that the other side has deleted, and their page if that has gone too. */
function restoring(sheet, refused, ids) {
  const { page, operations } = refused;
  const lacksPage = !sheet.hasPage(page) && operations.some(({ op }) => op !== "remove_page" && op !== "remove");
  const revision = seenIn(refused);
  return page && revision && (ids.length || lacksPage) ? [{ op: "restore", page, ids, revision }] : [];
}

/** A refused edit, made to the cells as they are now. */
export function overTheirs(sheet, refused) {
  const { page, title, changes, created, needs = [], order } = refused;
  const changed = Object.keys(changes).filter((id) => !changes[id].removed && !created?.includes(id));
  const copied = refused.operations.flatMap((one) => (one.op === "duplicate" ? (one.ids ?? one.id) : []));
  const isDone = ({ op, id }) =>
    op === "remove_page"
      ? !sheet.hasPage(page)
      : op === "remove" && (page === sheet.id ? !sheet.has(id) : !sheet.hasPage(page));
  // A move is by a distance, and the other side may have moved the same shapes.
  const placing = changed
    .filter((id) => changes[id].box)
    .map((id) => ({ op: "move", page, id, x: changes[id].box[0], y: changes[id].box[1], reparent: true }));
  const operations = [
    ...restoring(sheet, refused, [...changed, ...copied, ...needs]),
    ...ownOperations(refused).filter((one) => !isDone(one)),
    ...placing,
  ];
  return { ...sheet.basis, page, title, changes, created, needs, order, seen: seenIn(refused), operations };
}

/** A refused edit, made to copies of the cells as its author saw them, beside the other side's. Null if it can't be. */
export function onCopies(sheet, refused) {
  const isCopyable = Object.values(refused.changes).some(({ box, line, label }) => box || line || label !== undefined);
  if (!isCopyable || refused.created || refused.page !== sheet.id) return null;
  const ids = Object.keys(refused.changes);
  const copies = each(ids, newKey);
  const theirs = ids.filter((id) => sheet.bounds.has(id) && !sheet.routes.has(id)).map((id) => sheet.bounds.get(id));
  const isMove = refused.operations.some((one) => one.op === "move" && one.ids);
  const dx = theirs.length && !isMove ? around(theirs)[2] + COPY_GAP : 0;
  const new_ids = ids.map((id) => copies[id]);
  const copying = { op: "duplicate", ids, new_ids, dx: 0, dy: 0, revision: seenIn(refused) };
  const mine = ownOperations(refused).map((one) =>
    one.ids ? { ...one, ids: one.ids.map((id) => copies[id]) } : { ...one, id: copies[one.id] },
  );
  const aside = dx ? [{ op: "move", ids: new_ids, dx, reparent: true }] : [];
  return edit(sheet, refused.title, {}, [
    ...restoring(sheet, refused, refused.needs ?? []),
    copying,
    ...mine,
    ...aside,
  ]);
}
