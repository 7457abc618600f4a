// The viewer's connections: one to the server, and while a live world is wound back, one to its past.
//
// The past is a private recording of the last minutes, so winding it disturbs nobody.

import { Client } from "../garrison.mjs";
import { takeTokens } from "./token.js";

const PATIENCE_SECONDS = 5;
const RETRY_MS = 1000;

const address = (route) => new URL(route, location.href.replace(/^http/, "ws"));

export class Link {
  past = null;
  // The clock that is being wound to, or null.
  wanted = null;
  #tokens = takeTokens();
  #handlers;
  // The past's connection, from the moment that it is asked for.
  #opening = null;
  #winding = null;

  // `handlers` has `opened(client)`, `prepare(past)`, `switched()`, `unreachable()`, `refused(hadToken)` and `pastLost()`.
  constructor(handlers) {
    this.#handlers = handlers;
    this.#makeLive();
  }

  // The client whose world is shown.
  get client() {
    return this.past ?? this.live;
  }

  #makeLive() {
    const client = (this.live = new Client(address("ws"), { token: this.#tokens[0], patience: PATIENCE_SECONDS }));
    client.on("disconnected", () => this.#handlers.unreachable());
    client.on("error", ({ code }) => code === "unauthorized" && this.#handlers.refused(Boolean(this.#tokens[0])));
    this.#handlers.opened(client);
  }

  async connect() {
    try {
      await this.live.connect();
    } catch ({ code }) {
      if (code !== "unauthorized") {
        this.#handlers.unreachable();
        setTimeout(() => this.connect(), RETRY_MS);
      } else if (this.#tokens.length > 1) {
        this.#tokens.shift();
        this.#makeLive();
        await this.connect();
      } else this.#handlers.refused(Boolean(this.#tokens[0]));
    }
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
    const client = (this.#opening = new Client(address("past"), { token: this.#tokens[0], reconnect: false }));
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
