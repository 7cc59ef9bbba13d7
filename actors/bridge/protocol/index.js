// Protocol 3 in a browser. docs/reference/http.md describes it.

export { Dispatcher } from "./dispatcher.js";
export { PROTOCOL, ProtocolError, decodeCommand, decodeEvent, sizeOf } from "./envelope.js";
export { follow } from "./follow.js";
export { serve } from "./serve.js";
export { overSocket, overWorker } from "./transports.js";
