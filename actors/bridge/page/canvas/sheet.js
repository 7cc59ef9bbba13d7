// One page of a canvas as the host last sent it, with this page's own changes laid over it.

import { holds, passes } from "./space.js";

const EDGE_REACH_PX = 6;

const boxOf = (node) => [node.x, node.y, node.width, node.height];

/** A change is `{ box }`, `{ label }`, `{ removed }` or, for a layer, `{ locked }` or `{ visible }`. */
export class Sheet {
  changes = new Map();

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
    return this.allLayers.map((layer) => ({ ...layer, ...this.changes.get(layer.id) }));
  }

  lay(edits) {
    this.changes = new Map();
    for (const { changes } of edits.filter((edit) => !edit.page || edit.page === this.id)) {
      for (const [id, change] of Object.entries(changes)) this.changes.set(id, { ...this.changes.get(id), ...change });
    }
  }

  /** The cell, and then each cell that holds it. */
  lineage(id) {
    const line = new Set();
    for (let cell = this.cells.get(id); cell && !line.has(cell); cell = this.cells.get(cell.parent)) line.add(cell);
    return [...line];
  }

  isRemoved(id) {
    return this.lineage(id).some((cell) => this.changes.get(cell.id)?.removed);
  }

  isEditable(id) {
    const cell = this.cells.get(id);
    const locked = cell && (cell.locked || this.changes.get(cell.layer)?.locked);
    return Boolean(cell && this.view.writable && this.bounds.has(id) && !locked && !this.isRemoved(id));
  }

  /** `what` is one of draw.io's own switches: movable, resizable, editable or deletable. */
  allows(id, what) {
    const cell = this.cells.get(id);
    const hasBox = cell?.kind && cell.kind !== "edge_label";
    const needsBox = what === "movable" || what === "resizable";
    return this.isEditable(id) && (hasBox || !needsBox) && !this.forbids(id, what);
  }

  forbids(id, what) {
    return Boolean(this.cells.get(id).style?.split(";").includes(`${what}=0`));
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
    const [sx, sy] = moved.kind === "group" ? [to[2] / from[2] || 1, to[3] / from[3] || 1] : [1, 1];
    return [to[0] + (drawn[0] - from[0]) * sx, to[1] + (drawn[1] - from[1]) * sy, drawn[2] * sx, drawn[3] * sy];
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
    if (edge) return edge.id;
    if (this.isEditable(painted)) return painted;
    return this.nodes.findLast(({ id }) => this.isEditable(id) && holds(this.box(id), point))?.id;
  }

  within(area) {
    const inside = ([x, y, width, height]) => holds(area, [x, y]) && holds(area, [x + width, y + height]);
    return this.outermost([...this.cells.keys()].filter((id) => this.isEditable(id) && inside(this.box(id))));
  }
}
