// Metres, seconds and degrees. docs/reference.md has every command, query, event and field.

export type Who = string | number;

export interface Pose {
  x: number;
  y: number;
  z: number;
  heading: number;
  look: number;
}

export interface Actor extends Pose {
  id: number;
  name: string | null;
  type: string;
  side: string;
  health: number;
  alive: boolean;
  step: string | null;
  gait: "creep" | "walk" | "run";
  aimed: boolean;
  mode: string;
  action: string;
  action_tick: number;
  action_seconds: number;
  target: number | null;
  alert: string;
  alertness: string;
  weapon_ready: boolean;
  icon: string | null;
  detection: number;
  context: string[];
  hidden: boolean;
  weapon: string | null;
  rounds: number;
  role: "turn" | "waiting" | "standing_off" | null;
  guard: "high" | "low" | null;
  shielded: boolean;
  cloaked: boolean;
  morale: number;
  attachment: "riding" | "ridden" | "carrying" | "shielded" | "borne" | null;
  attached_to: number | null;
  model: string | null;
  on_screen: boolean;
  priority: "high" | "medium" | "low" | null;
  band: number | null;
  group: number | null;
  level: number;
}

export interface Thing {
  id: number;
  kind: string;
  x: number;
  y: number;
  [field: string]: unknown;
}

export interface WorldEvent {
  seq: number;
  tick: number;
  kind: string;
  actor: number | null;
  [field: string]: unknown;
}

export interface Changes<T> {
  entered: T[];
  changed: (Partial<T> & { id: number })[];
  left: number[];
}

export interface Frame extends Changes<Actor> {
  tick: number;
  seq: number;
  full: boolean;
  things: Changes<Thing>;
  events: WorldEvent[];
  missed?: number;
}

export interface Welcome {
  version: number;
  world: string;
  tick: number;
  rate: number;
  paused: boolean;
  seq: number;
  sides: string[];
  role: "viewer" | "game" | "admin";
  fields: string[];
  packed: { name: string; fields: { name: string; kind: string; list?: number }[] }[];
}

export interface Subscription {
  area?: [x0: number, y0: number, x1: number, y1: number];
  follow?: Who | Who[];
  radius?: number;
  rate?: number;
  events?: string[];
  fields?: (keyof Actor)[];
  /** Frames have the same shape in both. `packed` rounds numbers to 0.01, and angles to 1/256 of a turn. */
  encoding?: "plain" | "packed";
  since?: number;
}

/**
 * A typed array, a Set or any other iterable is sent as a list, and a Map with string keys as an object.
 * What the protocol has no form for, such as a Date or an ArrayBuffer, rejects with a TypeError.
 */
export interface Command {
  do: string;
  [field: string]: unknown;
}

export interface Ownership {
  /** What becomes of the actor when the connection ends. By default it is removed. */
  on_close?: "remove" | "stay";
  /** Seconds before the actor is removed. With 0, it does not survive a reconnection. */
  grace?: number;
}

export interface Options {
  token?: string;
  reconnect?: boolean;
  /** Seconds for which an unanswered request waits for a new connection. By default 30. */
  resend?: number;
  /** The connection counts as lost once a request has waited this many seconds with no message from the server. */
  patience?: number;
}

/** Decodes packed frames, if you manage the connection yourself. It must be given every frame, in order. */
export class Unpacker {
  constructor(welcome: Welcome);
  /** Decodes in place. `packed` is bytes, or base64 over JSON. A plain frame is left as it is. */
  expand(frame: Frame | { tick: number; full: boolean; packed: Uint8Array | string }): Frame;
}

/** A refusal by the server, or with the code "disconnected", a request that could not be answered. */
export class ServerError extends Error {
  constructor(code: string, message?: string);
  code: string;
}

export class Mirror {
  tick: number;
  actors: Map<number, Actor>;
  things: Map<number, Thing>;
  apply(frame: Frame, rate: number, now?: number): void;
  /** Where to draw an actor or thing, interpolated between the last two frames. `now` is from performance.now(). */
  pose(record: Actor | Thing, now?: number): Pose;
  named(name: string): Actor | undefined;
}

export interface Listeners {
  frame(frame: Frame): void;
  event(event: WorldEvent): void;
  /** Also called after each reconnection. If the server has a different world, `mirror` is a new object. */
  connected(welcome: Welcome, sameWorld: boolean): void;
  disconnected(): void;
  /** An error that answers none of your requests. After "unauthorized" the client stops reconnecting. */
  error(error: ServerError): void;
}

export class Client {
  /** `url` is ws://host:7701/ws or wss://, or in Node tcp://host:7700 or tls://. */
  constructor(url: string | URL, options?: Options);
  mirror: Mirror;
  welcome: Welcome | null;
  connected: boolean;
  /**
   * Rejects if there is no server. After it has succeeded, the client reconnects by itself, with
   * backoff. It then owns its actors again, resumes the subscription after the last event seen, and
   * resends each unanswered request except `step`. Each command is applied only once.
   * It stops following actors that have gone, and all ids if the server has a different world.
   */
  connect(): Promise<this>;
  close(): void;
  /** Returns a function that stops listening. */
  on<Name extends keyof Listeners>(name: Name, listener: Listeners[Name]): () => void;
  /** Resolves once the first frame is in `mirror`. */
  subscribe(options?: Subscription): Promise<void>;
  /** `own` is for a `spawn`. */
  command(command: Command, own?: Ownership): Promise<any>;
  /** Applies commands in order, between the same two ticks. A refused command does not stop the rest. */
  batch(commands: Iterable<Command>): Promise<({ result: any } | { code: string; message: string })[]>;
  own(actor: Who, terms?: Ownership): Promise<void>;
  query(what: string, fields?: Record<string, unknown>): Promise<any>;
  pause(): Promise<{ paused: boolean }>;
  resume(): Promise<{ paused: boolean }>;
  step(ticks?: number): Promise<{ tick: number }>;
  /** Sends any message that is answered by a result. */
  request(message: { op: string; [field: string]: unknown }): Promise<any>;
}
