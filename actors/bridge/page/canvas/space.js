// Points, routes and boxes on a page. A box is [x, y, width, height].

export const holds = ([left, top, width, height], [x, y]) =>
  x >= left && x <= left + width && y >= top && y <= top + height;

export const middleOf = ([x, y, width, height]) => [x + width / 2, y + height / 2];

/** A vector turned clockwise, as draw.io's `rotation` turns a shape. */
export function turned([x, y], degrees) {
  const [cos, sin] = [Math.cos, Math.sin].map((wave) => wave((degrees * Math.PI) / 180));
  return [x * cos - y * sin, x * sin + y * cos];
}

/** Whether a box that is turned about its middle holds a point. */
export function holdsTurned(box, degrees, [x, y]) {
  const [middleX, middleY] = middleOf(box);
  const [across, down] = turned([x - middleX, y - middleY], -degrees);
  return holds(box, [middleX + across, middleY + down]);
}

export function around(boxes) {
  const [left, top] = [0, 1].map((axis) => boxes.reduce((least, box) => Math.min(least, box[axis]), Infinity));
  const [right, bottom] = [0, 1].map((axis) =>
    boxes.reduce((most, box) => Math.max(most, box[axis] + box[axis + 2]), -Infinity),
  );
  return [left, top, right - left, bottom - top];
}

export function passes(route = [], [x, y], reach) {
  return route.slice(1).some(([x1, y1], index) => {
    const [x0, y0] = route[index];
    const [dx, dy] = [x1 - x0, y1 - y0];
    const along = Math.min(1, Math.max(0, ((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy) || 0));
    return Math.hypot(x - x0 - along * dx, y - y0 - along * dy) <= reach;
  });
}

/** The corner of a free square: the nearest to the middle of the view, or else one to the right of everything. */
export function freeSpot(taken, [left, top, across, down], side) {
  const gap = side / 8;
  const isFree = ([x, y]) =>
    taken.every(
      (box) =>
        x > box[0] + box[2] + gap || y > box[1] + box[3] + gap || box[0] > x + side + gap || box[1] > y + side + gap,
    );
  const offsets = (room) => {
    const steps = Math.floor(Math.max(0, room - side) / 2 / gap);
    return Array.from({ length: 2 * steps + 1 }, (_, step) => (step - steps) * gap);
  };
  const nearestFirst = offsets(across)
    .flatMap((dx) => offsets(down).map((dy) => [dx, dy]))
    .sort((one, other) => Math.hypot(...one) - Math.hypot(...other));
  const inView = nearestFirst
    .map(([dx, dy]) => [left + (across - side) / 2 + dx, top + (down - side) / 2 + dy])
    .find(isFree);
  if (inView) return inView;
  const [x, y, width] = around(taken);
  return [x + width + 2 * gap, y];
}
