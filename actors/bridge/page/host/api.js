// The bridge's HTTP API, for the session that the page's address names.

const RETRY_MS = 500;
const PASSING = ["unreachable", "no_host", "host_stopped", "host_silent", "client_closed", "queue_full"];

const session = new URLSearchParams(location.search).get("session");

/** A name for something that this session keeps in the browser. */
export const storageKey = (...parts) => JSON.stringify([session, ...parts]);

export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export function address(route, query = {}) {
  const given = Object.entries({ session, ...query }).filter(([, value]) => value != null);
  return `api/${route}?${new URLSearchParams(given)}`;
}

const failure = (problem) => Object.assign(new Error(problem.message), problem);

/** Throws an Error with the problem's `code` and `remedy`. */
export async function request(method, route, { query, read = "json", ...options } = {}) {
  let response, content;
  try {
    response = await fetch(address(route, query), { method, ...options });
    content = await response[response.ok ? read : "json"]();
  } catch {
    options.signal?.throwIfAborted();
    throw failure({ code: "unreachable", message: "The host can't be reached.", remedy: "Run `ops start`." });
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
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
