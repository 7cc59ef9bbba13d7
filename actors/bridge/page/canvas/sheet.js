// One page of a canvas as the host last sent it, with this page's own changes laid over it.

import { holds, holdsTurned, passes } from "./space.js";

const EDGE_REACH_PX = 6;
const PART_MARK = "inkreelPart"; // in the style of each cell of a result that was placed as shapes

const boxOf = (node) => [node.x, node.y, node.width, node.height];

const styleOf = (cell) => Object.fromEntries((cell?.style ?? "").split(";").map((entry) => entry.split("=")));
const isLane = (cell) => "swimlane" in styleOf(cell) || styleOf(cell).shape === "swimlane";

export const filled = (template, values) =>
  template.replace(/%([^%\s<>"']+)%/g, (placeholder, name) =>
    Object.hasOwn(values, name) ? values[name] : placeholder,
  );

/** The id that is `by` places from the current one, round and round. */
export const stepped = (ids, current, by) => ids.at(Math.max(ids.indexOf(current) + by, -1) % ids.length);

/**
 * A change to a shape has its `box` and whether it `isResized`, its `label` and `placeholders`, its `layer`, that it is
 * `removed`, or the box in which it is being `added`. One to an arrow may have a `line` between its new ends, and
 * that it `isNewArrow`. One to a layer has its `name`, `locked`, `visible`, its `rank` from the back, or that it
 * `isNewLayer` or is `removed`.
 */
export class Sheet {
  changes = new Map();
  pages = [];

  /** `serial` is the number of this page's commits that the view is sure to hold. */
  constructor(view, serial) {
    const { id, layers = [], nodes = [], edges = [] } = view?.page ?? {};
    Object.assign(this, { view, serial, id, nodes, edges, allLayers: layers });
    this.bounds = new Map(Object.entries(view?.bounds ?? {}));
    this.routes = new Map(Object.entries(view?.routes ?? {}));
    this.cells = new Map([...nodes, ...edges].map((cell) => [cell.id, cell]));
  }

  /** What an edit that begins now is based on. */
  get basis() {
    return { revision: this.view?.revision, serial: this.serial, page: this.id };
  }

  get layers() {
    const isComing = ([id, change]) => change.isNewLayer && !this.allLayers.some((layer) => layer.id === id);
    const coming = [...this.changes].filter(isComing).map(([id]) => ({ id }));
    return [...this.allLayers, ...coming]
      .map((layer, rank) => ({ ...layer, rank, ...this.changes.get(layer.id) }))
      .filter((layer) => !layer.removed)
      .sort((one, other) => one.rank - other.rank);
  }

  /** The boxes of the shapes that the host has yet to add. */
  get additions() {
    return [...this.changes].filter(([id, { added }]) => added && !this.cells.has(id)).map(([, { added }]) => added);
  }

  /** Whether the host has it. */
  hasPage(id) {
    return Boolean(this.view?.pages.some((page) => page.id === id));
  }

  /** Whether the host has this shape, arrow or layer. */
  has(id) {
    return this.cells.has(id) || this.allLayers.some((layer) => layer.id === id);
  }

  lay(edits) {
    this.changes = new Map();
    for (const { changes } of edits.filter((edit) => !edit.page || edit.page === this.id)) {
      for (const [id, change] of Object.entries(changes)) {
        const isDrawn = change.isNewArrow && this.routes.has(id); // a view can arrive before the edit's answer
        if (!isDrawn) this.changes.set(id, { ...this.changes.get(id), ...change });
      }
    }
    this.pages = this.view ? (edits.findLast((edit) => edit.pages)?.pages ?? this.view.pages) : [];
    this.isDeleted = Boolean(this.view) && !this.pages.some((page) => page.id === this.id);
  }

  /** The cell, and then each cell that holds it. */
  lineage(id) {
    const line = new Set();
    for (let cell = this.cells.get(id); cell && !line.has(cell); cell = this.cells.get(cell.parent)) line.add(cell);
    return [...line];
  }

  isRemoved(id) {
    const holders = [...this.lineage(id).map((cell) => cell.id), this.layerOf(id)];
    return this.isDeleted || holders.some((holder) => this.changes.get(holder)?.removed);
  }

  layerOf(id) {
    const moved = this.lineage(id).find((cell) => this.changes.get(cell.id)?.layer);
    return moved ? this.changes.get(moved.id).layer : this.cells.get(id)?.layer;
  }

  /** Whether it is in the host's picture, and should not be any more. */
  isGone(id) {
    return this.isRemoved(id) || this.changes.get(this.layerOf(id))?.visible === false;
  }

  isEditable(id) {
    const cell = this.cells.get(id);
    const locked = cell && (cell.locked || this.changes.get(this.layerOf(id))?.locked);
    return Boolean(cell && this.view.writable && this.bounds.has(id) && !locked && !this.isGone(id));
  }

  /** `what` is one of draw.io's own switches: movable, resizable, connectable, editable or deletable. */
  allows(id, what) {
    const cell = this.cells.get(id);
    const hasBox = cell?.kind && cell.kind !== "edge_label";
    const needsBox = ["movable", "resizable", "connectable"].includes(what);
    return this.isEditable(id) && (hasBox || !needsBox) && !this.forbids(id, what);
  }

  forbids(id, what) {
    return Boolean(this.cells.get(id).style?.split(";").includes(`${what}=0`));
  }

  isConnectable(id) {
    return this.allows(id, "connectable");
  }

  isPicture(id) {
    return ["image", "clip"].includes(this.cells.get(id)?.kind);
  }

  /** A linked picture is never fetched. Only its address is in the style that the host sends. */
  isTraceable(id) {
    return this.isPicture(id) && !styleOf(this.cells.get(id)).image;
  }

  /** In degrees. */
  turnOf(id) {
    const cell = this.cells.get(id);
    return (cell?.kind && cell.style?.includes("rotation=") && Number(styleOf(cell).rotation)) || 0;
  }

  placeholdersOf(id) {
    return this.changes.get(id)?.placeholders ?? this.cells.get(id).placeholders;
  }

  labelOf(id) {
    return this.changes.get(id)?.label ?? this.cells.get(id).label ?? "";
  }

  /** Where a cell is once the changes are in. It follows the nearest holder that has been moved. */
  box(id) {
    const drawn = this.bounds.get(id);
    const moved = this.lineage(id).find((cell) => this.changes.get(cell.id)?.box);
    if (!moved) return drawn;
    const [to, from] = [this.changes.get(moved.id).box, boxOf(moved)];
    if (moved.id === id) return to;
    if (moved.kind !== "group" && this.changes.get(moved.id).isResized) return drawn; // a container's shapes stay
    const [sx, sy] = moved.kind === "group" ? [to[2] / from[2] || 1, to[3] / from[3] || 1] : [1, 1];
    return [to[0] + (drawn[0] - from[0]) * sx, to[1] + (drawn[1] - from[1]) * sy, drawn[2] * sx, drawn[3] * sy];
  }

  /** How far an arrow goes along with the shapes at its ends: `[dx, dy]`, or null if only the host can route it. */
  shiftOf(id) {
    const { source, target } = this.cells.get(id);
    const ends = [source, target].filter((end) => this.bounds.has(end));
    const changeOf = (end) => this.box(end).map((value, index) => Math.round(value - this.bounds.get(end)[index]));
    const [first = [0, 0, 0, 0], second = this.changes.has(id) ? first : [0, 0, 0, 0]] = ends.map(changeOf);
    return `${first}` === `${second}` && !first[2] && !first[3] ? first.slice(0, 2) : null;
  }

  route(id) {
    const [dx, dy] = this.shiftOf(id) ?? [0, 0];
    return this.changes.get(id)?.line ?? this.routes.get(id).map(([x, y]) => [x + dx, y + dy]);
  }

  /** What a first click on a cell takes: its whole group, class or table. A lane and its shapes stand alone. */
  wholeOf(id) {
    const line = this.lineage(id);
    const isRow = (cell, holder) =>
      cell.kind && !isLane(cell) && (styleOf(holder).childLayout || styleOf(holder).shape === "tableRow");
    return (line.findLast((cell) => cell.kind === "group") ?? line.find((cell, at) => !isRow(cell, line[at + 1]))).id;
  }

  /** Without those that another of them holds, which follow by themselves. */
  outermost(ids) {
    const chosen = new Set(ids);
    return [...chosen].filter(
      (id) =>
        !this.lineage(id)
          .slice(1)
          .some((holder) => chosen.has(holder.id)),
    );
  }

  /** The editable cell at a point. `painted` is the one whose paint is there, if any. */
  hit(point, scale, painted) {
    const edge = this.edges.findLast(
      ({ id }) => this.isEditable(id) && passes(this.routes.get(id), point, EDGE_REACH_PX / scale),
    );
    // The arrows of a small shape would otherwise leave no part of it to click on.
    const isOnItsEnd = this.isEditable(painted) && [edge?.source, edge?.target].includes(painted);
    if (edge && !isOnItsEnd) return edge.id;
    if (this.isEditable(painted)) return painted;
    return this.nodes.findLast(({ id }) => this.isEditable(id) && this.#covers(id, point))?.id;
  }

  /** The shape that an arrow ends on if it is dropped at a point. The empty part of a lane or a group is none. */
  terminalAt(point, painted) {
    const isSolid = (cell) => cell.kind !== "group" && !isLane(cell) && styleOf(cell).container !== "1";
    const cell = this.isConnectable(painted)
      ? this.cells.get(painted)
      : this.nodes.findLast((node) => this.isConnectable(node.id) && this.#covers(node.id, point) && isSolid(node));
    return cell && PART_MARK in styleOf(cell) && this.isConnectable(cell.parent) ? cell.parent : cell?.id;
  }

  #covers(id, point) {
    return holdsTurned(this.box(id), this.turnOf(id), point);
  }

  within(area) {
    const inside = ([x, y, width, height]) => holds(area, [x, y]) && holds(area, [x + width, y + height]);
    return this.outermost([...this.cells.keys()].filter((id) => this.isEditable(id) && inside(this.box(id))));
  }
}
