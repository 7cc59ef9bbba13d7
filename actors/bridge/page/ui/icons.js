// Stroked paths on a 24 × 24 grid.

const FRAME = "M4 5h16v14H4z";
const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";
const EYE = "M2 12c5-9 15-9 20 0-5 9-15 9-20 0zM12 10a2 2 0 1 0 0 4 2 2 0 0 0 0-4z";
const SPEAKER = "M4 9h3l5-4v14l-5-4H4z";

export const ICONS = {
  add: "M12 5v14M5 12h14",
  adjust: "M4 7h16M4 17h16M9 4v6M15 14v6",
  apply: "M12 4v10M8 10l4 4 4-4M4 13v7h16v-7",
  canvas: "M8 3v18M16 3v18M3 8h18M3 16h18",
  close: "M6 6l12 12M18 6L6 18",
  compare: "M9 8l-4 4 4 4M15 8l4 4-4 4",
  down: "M7 10l5 5 5-5",
  download: "M12 4v12M7 11l5 5 5-5M5 20h14",
  first: "M12 20V9M7 13l5-5 5 5M5 4h14",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  grab: "M3 8h4l2-3h6l2 3h4v11H3zM12 10a3 3 0 1 0 0 6 3 3 0 0 0 0-6z",
  help: `${RING}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M12 16.5v.1`,
  hidden: `${EYE}M4 20L20 4`,
  image: `${FRAME}M4 16l5-5 4 4 2-2 5 5M16 9v.1`,
  layers: "M12 4l9 5-9 5-9-5zM3 14l9 5 9-5",
  locked: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
  minus: "M5 12h14",
  muted: `${SPEAKER}M16 9l5 6M21 9l-5 6`,
  open: "M5 12h14M13 6l6 6-6 6",
  other: "M6 3h8l5 5v13H6zM14 3v5h5",
  pause: "M9 5v14M15 5v14",
  pen: "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4",
  play: "M7 5l12 7-12 7z",
  redo: "M15 5l5 5-5 5M20 10H9a5 5 0 0 0 0 10h2",
  restart: "M5 5v14M19 5L9 12l10 7z",
  retry: "M19 12a7 7 0 1 1-2-5l2 2M19 4v5h-5",
  shape: "M4 7h16v10H4z",
  sound: `${SPEAKER}M16 9a4 4 0 0 1 0 6M18 6a8 8 0 0 1 0 12`,
  stills: "M8 8h13v12H8zM4 16V4h13",
  theme: "M20 14a8.5 8.5 0 1 1-10-10 7 7 0 0 0 10 10z",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  undo: "M9 5l-5 5 5 5M4 10h11a5 5 0 0 1 0 10h-2",
  unlocked: "M5 11h14v9H5zM8 11V7a4 4 0 0 1 8-1",
  video: `${FRAME}M10 9l5 3-5 3z`,
  visible: EYE,
};
