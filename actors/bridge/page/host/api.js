// The bridge's HTTP API, for the session that the page's address names.

const RETRY_MS = 500;
const ADMISSION_RETRY_MS = 2000;
export const PASSING = ["unreachable", "no_host", "host_stopped", "host_silent", "client_closed", "queue_full"];
export const UNREACHABLE = {
  code: "unreachable",
  message: "The host can't be reached.",
  remedy: "If it has stopped, run `ops start`.",
};

const READERS = {
  json: (response) => response.json(),
  blob: (response) => response.blob(),
  nothing: (response) => response.body?.cancel(),
};

const session = new URLSearchParams(location.search).get("session");

/** Every request names it, so that a link opened in another tab can't move this one to another session. */
export const sessionName = session ?? "default";

/** Fires "lost" when the host stops accepting the page's token, and "regained" when it has a valid one again. */
export const access = new EventTarget();
let admission = null;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** A name for something that this session keeps in the browser. */
export const storageKey = (...parts) => JSON.stringify([session, ...parts]);

export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export function address(route, query = {}) {
  const given = Object.entries({ session: sessionName, ...query }).filter(([, value]) => value != null);
  return `api/${route}?${new URLSearchParams(given)}`;
}

const failure = (problem) => Object.assign(new Error(problem.message), problem);

async function awaitAdmission() {
  access.dispatchEvent(new Event("lost"));
  do await sleep(ADMISSION_RETRY_MS);
  while (!(await fetch(address("session")).catch(() => null))?.ok);
  admission = null;
  access.dispatchEvent(new Event("regained"));
}

/** Throws an Error with the problem's `code` and `remedy`. Without a valid token it waits for one, and loses nothing. */
export async function request(method, route, options) {
  for (;;) {
    await admission;
    try {
      return await requestOnce(method, route, options);
    } catch (problem) {
      if (problem.code !== "unauthorized") throw problem;
      admission ??= awaitAdmission();
    }
  }
}

/** A browser is not told why a socket was refused, so a request finds out whether the token is the cause. */
export const checkAccess = () => admission || get("session").catch(() => {});

async function requestOnce(method, route, { query, read = "json", ...options } = {}) {
  let response, content;
  try {
    response = await fetch(address(route, query), { method, ...options });
    content = await READERS[response.ok ? read : "json"](response);
  } catch {
    options.signal?.throwIfAborted();
    throw failure(UNREACHABLE);
  }
  if (!response.ok) throw failure(content.error);
  return content;
}

export const get = (route, query) => request("GET", route, { query });
export const post = (route, body = {}, query = {}) => request("POST", route, { query, body: JSON.stringify(body) });

/** Tries until the host is there to answer. `attempt` must be safe to repeat. */
export async function patiently(attempt, signal) {
  for (;;) {
    signal?.throwIfAborted();
    try {
      return await attempt();
    } catch (problem) {
      if (!PASSING.includes(problem.code)) throw problem;
    }
    await sleep(RETRY_MS);
  }
}
