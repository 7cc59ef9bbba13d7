// Races against real Workers.

import { Dispatcher, overWorker } from "./protocol/index.js";
import { same, signal } from "./check.js";

const COUNT = { job: "count" };

/** A dispatcher whose Workers are watched from outside: what is really posted, and what is left alive. */
function watched(limits, script = "worker.js") {
  const seen = { made: 0, alive: 0, listeners: 0, outstanding: new Map(), most: [0, 0] };
  class Watched extends Worker {
    constructor() {
      super(script, { type: "module" });
      seen.made++;
      seen.alive++;
      super.addEventListener(
        "message",
        ({ data }) => ["result", "failed", "canceled"].includes(data?.kind) && seen.outstanding.delete(data.generation),
      );
    }
    postMessage(command, transfer) {
      const bytes = command.payload?.buffer?.byteLength ?? 0;
      super.postMessage(command, transfer);
      if (command.kind === "start") seen.outstanding.set(command.generation, bytes);
      const now = [seen.outstanding.size, [...seen.outstanding.values()].reduce((sum, one) => sum + one, 0)];
      seen.most = now.map((value, index) => Math.max(value, seen.most[index]));
    }
    addEventListener(...given) {
      seen.listeners++;
      super.addEventListener(...given);
    }
    removeEventListener(...given) {
      seen.listeners--;
      super.removeEventListener(...given);
    }
    terminate() {
      seen.alive--;
      super.terminate();
    }
  }
  const dispatcher = new Dispatcher(
    overWorker(() => new Watched()),
    { cancelDeadlineMs: 90_000, helloDeadlineMs: 90_000, ...limits },
  );
  return { dispatcher, seen };
}

/** Every race ends with nothing left over. */
const race = (body, limits, script) => async () => {
  const { dispatcher, seen } = watched(limits, script);
  await body(dispatcher, seen);
  await dispatcher.dispose();
  same(
    [seen.alive, seen.listeners, dispatcher.usage],
    [0, 0, { tasks: 0, bytes: 0, queued: 0, credit: null }],
    "afterwards:",
  );
};

async function begin(dispatcher, job, options) {
  const begun = signal();
  const outcome = dispatcher.start({ job }, { ...options, onProgress: begun.fire });
  await begun;
  return { outcome };
}

const brief = ({ state, problem, value }) => [state, problem?.code ?? value];

function flip(dispatcher, bytes) {
  const buffer = new ArrayBuffer(bytes);
  return dispatcher.start({ job: "flip", buffer }, { transfer: [buffer] });
}

const rebuildsAfter = (payload, code) =>
  race(async (dispatcher, seen) => {
    const outcomes = await Promise.all([dispatcher.start(payload), dispatcher.start(COUNT)]);
    same(outcomes.map(brief), [
      ["unknown", code],
      ["unknown", code],
    ]);
    same([brief(await dispatcher.start(COUNT)), seen.made], [["result", 1], 2]);
  });

/** Talks to a Worker past the dispatcher, as a faulty peer would. */
async function raw(commands, endings) {
  const worker = new Worker("worker.js", { type: "module" });
  const [events, done] = [[], signal()];
  worker.onmessage = ({ data }) => {
    if (data.kind === "hello")
      for (const command of commands) worker.postMessage({ protocol: 3, kind: "start", sequence: 0, ...command });
    else if (data.kind !== "accepted" && data.kind !== "progress" && events.push(data) === endings) done.fire();
  };
  await done;
  worker.terminate();
  return events;
}

export const RACES = {
  "a burst in one microtask stays within task credit and the queue's bound": race(
    async (dispatcher, seen) => {
      await dispatcher.start(COUNT);
      const outcomes = await Promise.all(Array.from({ length: 1000 }, () => dispatcher.start(COUNT)));
      same(
        outcomes.slice(0, 104).map(brief),
        Array.from({ length: 104 }, (_, index) => ["result", index + 2]),
      );
      same([...new Set(outcomes.slice(104).map((one) => String(brief(one))))], ["rejected,queue_full"]);
      same(seen.most[0], 4);
    },
    { maxQueued: 100 },
  ),

  "a burst stays within byte credit": race(async (dispatcher, seen) => {
    const outcomes = await Promise.all(Array.from({ length: 30 }, () => flip(dispatcher, 400_000)));
    same([outcomes.every(({ value }) => value.byteLength === 400_000), seen.most], [true, [2, 800_000]]);
    same(brief(await flip(dispatcher, 1_000_001)), ["rejected", "too_large"]);
  }),

  "the queue is bounded in bytes too": race(
    async (dispatcher) => {
      const outcomes = await Promise.all([flip(dispatcher, 600), flip(dispatcher, 600)]);
      same(
        outcomes.map(({ state }) => state),
        ["result", "rejected"],
      );
    },
    { maxQueuedBytes: 1000 },
  ),

  "a buffer is transferred both ways, and sending it again fails cleanly": race(async (dispatcher) => {
    const { buffer } = new Uint8Array([1, 2, 3]);
    const { value } = await dispatcher.start({ job: "flip", buffer }, { transfer: [buffer] });
    same([[...new Uint8Array(value)], buffer.byteLength], [[3, 2, 1], 0]);
    same(brief(await dispatcher.start({ job: "flip", buffer }, { transfer: [buffer] })), ["unknown", "send_failed"]);
  }),

  "a send that throws returns its credit, and spares the worker": race(async (dispatcher, seen) => {
    const outcomes = await Promise.all(Array.from({ length: 9 }, () => dispatcher.start({ job: () => {} })));
    same([...new Set(outcomes.map((one) => String(brief(one))))], ["unknown,send_failed"]);
    same([brief(await dispatcher.start(COUNT)), seen.made], [["result", 1], 1]);
  }),

  "an abort cancels cooperatively, and spares the worker": race(async (dispatcher, seen) => {
    const [running, waiting] = [new AbortController(), new AbortController()];
    const { outcome } = await begin(dispatcher, "cooperate", { signal: running.signal });
    const behind = dispatcher.start(COUNT, waiting);
    waiting.abort("no longer wanted");
    same((await behind).problem.message, "no longer wanted");
    running.abort();
    same([(await outcome).state, brief(await dispatcher.start(COUNT)), seen.made], ["canceled", ["result", 1], 1]);
    same((await dispatcher.start(COUNT, running)).state, "canceled");
  }),

  "an old generation that ends well is not adopted": race(async (dispatcher) => {
    const { outcome } = await begin(dispatcher, "ignore", { taskId: "view" });
    const newer = dispatcher.start(COUNT, { taskId: "view" });
    same(
      [brief(await outcome), brief(await newer)],
      [
        ["canceled", "superseded"],
        ["result", 1],
      ],
    );
  }),

  "an endless loop is terminated at the deadline, and the worker is rebuilt": race(
    async (dispatcher, seen) => {
      const { outcome } = await begin(dispatcher, "spin", { taskId: "loop" });
      const others = Array.from({ length: 4 }, () => dispatcher.start(COUNT));
      dispatcher.cancel("loop");
      const outcomes = await Promise.all([outcome, ...others]);
      same(outcomes.map(brief), [...Array(4).fill(["unknown", "terminated"]), ["result", 1]]);
      same([seen.made, seen.alive, seen.listeners], [2, 1, 3]);
    },
    { cancelDeadlineMs: 50 },
  ),

  "a task that runs out of time is unknown": race(async (dispatcher) => {
    same(brief(await dispatcher.start({ job: "spin" }, { timeoutMs: 50 })), ["unknown", "timeout"]);
  }),

  "a handler that throws, or returns what can't be sent, fails alone": race(async (dispatcher, seen) => {
    same(await dispatcher.start({ job: "reject" }), { state: "failed", problem: { code: "failed", message: "no" } });
    same([(await dispatcher.start({ job: "uncloneable" })).state, seen.made], ["failed", 1]);
  }),

  "an uncaught error leaves everything in flight unknown": rebuildsAfter({ job: "crash" }, "worker_failed"),
  "a message of another version rebuilds the worker": rebuildsAfter(
    { job: "babble", message: { protocol: 2 } },
    "protocol_mismatch",
  ),
  "a malformed message rebuilds the worker": rebuildsAfter({ job: "babble", message: "result" }, "invalid"),

  "a worker that can't load rejects what waits, and is not tried for ever": race(
    async (dispatcher, seen) => {
      same([brief(await dispatcher.start(COUNT)), seen.made], [["rejected", "worker_failed"], 1]);
    },
    {},
    "missing.js",
  ),

  "dispose drains, and refuses what comes later": race(async (dispatcher) => {
    const { outcome } = await begin(dispatcher, "cooperate");
    await dispatcher.dispose();
    same(
      [brief(await outcome), brief(await dispatcher.start(COUNT))],
      [
        ["canceled", "closed"],
        ["rejected", "closed"],
      ],
    );
  }),

  async "unloading the page leaves its work unknown"() {
    const frame = Object.assign(document.createElement("iframe"), { src: "unloading.html" });
    const verdict = signal();
    Object.assign(window, { onBegun: () => (frame.src = "about:blank"), onUnloaded: verdict.fire });
    document.body.append(frame);
    same(await verdict, ["unknown", "page_unloaded", 0]);
  },

  async "a worker runs a duplicate or outdated start once"() {
    const start = (taskId, generation) => ({ taskId, generation, payload: COUNT });
    const events = await raw([start("a", 2), start("a", 2), start("a", 1), start("b", 3)], 2);
    same(
      events.map(({ taskId, payload }) => [taskId, payload.value]),
      [
        ["a", 1],
        ["b", 2],
      ],
    );
  },

  async "a worker rejects what is sent around credit, and another version"() {
    const large = { taskId: "large", generation: 1, payload: { job: "flip", buffer: new ArrayBuffer(2_000_000) } };
    const many = [2, 3, 4, 5, 6].map((generation) => ({
      taskId: `t${generation}`,
      generation,
      payload: { job: "ignore" },
    }));
    const events = await raw([large, ...many, { ...large, protocol: 4 }], 3);
    same(
      events.map(({ taskId, payload }) => [taskId, payload.ran ?? payload.code]),
      [
        ["large", false],
        ["t6", false],
        ["", "protocol_mismatch"],
      ],
    );
  },
};
