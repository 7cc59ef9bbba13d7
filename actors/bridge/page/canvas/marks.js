// What is drawn over the picture, in screen pixels: the selection with its handles, and what the host has yet to draw.

import { svg } from "../ui/dom.js";
import { HANDLES, bearingOf } from "./handles.js";
import { middleOf, turned } from "./space.js";

const HANDLE_PX = 9;
const END_RADIUS_PX = 6;
const CONNECTOR_GAP_PX = 20; // between a shape and the handles that start an arrow
const CONNECTOR_RADIUS_PX = 8;
const SIDES = { e: 0, s: 90, w: 180, n: 270 }; // with the way that each faces, in degrees

const rectangle = (name, [x, y, width, height], more) => svg("rect", { class: name, x, y, width, height, ...more });

export function marksOf(sheet, viewport, { selection, marquee, draft, arrows }) {
  const onScreen = (point) => viewport.toScreen(point).slice(0, 2);
  const outline = (name, id, more) => {
    if (sheet.routes.has(id)) return svg("polyline", { class: name, points: sheet.route(id).map(onScreen), ...more });
    const box = viewport.toScreen(sheet.box(id));
    return rectangle(name, box, { transform: `rotate(${sheet.turnOf(id)} ${middleOf(box)})`, ...more });
  };
  const lines = [...sheet.changes.values()].filter(({ line }) => line).map(({ line }) => line.map(onScreen));
  const marks = [
    ...sheet.additions.map((box) => rectangle("unsent", viewport.toScreen(box), { rx: 6 })),
    ...lines.map(unsentArrow),
    ...selection.map((id) => outline("outline", id, { "data-selected": id })),
    sheet.bounds.has(arrows.target) && outline("outline target", arrows.target),
    marquee && rectangle("marquee", viewport.toScreen(marquee)),
  ];
  const [id] = selection;
  if (selection.length === 1 && !arrows.isAiming && !draft?.needs) {
    const [box, degrees] = [viewport.toScreen(sheet.box(id)), sheet.turnOf(id)];
    if (sheet.routes.has(id)) marks.push(...ends(sheet.route(id).map(onScreen)));
    if (sheet.isConnectable(id) && !draft) marks.push(...connectors(box, degrees));
    if (sheet.allows(id, "resizable")) marks.push(...handles(box, degrees));
  }
  return marks.filter(Boolean);
}

/** The transform that puts the origin on a handle of a turned box, or `gap` pixels beyond it. */
function at(handle, box, degrees, gap = 0) {
  const offset = HANDLES[handle].map((share, axis) => share * (box[axis + 2] + 2 * gap));
  const [[x, y], [dx, dy]] = [middleOf(box), turned(offset, degrees)];
  return `translate(${x + dx} ${y + dy}) rotate(${degrees})`;
}

const handles = (box, degrees) =>
  Object.keys(HANDLES).map((name) =>
    rectangle("handle", [-HANDLE_PX / 2, -HANDLE_PX / 2, HANDLE_PX, HANDLE_PX], {
      rx: 2,
      transform: at(name, box, degrees),
      "data-handle": name,
      "data-bearing": bearingOf(name, degrees),
    }),
  );

const connectors = (box, degrees) =>
  Object.entries(SIDES).map(([side, facing]) =>
    svg(
      "g",
      { class: "connector", transform: `${at(side, box, degrees, CONNECTOR_GAP_PX)} rotate(${facing})` },
      svg("title", {}, "Drag to draw an arrow"),
      svg("circle", { r: CONNECTOR_RADIUS_PX, "data-end": "target", "data-side": side }),
      svg("path", { d: "M-4 0h8M1-3l3 3-3 3" }),
    ),
  );

const ends = (route) =>
  Object.entries({ source: route[0], target: route.at(-1) }).map(([end, [cx, cy]]) =>
    svg("circle", { class: "handle", cx, cy, r: END_RADIUS_PX, "data-end": end }),
  );

function unsentArrow([[x0, y0], [x1, y1]]) {
  const degrees = (Math.atan2(y1 - y0, x1 - x0) * 180) / Math.PI;
  const d = `M${-Math.hypot(x1 - x0, y1 - y0)} 0H0M-9-5L0 0l-9 5`;
  return svg("path", { class: "unsent", d, transform: `translate(${x1} ${y1}) rotate(${degrees})` });
}
