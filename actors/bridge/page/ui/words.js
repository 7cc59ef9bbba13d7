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

/** The number that one of the host's exact values, such as "13/10", stands for. */
export function fraction(exact) {
  const [numerator, denominator = 1] = String(exact).split("/");
  return numerator / denominator;
}

/** "13/10" as "1.3". A fraction that no decimal gives exactly stays as it is, as does any other text. */
export function decimal(value) {
  const [, denominator] = String(value).match(/^\d+\/(\d+)$/) ?? [];
  return denominator && 1e9 % denominator === 0
    ? fraction(value)
        .toFixed(9)
        .replace(/\.?0+$/, "")
    : String(value);
}

/** The first whole millisecond of a frame that begins at `seconds`. A time just before would name another frame. */
export const timeWithin = (seconds) => Math.max(0, Math.ceil(1000 * seconds - 1e-6)) / 1000;

/** The size of a proof's page, if these settings give it a real one. */
export function pageSize({ size_mm }, { format, width, outline }) {
  const isMeasured = ["pdf", "eps", "dxf"].includes(format) || width || outline;
  return size_mm && isMeasured ? `${size_mm.map((side) => number(Number(side.toFixed(1)))).join(" × ")} mm` : "";
}

const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const DAY_AND_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "short", timeStyle: "short" });

export function moment(epochSeconds) {
  const date = new Date(1000 * epochSeconds);
  return (date.toDateString() === new Date().toDateString() ? TIME : DAY_AND_TIME).format(date);
}

/** For searching: without case and accents, however those were typed or stored. */
export const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/\p{Mn}/gu, "")
    .toLowerCase();

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);
export const stem = (path) => baseName(path).replace(/(.)\.[^.]*$/, "$1");
