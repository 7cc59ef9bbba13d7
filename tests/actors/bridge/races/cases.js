// The cases that the host passes too. tests/test_protocol_cases.py says how to read them.

import { Dispatcher, decodeCommand, decodeEvent } from "./protocol/index.js";
import { same } from "./check.js";

const PLAIN = { protocol: 3, kind: "accepted", taskId: "t", generation: 1, sequence: 1 };
const DEADLINE_MS = 20;

async function message(one) {
  const decode = one.is === "event" ? decodeEvent : decodeCommand;
  const valid = await Promise.resolve("whole" in one ? one.whole : { ...PLAIN, ...one.set })
    .then(decode)
    .then(
      () => true,
      (error) => {
        same(["invalid", "protocol_mismatch"].includes(error.code), true, "the error's code:");
        return false;
      },
    );
  same(valid, one.valid);
}

// No timer can fire between the steps, because only microtasks are awaited there.
async function story({ credit, steps }) {
  let seen, worker;
  const starts = new Map();
  const stops = new Map();
  const connect = (receive, lose) => {
    const mine = (worker = { receive, lose });
    queueMicrotask(() => receive({ ...PLAIN, kind: "hello", payload: { tasks: credit, bytes: 1000 } }));
    const post = (command) => {
      decodeCommand(command);
      if (command.kind === "start") starts.set(command.payload, { ...command, worker: mine });
      const [run] = [...starts].find(([, start]) => start.generation === command.generation);
      seen.sends.push(`${command.kind} ${run}`);
    };
    return { post, close: () => mine.crashed || seen.sends.push("terminate") };
  };
  const dispatcher = new Dispatcher(connect, { cancelDeadlineMs: DEADLINE_MS });

  function start(run) {
    stops.set(run, new AbortController());
    const options = { taskId: run[0], signal: stops.get(run).signal, onProgress: () => seen.shows.push(run) };
    dispatcher.start(run, options).then(({ state }) => (seen.ends[run] = state));
  }

  for (const step of steps) {
    seen = { sends: [], shows: [], ends: {} };
    if (step.start) step.start.split(" ").forEach(start);
    else if (step.cancel) stops.get(step.cancel).abort();
    else if (step.deadline) await new Promise((resolve) => setTimeout(resolve, DEADLINE_MS + 5));
    else if (step.crash) Object.assign(worker, { crashed: true }).lose({ code: "crashed", message: "" });
    else {
      const [{ generation, worker }, { taskId }] = [step.of, step.as ?? step.of].map((run) => starts.get(run));
      const payload = step.event === "progress" ? [step.sequence, 100] : {};
      worker.receive({ ...PLAIN, kind: step.event, taskId, generation, sequence: step.sequence, payload });
    }
    for (let turn = 0; turn < 5; turn++) await null;
    const { sends = [], shows = [], ends = {}, used } = step;
    same({ ...seen, used: dispatcher.usage.tasks }, { sends, shows, ends, used }, JSON.stringify(step));
  }
}

export const sharedCases = ({ messages, stories }) =>
  Object.fromEntries([
    ...messages.map((one) => [`message: ${one.name}`, () => message(one)]),
    ...stories.map((one) => [`story: ${one.name}`, () => story(one)]),
  ]);
