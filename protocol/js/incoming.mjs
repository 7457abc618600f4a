// Reads a server's messages, and trusts none of them.

import { ServerError } from "./errors.mjs";
import { decode } from "./msgpack.mjs";
import { Unpacker } from "./packed.mjs";

// The keys that the client relies on, by `op`.
const NEEDED = new Map([
  ["welcome", { world: "string", rate: "number", seq: "number", packed: "list" }],
  ["frame", { tick: "number", seq: "number", full: "boolean" }],
  ["result", {}],
  ["error", { code: "string", message: "string" }],
]);
const NEEDED_IN_EVENTS = { kind: "string", tick: "number", seq: "number" };

function check(message, needed) {
  for (const key in needed) {
    const type = Array.isArray(message[key]) ? "list" : typeof message[key];
    if (type !== needed[key]) throw new Error(`${key} is missing, or of the wrong type`);
  }
}

function checkIds(records, { entered, changed, left }, full) {
  const [added, gone] = [new Set(entered.map(({ id }) => id)), new Set(left)];
  const known = (id) => !full && records.has(id);
  if (!left.every(known) || !changed.every(({ id }) => added.has(id) || (known(id) && !gone.has(id)))) {
    throw new Error("it names an id that is not in view");
  }
}

function checkMove(welcome) {
  check(welcome, { world_name: "string" });
  check(welcome.moved, { from: "string", ids: "list" });
  if (!welcome.moved.ids.every((pair) => Array.isArray(pair) && Number.isInteger(pair[0]) && Number.isInteger(pair[1]))) {
    throw new Error("ids is not a list of pairs of ids");
  }
}

// One connection's messages.
export class Incoming {
  #unpacker;
  #rate;

  // Returns the message, or null if its `op` is not known. A frame is applied to the mirror, whole or not at all.
  read(bytes, mirror, now) {
    try {
      const message = decode(bytes);
      if (Object.getPrototypeOf(message) !== Object.prototype) throw new Error("a message is a map");
      if (!NEEDED.has(message.op)) return null;
      check(message, NEEDED.get(message.op));
      if (message.op === "welcome") {
        if (!(message.rate > 0)) throw new Error("rate is not above 0");
        if (message.moved) checkMove(message);
        [this.#unpacker, this.#rate] = [new Unpacker(message), message.rate];
        if (message.moved) mirror.clear();
      } else if (message.op !== "error" && !this.#unpacker) {
        throw new Error(`a ${message.op} came before the welcome`);
      } else if (message.op === "frame") {
        this.#unpacker.expand(message);
        check(message, { events: "list" });
        for (const event of message.events) check(event, NEEDED_IN_EVENTS);
        checkIds(mirror.actors, message, message.full);
        checkIds(mirror.things, message.things, message.full);
        mirror.apply(message, this.#rate, now);
      }
      return message;
    } catch (error) {
      throw new ServerError("bad_frame", `the server sent a message that cannot be read (${error.message})`);
    }
  }
}
