// Numbers and names as people read them.

export function size(bytes) {
  const [unit, factor] =
    [
      ["GB", 1e9],
      ["MB", 1e6],
      ["kB", 1e3],
    ].find(([, factor]) => bytes >= factor) ?? [];
  return unit ? `${(bytes / factor).toFixed(1)} ${unit}` : `${bytes} B`;
}

export function clock(seconds) {
  const hundredths = Math.round(seconds * 100);
  return `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}`;
}

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);
export const stem = (path) => baseName(path).replace(/(.)\.[^.]*$/, "$1");
