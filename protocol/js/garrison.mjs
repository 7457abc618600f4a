// The Garrison client, for browsers and Node. garrison.d.mts has its contract.

import { Axes } from "./axes.mjs";
import { ServerError } from "./errors.mjs";
import { Incoming } from "./incoming.mjs";
import { LocalServer } from "./local.mjs";
import { MapMirror } from "./map.mjs";
import { Mirror } from "./mirror.mjs";
import { encode } from "./msgpack.mjs";
import { Unpacker } from "./packed.mjs";
import { plain } from "./plain.mjs";
import { Reports } from "./reports.mjs";
import { open } from "./transports.mjs";

export { Axes, LocalServer, MapMirror, Mirror, ServerError, Unpacker };

const VERSION = 1;
const FIRST_RETRY_MS = 200;
const MAX_RETRY_MS = 3000;
const WELCOME_SECONDS = 30;
const UNREADABLE = ["bad_frame", "too_large", "too_deep"];
const KEYED = ["command", "batch", "load", "create_world"];
// Refusals of a hello that another try would only repeat.
const FINAL = ["unauthorized", "unsupported_version", "not_found"];
// Some ticks of a step may already have run, and a hello belongs to one connection.
const NEVER_RESENT = ["step", "hello"];

const lacksCells = (subscription) => Array.isArray(subscription?.events) && !subscription.events.includes("cells");

// Makes a subscription that of the world to which the client has been carried.
function carrySubscription(subscription, ids) {
  delete subscription.area;
  delete subscription.since;
  subscription.follow &&= [subscription.follow].flat().flatMap((who) => (typeof who === "string" ? who : (ids.get(who) ?? [])));
}

export class Client {
  mirror = new Mirror();
  map = null;
  welcome = null;
  connected = false;
  #url;
  #reconnect;
  #transport = null;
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
  #world;
  #carry;
  #resend;
  #resendTimer;
  #reports = new Reports((message) => this.#transport.send(encode(message)));
  // The map's mirror, which is `map` once it has loaded, and the promise of its fetch in progress.
  #map = null;
  #fetchingMap = null;
  // The terms of ownership of each actor that this client owns, by id.
  #owned = new Map();
  // The prefix of this client's idempotency keys.
  #keyPrefix = crypto.getRandomValues(new Uint32Array(4)).join("-");

  constructor(url, { token, reconnect = true, resend = 30, patience = Infinity, world, stay = false } = {}) {
    this.#url = url;
    this.#token = token;
    this.#world = world;
    this.#carry = stay ? "never" : "confirm";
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
    const incoming = new Incoming();
    const transport = await open(this.#url, {
      opened: () => opened(true),
      received: (bytes) => this.#transport === transport && this.#read(incoming, bytes),
      broken: (error) => this.#transport === transport && this.#onBroken(error),
      closed: () => (opened(false), this.#transport === transport && this.#onConnectionLost()),
    });
    this.#transport = transport;
    if (!(await opening) || this.#closed) {
      transport.close();
      throw new ServerError("disconnected", `cannot reach a server at ${this.#url}`);
    }
    const hello = { op: "hello", version: VERSION, token: this.#token, world: this.#world, carry: this.#carry };
    await this.#exchange(hello, { accepted: (welcome) => this.#onWelcome(welcome) }).catch((error) => {
      if (this.#transport === transport) this.#onConnectionLost();
      throw error;
    });
    return this;
  }

  #onWelcome(welcome) {
    const sameWorld = welcome.world === this.welcome?.world;
    clearTimeout(this.#resendTimer);
    this.welcome = welcome;
    this.#world = welcome.world_name ?? this.#world;
    this.connected = true;
    if (!sameWorld) {
      this.#seq = welcome.seq;
      this.mirror = new Mirror(this.mirror);
      this.#forgetMap();
      this.#owned.clear();
      this.#rejectPending("the server now has another world");
    }
    const unanswered = [...this.#waiting.values()];
    for (const id of this.#owned.keys()) this.#ownAgain(id);
    if (this.#subscription) this.#subscribeAgain(sameWorld).catch((error) => this.#complain(error));
    for (const { bytes } of unanswered) this.#transport.send(bytes);
    this.#mendMap();
    this.#resetSilenceTimer();
    this.#emit("connected", welcome, sameWorld);
  }

  // The server has carried this connection after its actors. The mirror is empty by now.
  #onMoved(welcome) {
    const ids = new Map(welcome.moved.ids);
    [this.welcome, this.#world, this.#seq] = [welcome, welcome.world_name, welcome.seq];
    this.#token = welcome.token ?? this.#token;
    this.#owned = new Map([...this.#owned].filter(([id]) => ids.has(id)).map(([id, terms]) => [ids.get(id), terms]));
    if (this.#subscription) carrySubscription(this.#subscription, ids);
    for (const waiter of this.#waiting.values()) {
      // It was meant for the old world.
      waiter.resent = false;
      if (waiter.subscription) carrySubscription(waiter.subscription, ids);
    }
    this.#reports.clear();
    this.#transport.send(encode({ op: "confirm" }));
    this.#forgetMap();
    this.#mendMap();
    this.#emit("moved", { from: welcome.moved.from, to: welcome.world_name, ids });
  }

  #forgetMap() {
    this.map = this.#fetchingMap = null;
    this.#map &&= new MapMirror();
  }

  #complain(error) {
    if (error.code !== "disconnected") this.#emit("error", error);
  }

  #ownAgain(actor) {
    this.#exchange({ ...this.#owned.get(actor), op: "own", actor, again: true }, { resent: false }).catch((error) => {
      if (error.code === "not_found") this.#owned.delete(actor);
      this.#complain(error);
    });
  }

  // Ids mean nothing in a different world, and a followed actor may have left this one.
  async #subscribeAgain(sameWorld) {
    const options = this.#subscription;
    const send = () => this.#exchange({ op: "subscribe", ...options, since: this.#seq }, { resent: false });
    if (!sameWorld && options.follow) {
      options.follow = [options.follow].flat().filter((who) => typeof who === "string");
    }
    try {
      await send();
    } catch (error) {
      if (error.code !== "not_found" || options !== this.#subscription) throw error;
      options.follow = [];
      await send();
      this.#complain(error);
    }
  }

  close() {
    this.#reports.flush();
    this.#closed = true;
    clearTimeout(this.#retryTimer);
    clearTimeout(this.#resendTimer);
    this.#onConnectionLost();
  }

  #rejectPending(reason, spared = () => false) {
    for (const [ref, waiter] of this.#waiting) {
      if (spared(waiter)) continue;
      this.#waiting.delete(ref);
      waiter.reject(new ServerError("disconnected", reason));
    }
  }

  #onConnectionLost() {
    const [transport, was] = [this.#transport, this.connected];
    this.#transport = null;
    this.connected = false;
    this.#reports.clear();
    transport?.close();
    const returning = this.#reconnect && !this.#closed;
    this.#rejectPending("the connection was lost", ({ resent }) => resent && returning);
    this.#resetSilenceTimer();
    if (!was || this.#closed) return;
    if (returning) this.#retry(FIRST_RETRY_MS);
    if (returning && this.#resend < Infinity) {
      const rejectPending = () => this.#rejectPending("the server did not come back in time", ({ resent }) => !resent);
      this.#resendTimer = setTimeout(rejectPending, this.#resend * 1000);
    }
    this.#emit("disconnected");
  }

  #retry(delay) {
    const failed = (error) => {
      if (FINAL.includes(error.code)) this.close();
      if (!this.#closed) this.#retry(Math.min(delay * 2, MAX_RETRY_MS));
      this.#complain(error);
    };
    // Jitter, so that clients do not all reconnect at once after a restart.
    this.#retryTimer = setTimeout(() => this.connect().catch(failed), delay * (0.75 + Math.random() / 2));
  }

  // Restarts the timeout for a silent server, if any request is waiting.
  #resetSilenceTimer() {
    clearTimeout(this.#silenceTimer);
    const seconds = this.connected || this.#patience < Infinity ? this.#patience : WELCOME_SECONDS;
    if (this.#transport && this.#waiting.size && seconds < Infinity) {
      this.#silenceTimer = setTimeout(() => this.#onConnectionLost(), seconds * 1000);
    }
  }

  // The rest of the stream cannot be trusted. A new connection starts with a full frame.
  #onBroken(error) {
    if (this.connected) this.#emit("error", error);
    else for (const { resent, reject } of this.#waiting.values()) if (!resent) reject(error);
    this.#onConnectionLost();
  }

  #read(incoming, bytes) {
    try {
      const message = incoming.read(bytes, this.mirror);
      if (message) this.#receive(message);
    } catch (error) {
      this.#onBroken(error instanceof ServerError ? error : new ServerError("bad_frame", error.message));
    }
  }

  #receive(message) {
    if (message.op === "welcome" && message.moved && this.connected) return this.#onMoved(message);
    if (message.op === "frame") {
      this.#seq = message.seq;
      this.#disownRemoved(message.events);
      this.#announceMap(this.#map?.apply(message));
      this.#mendMap();
      this.#emit("frame", message);
      for (const event of message.events) this.#emit("event", event);
    }
    const error = message.op === "error" && new ServerError(message.code, message.message, message);
    if (error.code === "unauthorized" && this.connected && (message.ref ?? null) === null) return this.#onExpired(error);
    // The server could not read the next request, and so its `ref`. Resending it would never end.
    const ref = message.ref ?? (UNREADABLE.includes(error.code) ? this.#waiting.keys().next().value : null);
    const waiter = this.#waiting.get(ref);
    this.#waiting.delete(ref);
    this.#resetSilenceTimer();
    if (error && !waiter) this.#emit("error", error);
    else if (error) waiter.reject(error);
    else waiter?.accept(message);
  }

  // A transferred actor is removed too, but the client must still own it in order to follow it.
  #disownRemoved(events) {
    if (!this.#owned.size || this.#subscription?.events?.includes("transferred") === false) return;
    const transferred = new Set(events.filter(({ kind }) => kind === "transferred").map(({ actor }) => actor));
    for (const { kind, actor } of events) if (kind === "removed" && !transferred.has(actor)) this.#owned.delete(actor);
  }

  // The server closes the connection next. A token that came too late is for the next one.
  #onExpired(error) {
    if ([...this.#waiting.values()].some(({ op }) => op === "renew")) return;
    this.close();
    this.#emit("disconnected");
    this.#emit("error", error);
  }

  // `accepted` runs as soon as the answer is read, since a move may come before the promise settles.
  #exchange(message, { resent = !NEVER_RESENT.includes(message.op), accepted, subscription } = {}) {
    return new Promise((resolve, reject) => {
      if (!this.#transport || !(this.connected || message.op === "hello")) {
        throw new ServerError("disconnected", "the client is not connected");
      }
      const ref = ++this.#lastRef;
      const key = message.key ?? (this.#reconnect && KEYED.includes(message.op) ? `${this.#keyPrefix}:${ref}` : undefined);
      const bytes = encode({ ...message, key, ref });
      this.#reports.flush();
      this.#transport.send(bytes);
      const accept = (answer) => (resolve(answer), accepted?.(answer));
      this.#waiting.set(ref, { accept, reject, bytes, resent, subscription, op: message.op });
      if (this.#waiting.size === 1 || !this.connected) this.#resetSilenceTimer();
    });
  }

  async subscribe(options = {}) {
    // A copy, since it is sent again after a reconnection.
    const subscription = { ...plain(options) };
    if (this.#map) this.#coverMap(subscription);
    await this.#exchange({ op: "subscribe", ...subscription }, { subscription, accepted: () => (this.#subscription = subscription) });
    // `loadMap` may have been called in the meantime.
    if (this.#map && lacksCells(subscription)) await this.#subscribeToCells();
  }

  // Makes a subscription bring every change that the map's mirror lacks.
  #coverMap(subscription) {
    if (lacksCells(subscription)) subscription.events = [...subscription.events, "cells"];
    if (typeof subscription.since === "number") this.#map.stale ||= subscription.since > this.#map.revision;
    else if (!this.#subscription && this.map) subscription.since = this.map.revision;
    else if (!this.#subscription) this.#map.stale = true;
  }

  async #subscribeToCells() {
    await this.subscribe({ ...this.#subscription, since: undefined });
    this.#map.stale = true;
    this.#mendMap();
  }

  async loadMap() {
    if (!this.#map && lacksCells(this.#subscription)) {
      await this.subscribe({ ...this.#subscription, since: undefined, events: [...this.#subscription.events, "cells"] });
    }
    this.#map ??= new MapMirror();
    while (this.#map.stale || this.#fetchingMap) await (this.#fetchingMap ??= this.#fetchMap(this.#map));
    return this.map;
  }

  #mendMap() {
    if (this.#map?.stale && !this.#fetchingMap) this.loadMap().catch((error) => this.#complain(error));
  }

  async #fetchMap(map) {
    let changed;
    try {
      const answer = await this.request(map.request());
      // After a move, the answer may be of either world.
      if (map !== this.#map) return;
      changed = map.load(answer);
    } catch (error) {
      if (map !== this.#map) return;
      map.stale = true;
      throw error;
    } finally {
      if (map === this.#map) this.#fetchingMap = null;
    }
    this.map = map;
    this.#announceMap(changed);
  }

  #announceMap(changed) {
    if (changed?.length) this.#emit("map", this.map, changed);
  }

  async request(message) {
    return (await this.#exchange(plain(message))).result;
  }

  async command(command, own) {
    const message = plain({ op: "command", command, own });
    return (await this.#exchange(message, { accepted: ({ result }) => own && this.#owned.set(result.id, message.own) })).result;
  }

  report(...rows) {
    const { places } = plain({ places: rows });
    if (!places.every(Array.isArray)) throw new TypeError("a row of a report is a list, such as [actor, x, y]");
    if (this.connected) for (const row of places) this.#reports.add(row, this.welcome.rate);
  }

  async renew(token) {
    const old = this.#token;
    this.#token = token;
    try {
      return await this.request({ op: "renew", token });
    } catch (error) {
      if (error.code !== "disconnected" && this.#token === token) this.#token = old;
      throw error;
    }
  }

  batch(commands) {
    return this.request({ op: "batch", commands: [...commands] });
  }

  async own(actor, terms = {}) {
    const kept = plain(terms);
    await this.#exchange(plain({ ...kept, op: "own", actor }), { accepted: ({ result }) => this.#owned.set(result.id, kept) });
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

  save(slot, label) {
    return this.request({ op: "save", slot, label });
  }

  load(slot) {
    return this.request({ op: "load", slot });
  }

  slots() {
    return this.request({ op: "slots" });
  }

  deleteSlot(slot) {
    return this.request({ op: "delete_slot", slot });
  }

  worlds() {
    return this.request({ op: "worlds" });
  }

  createWorld(name, scenario, options = {}) {
    return this.request({ ...options, op: "create_world", name, scenario });
  }

  destroyWorld(name, options = {}) {
    return this.request({ ...options, op: "destroy_world", name });
  }
}
