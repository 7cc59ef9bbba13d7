import { serve } from "./protocol/index.js";

let runs = 0;

const JOBS = {
  count: () => ++runs,
  flip({ buffer }, work) {
    new Uint8Array(buffer).reverse();
    work.transfer(buffer);
    return buffer;
  },
  async cooperate(_, work) {
    work.progress("begun");
    for (;;) await work.check();
  },
  // It ends well, but only once it has been canceled.
  ignore: (_, work) =>
    new Promise((resolve) => (work.progress("begun"), work.signal.addEventListener("abort", () => resolve("old")))),
  spin(_, work) {
    work.progress("begun");
    for (;;);
  },
  reject() {
    throw new RangeError("no");
  },
  uncloneable: () => () => {},
  crash: () =>
    new Promise(() =>
      setTimeout(() => {
        throw new Error("uncaught");
      }),
    ),
  babble: ({ message }) => new Promise(() => postMessage(message)),
};

serve((payload, work) => JOBS[payload.job](payload, work), { tasks: 4, bytes: 1_000_000 });
