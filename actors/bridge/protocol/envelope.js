// Envelopes, and the checks that a message passes before any state machine sees it.

export const PROTOCOL = 3;
export const TERMINAL = ["result", "canceled", "failed"];

const COMMANDS = ["start", "cancel", "dispose"];
const EVENTS = ["accepted", "progress", ...TERMINAL, "hello", "refused", "notice"];
const MAX_ID_LENGTH = 128;

export class ProtocolError extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

export const envelope = (kind, { taskId = "", generation = 0, sequence = 0 } = {}, payload = null) => ({
  protocol: PROTOCOL,
  kind,
  taskId,
  generation,
  sequence,
  payload,
});

export const isCount = (value) => Number.isSafeInteger(value) && value >= 0;
export const isTaskId = (value) => typeof value === "string" && value.length <= MAX_ID_LENGTH;
export const problemOf = (error, code) => ({
  code: typeof error?.code === "string" ? error.code : code,
  message: String(error?.message ?? error).slice(0, 1000),
});

const isRecord = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

function decode(data, kinds) {
  // The messages never quote the input, so their length is bounded.
  const require = (holds, what) => {
    if (!holds) throw new ProtocolError("invalid", `The message is not valid: ${what}.`);
  };
  require(isRecord(data), "it is not an object");
  if (data.protocol !== PROTOCOL) throw new ProtocolError("protocol_mismatch", `Only protocol ${PROTOCOL} is spoken.`);
  require(kinds.includes(data.kind), "its kind is unknown");
  require(isTaskId(data.taskId), "its taskId is not a short string");
  require(isCount(data.generation), "its generation is not a count");
  require(isCount(data.sequence), "its sequence is not a count");
  require(!TERMINAL.includes(data.kind) || isRecord(data.payload), "its payload is not an object");
  return data;
}

export const decodeCommand = (data) => decode(data, COMMANDS);
export const decodeEvent = (data) => decode(data, EVENTS);

/** The bytes that sending `value` moves or copies. A view costs its whole buffer, as it does in a clone. */
export function sizeOf(value, seen = new Set()) {
  if (typeof value === "string") return 2 * value.length;
  if (typeof value !== "object" || value === null) return 8;
  if (seen.has(value)) return 0;
  seen.add(value);
  if (value instanceof ArrayBuffer) return value.byteLength;
  if (ArrayBuffer.isView(value)) return sizeOf(value.buffer, seen);
  if (value instanceof Blob) return 8; // only a handle travels
  if (/^\[object Image(Bitmap|Data)]$/.test(Object.prototype.toString.call(value)))
    return 4 * value.width * value.height;
  const members = value instanceof Map || value instanceof Set ? [...value] : Object.values(value);
  return members.reduce((sum, member) => sum + sizeOf(member, seen), 0);
}
