// Runs every case in whatever browser opens it, and posts the verdicts to the server that it came from.

import { sharedCases } from "./cases.js";
import { RACES } from "./races.js";
import { SOCKET_RACES } from "./sockets.js";

const verdicts = {};
const cases = await (await fetch("cases.json")).json();
for (const [name, run] of Object.entries({ ...sharedCases(cases), ...RACES, ...SOCKET_RACES })) {
  const hung = new Promise((_, reject) => setTimeout(() => reject(new Error("it never ended")), 100_000));
  verdicts[name] = await Promise.race([run(), hung]).then(
    () => "passed",
    (error) => `${error.message}\n${error.stack}`,
  );
}
await fetch("verdicts", { method: "POST", body: JSON.stringify({ agent: navigator.userAgent, verdicts }) });
