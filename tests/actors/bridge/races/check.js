export function same(actual, expected, what = "") {
  const [got, wanted] = [actual, expected].map((value) => JSON.stringify(value));
  if (got !== wanted) throw new Error(`${what} got ${got}, expected ${wanted}`);
}

/** A promise that is resolved from outside, as `signal.fire`. */
export function signal() {
  let fire;
  return Object.assign(new Promise((resolve) => (fire = resolve)), { fire });
}
