// Races against a real host, from another origin and with a token for one session, as an integrator's app would.

import { Dispatcher, follow, overSocket } from "./protocol/index.js";
import { same, signal } from "./check.js";

const { url, token, gate } = await (await fetch("bridge.json")).json();
const api = async (route) =>
  (await fetch(`${url}/api/${route}`, { headers: { Authorization: `Bearer ${token}` } })).json();
const echo = (args) => ({ kind: "echo", args });

/** The real sockets, so that a race can cut them. */
const sockets = [];
globalThis.WebSocket = class extends WebSocket {
  constructor(...given) {
    super(...given);
    sockets.push(this);
  }
};

const race = (body) => async () => {
  const dispatcher = new Dispatcher(overSocket(`${url}/api/worker`, { token }), {
    cancelDeadlineMs: 90_000,
    helloDeadlineMs: 90_000,
  });
  await body(dispatcher);
  await dispatcher.dispose();
};

export const SOCKET_RACES = {
  "socket: a burst past the host's credit all runs": race(async (dispatcher) => {
    const numbers = [...Array(60).keys()];
    const outcomes = await Promise.all(numbers.map((number) => dispatcher.start(echo(number))));
    same(
      outcomes.map(({ value }) => value.result),
      numbers,
    );
    same((await dispatcher.start({ kind: "raise", args: "no" })).state, "failed");
    same((await dispatcher.start({ nonsense: 1 })).state, "rejected");
  }),

  "socket: a newer generation cancels the older on the host": race(async (dispatcher) => {
    const accepted = signal();
    const older = dispatcher.start({ kind: "gate", args: gate }, { taskId: "view", onAccepted: accepted.fire });
    const { task } = await accepted;
    const newer = dispatcher.start(echo("new"), { taskId: "view" });
    same(
      [(await older).state, (await newer).value.result, (await api(`tasks/${task}`)).execution],
      ["canceled", "new", "canceled"],
    );
  }),

  "socket: a lost connection leaves the outcome unknown, and the next start reconnects": race(async (dispatcher) => {
    const outcome = await dispatcher.start({ kind: "gate", args: gate }, { onAccepted: () => sockets.at(-1).close() });
    same([outcome.state, (await dispatcher.start(echo(1))).state], ["unknown", "result"]);
  }),

  "socket: events come once each and in order, however often the connection is cut": race(async (dispatcher) => {
    const [{ cursor }, stop, seen] = [await api("tasks"), new AbortController(), []];
    const onEvents = (events) => {
      seen.push(...events.filter((event) => event.payload.task.label === "followed"));
      if (seen.filter((event) => event.kind === "result").length === 5) stop.abort();
      else sockets.findLast((socket) => socket.url.includes("events")).close();
    };
    const following = follow(`${url}/api/events`, { cursor, token, signal: stop.signal, onEvents });
    for (let number = 0; number < 5; number++) await dispatcher.start({ ...echo(number), label: "followed" });
    await following;
    const logged = (await api(`events?cursor=${cursor}`)).events.filter(
      (event) => event.payload.task.label === "followed",
    );
    same(
      seen.map((event) => event.sequence),
      logged.map((event) => event.sequence),
    );
    same(await follow(`${url}/api/events`, { cursor: 1e15, token }).catch(({ code }) => code), "bad_cursor");
  }),
};
