// The two ways to a worker. Each gives a Dispatcher `connect(receive, lose)`, which returns `{ post, close }`.

/** `create` returns a new Worker whose script calls `serve`. */
export function overWorker(create) {
  return (receive, lose) => {
    const worker = create();
    const listeners = Object.entries({
      message: (event) => receive(event.data),
      messageerror: () => lose({ code: "invalid", message: "A message from the worker could not be read." }),
      error: (event) => {
        event.preventDefault();
        lose({ code: "worker_failed", message: event.message || "The worker could not be loaded." });
      },
    });
    for (const [type, listener] of listeners) worker.addEventListener(type, listener);
    return {
      post: (command, transfer) => worker.postMessage(command, transfer),
      close() {
        for (const [type, listener] of listeners) worker.removeEventListener(type, listener);
        worker.terminate();
      },
    };
  };
}

/** `url` is one of the bridge's sockets. A browser can't set headers on one, so the token travels as a subprotocol. */
export function overSocket(url, { token } = {}) {
  return (receive, lose) => {
    const address = new URL(url, globalThis.location?.href);
    address.protocol = address.protocol.replace("http", "ws");
    const socket = new WebSocket(address, ["inkreel", ...(token ? [`bearer.${token}`] : [])]);
    socket.onmessage = ({ data }) => receive(parse(data));
    socket.onclose = () => lose({ code: "disconnected", message: "The host can't be reached." });
    return {
      post: (command) => socket.send(JSON.stringify(command)),
      close() {
        socket.onmessage = socket.onclose = null;
        socket.close();
      },
    };
  };
}

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null; // which is no envelope either
  }
}
