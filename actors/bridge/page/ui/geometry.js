// The outlines and nodes of a still SVG, as the host writes one.

// How many numbers each command of path data takes.
const ARGUMENTS = { m: 2, l: 2, h: 1, v: 1, t: 2, q: 4, s: 4, c: 6, a: 7, z: 0 };
const NUMBER = /[-+]?(?:\d*\.\d+|\d+)(?:e[-+]?\d+)?/gi;

/** Where each piece of a path ends. */
function* nodesOf(data) {
  let [x, y] = [0, 0];
  let start = [0, 0];
  for (const [, letter, rest] of data.matchAll(/([mlhvtqscaz])([^mlhvtqscaz]*)/gi)) {
    const command = letter.toLowerCase();
    const [numbers, size] = [rest.match(NUMBER)?.map(Number) ?? [], ARGUMENTS[command]];
    if (command === "z") [x, y] = start;
    for (let end = size; size && end <= numbers.length; end += size) {
      const [fromX, fromY] = letter === command ? [x, y] : [0, 0];
      if (command !== "v") x = fromX + numbers[command === "h" ? end - 1 : end - 2];
      if (command !== "h") y = fromY + numbers[end - 1];
      if (command === "m" && end === size) start = [x, y];
      yield [x, y];
    }
  }
}

function shapeOf(element) {
  const length = (name) => Number(element.getAttribute(name));
  const path = new Path2D(element.getAttribute("d") ?? "");
  if (element.localName === "path") return { path, nodes: nodesOf(element.getAttribute("d")) };
  if (element.localName === "rect") {
    const [x, y, width, height] = ["x", "y", "width", "height"].map(length);
    path.roundRect(x, y, width, height, length("rx"));
    return { path, nodes: [x, x + width].flatMap((across) => [y, y + height].map((down) => [across, down])) };
  }
  const [x, y, across, down] = [length("cx"), length("cy"), length("rx") || length("r"), length("ry") || length("r")];
  path.ellipse(x, y, across, down, 0, 0, 2 * Math.PI);
  return {
    path,
    nodes: [-1, 1].flatMap((side) => [
      [x + side * across, y],
      [x, y + side * down],
    ]),
  };
}

function transformed(matrix, element) {
  const list = element.transform.baseVal;
  const own = Array.from({ length: list.numberOfItems }, (_, index) => list.getItem(index).matrix);
  return own.reduce((product, { a, b, c, d, e, f }) => product.multiply(new DOMMatrix([a, b, c, d, e, f])), matrix);
}

/** `{ path, nodes }` in the picture's pixels, where the SVG's page covers `box`. */
export function geometryOf(text, [left, top, width]) {
  const root = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  const [path, nodes] = [new Path2D(), []];
  const visit = (parent, outer) => {
    for (const element of parent.children) {
      if (element.localName === "g") visit(element, transformed(outer, element));
      if (!element.matches("path, rect, circle, ellipse")) continue;
      const matrix = element.hasAttribute("transform") ? transformed(outer, element) : outer;
      const [shape, { a, b, c, d, e, f }] = [shapeOf(element), matrix];
      path.addPath(shape.path, matrix);
      for (const [x, y] of shape.nodes) nodes.push([a * x + c * y + e, b * x + d * y + f]);
    }
  };
  visit(root, new DOMMatrix().translate(left, top).scale(width / root.viewBox.baseVal.width));
  return { path, nodes };
}
