// The Garrison client, for browsers and Node. garrison.d.mts has its contract.

import { Mirror } from "./mirror.mjs";
import { decode, encode } from "./msgpack.mjs";
import { Unpacker } from "./packed.mjs";
import { plain } from "./plain.mjs";
import { open } from "./transports.mjs";

export { Mirror, Unpacker };

const VERSION = 1;
const FIRST_RETRY_MS = 200;
const LAST_RETRY_MS = 3000;
const KEYED = ["command", "batch"];
// There is no telling how much of a step was done, and a hello belongs to its connection.
const NEVER_RESENT = ["step", "hello"];

export class ServerError extends Error {
  constructor(code, message) {
    super(message);
    this.name = "ServerError";
    this.code = code;
  }
}

export class Client {
  mirror = new Mirror();
  welcome = null;
  connected = false;
  #url;
  #reconnect;
  #link = null;
  #listeners = new Map();
  #waiting = new Map();
  #lastRef = 0;
  #subscription = null;
  #seq = 0;
  #retryTimer;
  #patience;
  #silenceTimer;
  #closed = false;
  #token;
  #resend;
  #resendTimer;
  #unpacker;
  // By id: the terms on which it owns each.
  #owned = new Map();
  // Starts each of its keys.
  #name = crypto.getRandomValues(new Uint32Array(4)).join("-");

  constructor(url, { token, reconnect = true, resend = 30, patience = Infinity } = {}) {
    this.#url = url;
    this.#token = token;
    this.#patience = patience;
    this.#reconnect = reconnect;
    this.#resend = resend;
  }

  on(name, listener) {
    if (!this.#listeners.has(name)) this.#listeners.set(name, new Set());
    this.#listeners.get(name).add(listener);
    return () => this.#listeners.get(name).delete(listener);
  }

  #emit(name, ...details) {
    for (const listener of this.#listeners.get(name) ?? []) {
      try {
        listener(...details);
      } catch (error) {
        // Thrown later, so that the messages behind this one are still read.
        queueMicrotask(() => { throw error; });
      }
    }
  }

  async connect() {
    this.#closed = false;
    let opened;
    const opening = new Promise((resolve) => (opened = resolve));
    const link = await open(this.#url, {
      opened: () => opened(true),
      received: (bytes) => this.#link === link && this.#receive(decode(bytes)),
      closed: () => (opened(false), this.#link === link && this.#lose()),
    });
    this.#link = link;
    if (!(await opening) || this.#closed) {
      link.close();
      throw new ServerError("disconnected", `cannot reach a server at ${this.#url}`);
    }
    const welcome = await this.#exchange({ op: "hello", version: VERSION, token: this.#token }).catch((error) => {
      if (this.#link === link) this.#lose();
      throw error;
    });
    const sameWorld = welcome.world === this.welcome?.world;
    clearTimeout(this.#resendTimer);
    this.welcome = welcome;
    this.#unpacker = new Unpacker(welcome);
    this.connected = true;
    if (!sameWorld) {
      this.#seq = welcome.seq;
      this.mirror = new Mirror();
      this.#owned.clear();
      this.#giveUp("the server now has another world");
    }
    const unanswered = [...this.#waiting.values()];
    for (const id of this.#owned.keys()) this.#ownAgain(id);
    if (this.#subscription) this.#subscribeAgain(sameWorld).catch((error) => this.#report(error));
    for (const { bytes } of unanswered) link.send(bytes);
    this.#mindSilence();
    this.#emit("connected", welcome, sameWorld);
    return this;
  }

  #report(error) {
    if (error.code !== "disconnected") this.#emit("error", error);
  }

  #ownAgain(actor) {
    this.#exchange({ ...this.#owned.get(actor), op: "own", actor }, false).catch((error) => {
      if (error.code === "not_found") this.#owned.delete(actor);
      this.#report(error);
    });
  }

  // An id means nothing in another world, and whoever it followed may have gone from this one.
  async #subscribeAgain(sameWorld) {
    const options = this.#subscription;
    const send = () => this.#exchange({ op: "subscribe", ...options, since: this.#seq }, false);
    if (!sameWorld && options.follow) {
      options.follow = [options.follow].flat().filter((who) => typeof who === "string");
    }
    try {
      await send();
    } catch (error) {
      if (error.code !== "not_found" || options !== this.#subscription) throw error;
      options.follow = [];
      await send();
    }
  }

  close() {
    this.#closed = true;
    clearTimeout(this.#retryTimer);
    clearTimeout(this.#resendTimer);
    this.#lose();
  }

  #giveUp(reason, spared = () => false) {
    for (const [ref, waiter] of this.#waiting) {
      if (spared(waiter)) continue;
      this.#waiting.delete(ref);
      waiter.reject(new ServerError("disconnected", reason));
    }
  }

  #lose() {
    const [link, was] = [this.#link, this.connected];
    this.#link = null;
    this.connected = false;
    link?.close();
    const returning = this.#reconnect && !this.#closed;
    this.#giveUp("the connection was lost", ({ resent }) => resent && returning);
    this.#mindSilence();
    if (!was || this.#closed) return;
    if (returning) this.#retry(FIRST_RETRY_MS);
    if (returning && this.#resend < Infinity) {
      const giveUp = () => this.#giveUp("the server did not come back in time", ({ resent }) => !resent);
      this.#resendTimer = setTimeout(giveUp, this.#resend * 1000);
    }
    this.#emit("disconnected");
  }

  #retry(delay) {
    const failed = (error) => {
      if (error.code === "unauthorized") this.close();
      if (!this.#closed) this.#retry(Math.min(delay * 2, LAST_RETRY_MS));
      this.#report(error);
    };
    // Spread out, so that a restart is not met by every client at once.
    this.#retryTimer = setTimeout(() => this.connect().catch(failed), delay * (0.75 + Math.random() / 2));
  }

  // Starts the wait for the server afresh, if anything is waiting for it.
  #mindSilence() {
    clearTimeout(this.#silenceTimer);
    if (this.#link && this.#waiting.size && this.#patience < Infinity) {
      this.#silenceTimer = setTimeout(() => this.#lose(), this.#patience * 1000);
    }
  }

  #receive(message) {
    if (message.op === "frame") {
      this.mirror.apply(this.#unpacker.expand(message), this.welcome.rate);
      this.#seq = message.seq;
      for (const { kind, actor } of message.events) if (kind === "removed") this.#owned.delete(actor);
      this.#emit("frame", message);
      for (const event of message.events) this.#emit("event", event);
    }
    const error = message.op === "error" && new ServerError(message.code, message.message);
    const waiter = this.#waiting.get(message.ref);
    this.#waiting.delete(message.ref);
    this.#mindSilence();
    if (error && !waiter) this.#emit("error", error);
    else if (error) waiter.reject(error);
    else waiter?.resolve(message);
  }

  #exchange(message, resent = !NEVER_RESENT.includes(message.op)) {
    return new Promise((resolve, reject) => {
      if (!this.#link || !(this.connected || message.op === "hello")) {
        throw new ServerError("disconnected", "the client is not connected");
      }
      const ref = ++this.#lastRef;
      const key = message.key ?? (this.#reconnect && KEYED.includes(message.op) ? `${this.#name}:${ref}` : undefined);
      const bytes = encode({ ...message, key, ref });
      this.#link.send(bytes);
      this.#waiting.set(ref, { resolve, reject, bytes, resent });
      if (this.#waiting.size === 1 || !this.connected) this.#mindSilence();
    });
  }

  async subscribe(options = {}) {
    // A copy, since it is sent again after a reconnection.
    const subscription = { ...plain(options) };
    await this.#exchange({ op: "subscribe", ...subscription });
    this.#subscription = subscription;
  }

  async request(message) {
    return (await this.#exchange(plain(message))).result;
  }

  async command(command, own) {
    const result = await this.request({ op: "command", command, own });
    if (own) this.#owned.set(result.id, plain(own));
    return result;
  }

  batch(commands) {
    return this.request({ op: "batch", commands: [...commands] });
  }

  async own(actor, terms = {}) {
    const kept = plain(terms);
    const { id } = await this.request({ ...kept, op: "own", actor });
    this.#owned.set(id, kept);
  }

  async query(what, fields = {}) {
    return this.request({ ...plain(fields), op: "query", what });
  }

  pause() {
    return this.request({ op: "pause" });
  }

  resume() {
    return this.request({ op: "resume" });
  }

  step(ticks = 1) {
    return this.request({ op: "step", ticks });
  }
}
