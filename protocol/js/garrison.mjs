// The Garrison client, for browsers and Node. garrison.d.mts has its contract.

import { Mirror } from "./mirror.mjs";
import { decode, encode } from "./msgpack.mjs";
import { open } from "./transports.mjs";

export { Mirror };

const VERSION = 1;
const FIRST_RETRY_MS = 200;
const LAST_RETRY_MS = 3000;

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

  constructor(url, { reconnect = true, patience = Infinity } = {}) {
    this.#url = url;
    this.#patience = patience;
    this.#reconnect = reconnect;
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
    const welcome = await this.#exchange({ op: "hello", version: VERSION });
    const sameWorld = welcome.world === this.welcome?.world;
    this.welcome = welcome;
    this.connected = true;
    if (!sameWorld) {
      this.#seq = welcome.seq;
      this.mirror = new Mirror();
    }
    if (this.#subscription) this.#subscribeAgain(sameWorld).catch((error) => this.#emit("error", error));
    this.#emit("connected", welcome, sameWorld);
    return this;
  }

  // An id means nothing in another world, and whoever it followed may have gone from this one.
  async #subscribeAgain(sameWorld) {
    const options = this.#subscription;
    const send = () => this.#exchange({ op: "subscribe", ...options, since: this.#seq });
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
    this.#lose();
  }

  #lose() {
    const [link, was] = [this.#link, this.connected];
    this.#link = null;
    this.connected = false;
    link?.close();
    for (const { reject } of this.#waiting.values()) {
      reject(new ServerError("disconnected", "the connection was lost"));
    }
    this.#waiting.clear();
    this.#mindSilence();
    if (!was || this.#closed) return;
    this.#emit("disconnected");
    if (this.#reconnect) this.#retry(FIRST_RETRY_MS);
  }

  #retry(delay) {
    // Spread out, so that a restart is not met by every client at once.
    this.#retryTimer = setTimeout(() => {
      this.connect().catch(() => this.#closed || this.#retry(Math.min(delay * 2, LAST_RETRY_MS)));
    }, delay * (0.75 + Math.random() / 2));
  }

  // Starts the wait for the server afresh, if anything is waiting for it.
  #mindSilence() {
    clearTimeout(this.#silenceTimer);
    if (this.#waiting.size && this.#patience < Infinity) {
      this.#silenceTimer = setTimeout(() => this.#lose(), this.#patience * 1000);
    }
  }

  #receive(message) {
    if (message.op === "frame") {
      this.mirror.apply(message, this.welcome.rate);
      this.#seq = message.seq;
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

  #exchange(message) {
    return new Promise((resolve, reject) => {
      if (!this.#link || !(this.connected || message.op === "hello")) {
        throw new ServerError("disconnected", "the client is not connected");
      }
      const ref = ++this.#lastRef;
      this.#link.send(encode({ ...message, ref }));
      if (this.#waiting.set(ref, { resolve, reject }).size === 1) this.#mindSilence();
    });
  }

  async subscribe(options = {}) {
    await this.#exchange({ op: "subscribe", ...options });
    this.#subscription = { ...options };
  }

  async request(message) {
    return (await this.#exchange(message)).result;
  }

  command(command) {
    return this.request({ op: "command", command });
  }

  query(what, fields = {}) {
    return this.request({ ...fields, op: "query", what });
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
