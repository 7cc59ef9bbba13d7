// The handles of a selected shape, and what dragging one does to its box. A turned shape keeps to its own axes.

import { middleOf, turned } from "./space.js";

const MIN_SIDE = 4;

/** Where each lies, in shares of the shape's width and height from its middle. */
export const HANDLES = {
  nw: [-0.5, -0.5],
  n: [0, -0.5],
  ne: [0.5, -0.5],
  e: [0.5, 0],
  se: [0.5, 0.5],
  s: [0, 0.5],
  sw: [-0.5, 0.5],
  w: [-0.5, 0],
};

/** The `box` after a handle has been dragged by a distance along the shape's axes, and the `anchor` that has stayed. */
export function dragged(box, degrees, handle, [dx, dy], keepsShape) {
  const [, , width, height] = box;
  const [across, down] = HANDLES[handle].map(Math.sign);
  let [newWidth, newHeight] = [
    across ? Math.max(MIN_SIDE, width + across * dx) : width,
    down ? Math.max(MIN_SIDE, height + down * dy) : height,
  ];
  if (keepsShape && width && height) {
    const scale = Math.max(across ? newWidth / width : 0, down ? newHeight / height : 0);
    [newWidth, newHeight] = [width * scale, height * scale];
  }
  const drift = turned([((across || 1) * (newWidth - width)) / 2, ((down || 1) * (newHeight - height)) / 2], degrees);
  const [x, y] = middleOf(box).map((value, axis) => value + drift[axis]);
  return {
    box: [x - newWidth / 2, y - newHeight / 2, newWidth, newHeight],
    anchor: `${down < 0 ? "bottom" : "top"}_${across < 0 ? "right" : "left"}`,
  };
}

/** The name of the upright handle that points the way that this one does, which chooses the cursor. */
export function bearingOf(handle, degrees) {
  const names = Object.keys(HANDLES);
  return names.at((names.indexOf(handle) + Math.round(degrees / 45)) % names.length);
}
