// The viewer's connections: one to the server, and while a live world is wound back, one to its past.
//
// The past is a private recording of the last minutes, so winding it disturbs nobody.

import { Client } from "../garrison.mjs";
import { namedWorld } from "./address.js";
import { takeTokens } from "./token.js";

const PATIENCE_SECONDS = 5;
// A server takes longer than that to say that a world cannot be reached.
const LONG_PATIENCE_SECONDS = 10;
const RETRY_MS = 1000;
// A world that is not there may be made again, but that is not worth asking often.
const MISSING_RETRY_MS = 3000;
// The codes with which a hello is refused for the name of its world.
export const MISSING = ["not_found", "invalid"];

const address = (route) => new URL(route, location.href.replace(/^http/, "ws"));

export class Link {
  past = null;
  // The clock that is being wound to, or null.
  wanted = null;
  // Why the live connection is down, as an error's `code` and `message`, or null.
  trouble = null;
  #tokens = takeTokens();
  #handlers;
  // The past's connection, from the moment that it is asked for.
  #opening = null;
  #winding = null;

  // `handlers` has `opened(client)`, `prepare(past)`, `switched()`, `refused(hadToken)` and `pastLost()`.
  constructor(handlers) {
    this.#handlers = handlers;
    this.#makeLive();
  }

  // The client whose world is shown.
  get client() {
    return this.past ?? this.live;
  }

  // The name of the world shown. It is undefined until the server has chosen one.
  get world() {
    return this.live.welcome?.world_name ?? namedWorld();
  }

  // A client for a world that is not shown.
  another(world) {
    return new Client(address("ws"), { token: this.#tokens[0], world, patience: LONG_PATIENCE_SECONDS, reconnect: false });
  }

  #makeLive() {
    const client = (this.live = new Client(address("ws"), { token: this.#tokens[0], world: namedWorld(), patience: PATIENCE_SECONDS }));
    client.on("connected", () => (this.trouble = null));
    client.on("disconnected", () => (this.trouble = { code: "disconnected" }));
    client.on("error", (error) => client.connected || this.#onRefused(error));
    this.#handlers.opened(client);
  }

  async connect() {
    try {
      await this.live.connect();
    } catch (error) {
      if (error.code !== "unauthorized") {
        this.trouble = error;
        setTimeout(() => this.connect(), MISSING.includes(error.code) ? MISSING_RETRY_MS : RETRY_MS);
      } else if (this.#tokens.length > 1) {
        this.#tokens.shift();
        this.#makeLive();
        await this.connect();
      } else this.#onRefused(error);
    }
  }

  // The client tries again by itself, unless its token is refused or its world is gone.
  #onRefused(error) {
    this.trouble = error.code === "unauthorized" ? null : error;
    if (error.code === "unauthorized") this.#handlers.refused(Boolean(this.#tokens[0]));
    if (error.code !== "not_found") return;
    // An address that names no world is for whichever the server now has.
    if (namedWorld() === undefined) this.#makeLive();
    this.connect();
  }

  // Winds to a clock. `live` says that the server has a live world, and not a recording.
  // One seek is sent at a time: a drag asks for more than can be replayed, and only the last matters.
  wind(clock, live) {
    this.wanted = clock;
    this.#winding ??= this.#seekWanted(live).finally(() => (this.#winding = this.wanted = null));
    return this.#winding;
  }

  async #seekWanted(live) {
    const client = live ? (this.past ?? (await this.#openPast())) : this.live;
    await client.pause();
    const { first, last } = (await client.request({ op: "status" })).recording;
    for (let reached = null; this.wanted !== null && reached !== this.wanted; ) {
      reached = this.wanted;
      await client.request({ op: "seek", tick: Math.min(Math.max(reached, first), last) });
    }
    if (client !== this.#opening || client === this.past) return;
    // The past is shown only once it has something to draw.
    await this.#handlers.prepare(client);
    if (client !== this.#opening) return;
    this.past = client;
    this.#handlers.switched();
    if (this.wanted !== null) await this.#seekWanted(live);
  }

  async #openPast() {
    this.#opening?.close();
    // It has no patience, since a large world may take long to replay.
    const client = (this.#opening = new Client(address("past"), { token: this.#tokens[0], world: this.world, reconnect: false }));
    this.#handlers.opened(client);
    client.on("disconnected", () => client === this.#opening && (this.goLive(), this.#handlers.pastLost()));
    return client.connect();
  }

  goLive() {
    const wasShown = this.past !== null;
    this.#opening?.close();
    this.past = this.#opening = this.wanted = null;
    if (wasShown) this.#handlers.switched();
  }
}
