// The host mentions settings and commands between backticks. The page calls each by its control's label.

import { SETTINGS, START_COMMAND } from "../host/declared.js";
import { decimal } from "./words.js";

const CONTROLS = {
  apply: "Apply again",
  cancel: "Cancel",
  export: "Download",
  frames: "Extract stills",
  restart: "Restart",
  resume: "Resume",
  retry: "Retry",
  tasks: "Tasks",
  trace: "Trace",
};

/** For `fps`, `fps=12` or `ops retry ID`. What only a shell can do stays as it is. */
function spelled(mention) {
  if (mention === "ops start" && START_COMMAND) return `\`${START_COMMAND}\``;
  const [program, command] = mention.split(" ");
  if (program === "ops" && Object.hasOwn(CONTROLS, command)) return `“${CONTROLS[command]}”`;
  const [name, value] = mention.split("=");
  const setting = SETTINGS.find((one) => one.name === name);
  if (!setting) return `\`${mention}\``;
  return value ? `“${setting.title}” ${setting.choices[value] ?? decimal(value)}` : `“${setting.title}”`;
}

export function respelled(text) {
  const pieces = text.split("`");
  if (pieces.length % 2 === 0) pieces.unshift(pieces.splice(0, 2).join("`")); // a lone one, in a file's name
  const prose = (piece, index) => (piece === " " && index && index < pieces.length - 1 ? ", " : piece);
  return pieces
    .map((piece, index) => (index % 2 ? spelled(piece) : prose(piece, index)))
    .join("")
    .replace(/\brun “/g, "use “")
    .replace(/\bRun “/g, "Use “");
}
