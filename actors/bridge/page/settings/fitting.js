// Which settings have an effect on a job. The others are neither shown nor sent.

import { FORMATS, SETTINGS } from "../host/declared.js";

const COUNTS_PLAYS = ["svg", "html", "gif", "bundle", "frames"];
const ANY_SOURCE = [{ isClip: true }, { isClip: false, pages: 2 }];

export const formatOf = ({ format = "svg" }) => FORMATS.find(({ name }) => name === format);

/** A `subject` is a source, `{ isClip, pages }`, or a traced result, `{ isClip, frames }`. */
export function isAnimated(values, subject) {
  const isOneFrame = /^[^\s,;]+$/.test(values.at ?? "") || (values.frame && fits("frame", values, subject));
  return subject.isClip && !formatOf(values).is_still && !isOneFrame;
}

const isSampled = (values, subject) => subject.isClip && !formatOf(values).is_still;
const isRanged = (values, subject) => isSampled(values, subject) && !values.at;
const isPicture = (values, subject) => !isAnimated(values, subject);
const hasObjects = (values, subject) => isAnimated(values, subject) && !values.flipbook;

const NEEDS = {
  start: isRanged,
  end: isRanged,
  fps: isRanged,
  count: isRanged,
  scenes: isRanged,
  at: isSampled,
  source_page: (values, subject) => subject.pages > 1,
  frame: (values, subject) => subject.frames > 1,
  outline: isPicture,
  draw_on: isPicture,
  loop: (values, subject) => isAnimated(values, subject) && COUNTS_PLAYS.includes(formatOf(values).name),
  output_fps: isAnimated,
  flipbook: isAnimated,
  motion_tolerance: hasObjects,
};

/** While the subject is not known, a setting fits if it would for some source. */
export function fits(name, values, subject) {
  const setting = SETTINGS.find((one) => one.name === name);
  if (!setting?.formats.includes(formatOf(values).name)) return false;
  return !NEEDS[name] || (subject ? [subject] : ANY_SOURCE).some((one) => NEEDS[name](values, one));
}

export const only = (values, isWanted) => Object.fromEntries(Object.entries(values).filter(([name]) => isWanted(name)));

export const fitting = (values, subject) => only(values, (name) => fits(name, values, subject));
