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

const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const DAY_AND_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "short", timeStyle: "short" });

export function moment(epochSeconds) {
  const date = new Date(1000 * epochSeconds);
  return (date.toDateString() === new Date().toDateString() ? TIME : DAY_AND_TIME).format(date);
}

/** For searching: without case and accents, however those were typed or stored. */
export const folded = (text) => text.normalize("NFKD").replace(/\p{Mn}/gu, "").toLowerCase();

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);
export const stem = (path) => baseName(path).replace(/(.)\.[^.]*$/, "$1");
