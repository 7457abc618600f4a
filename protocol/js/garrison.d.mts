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
  stance: "stand" | "crouch" | "prone";
  unconscious: boolean;
  exposure: number;
  torch: number;
  detecting: number | null;
  teleports: number;
  data: Record<string, number | string | boolean>;
  /** Frames have these three only if `fields` or `extra_fields` names them. */
  velocity_x?: number;
  velocity_y?: number;
  pitch?: number;
}

export interface Thing {
  id: number;
  kind: string;
  x: number;
  y: number;
  /** Everything has one but the pieces of a siege. */
  z?: number;
  [field: string]: unknown;
}

/** A thing whose `kind` is "obstacle": a box, with the middle of its base at x, y and z. */
export interface Obstacle extends Thing {
  kind: "obstacle";
  name: string;
  z: number;
  /** The way that its length runs, in degrees. */
  heading: number;
  length: number;
  width: number;
  height: number;
  velocity_x: number;
  velocity_y: number;
}

/** A thing whose `kind` is "light": a lamp, `height` above the floor at x, y and z. */
export interface Light extends Thing {
  kind: "light";
  name: string;
  z: number;
  height: number;
  radius: number;
  brightness: number;
  on: boolean;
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
  /** In a subscription's first frame, if the server rounded the `rate` or capped the `radius`. */
  rate?: number;
  radius?: number;
}

export interface Welcome {
  version: number;
  /** The world's id. */
  world: string;
  /** An older server sends none. */
  world_name?: string;
  tick: number;
  rate: number;
  paused: boolean;
  seq: number;
  sides: string[];
  role: "viewer" | "game" | "admin" | "player";
  /** With a player's token, the name of its actor. */
  actor?: string;
  /** A server that has these can send `compact` frames. */
  shapes?: { kind: string; fields: { name: string; kind: string; scale?: number }[] }[];
  fields: string[];
  packed: { name: string; fields: { name: string; kind: string; list?: number; json?: boolean }[] }[];
}

/** The server has carried the connection to the world that its actors were transferred to. */
export interface Move {
  /** The names of the two worlds. They are the same if an actor could not be delivered, and has come back. */
  from: string;
  to: string;
  /** Each actor's new id, by its old one. */
  ids: Map<number, number>;
}

export interface WorldInfo {
  name: string;
  server: string | null;
  scenario: string;
  state: "running" | "paused" | "moving" | "failed" | "unreachable";
  /** Only a world that is up has these two. */
  actors?: number;
  clients?: number;
  /** Why a world has failed. */
  error?: string;
}

export interface Subscription {
  area?: [x0: number, y0: number, x1: number, y1: number];
  follow?: Who | Who[];
  radius?: number;
  rate?: number;
  /** Bytes a second. Within it, near and fighting actors are sent more often than far and idle ones. */
  budget?: number;
  events?: string[];
  fields?: (keyof Actor)[];
  extra_fields?: (keyof Actor)[];
  /** Frames have the same shape in all. `packed` and the smaller `compact` round numbers to 0.01, and angles to 1/256 of a turn. */
  encoding?: "plain" | "packed" | "compact";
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

/** Where a player is. A null leaves a value out. A player's token may give no `visibility` or `teleport`. */
export type Report = [
  actor: Who,
  x: number,
  y: number,
  z?: number | null,
  heading?: number | null,
  velocity_x?: number | null,
  velocity_y?: number | null,
  gait?: Actor["gait"] | null,
  stance?: Actor["stance"] | null,
  pitch?: number | null,
  visibility?: number | null,
  teleport?: boolean | null,
];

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
  /** The name of the world to join. By default, the server's first. */
  world?: string;
  /** Stay in this world when the client's actors are transferred to another. */
  stay?: boolean;
}

/** Decodes packed and compact frames, if you manage the connection yourself. It must be given every frame, in order. */
export class Unpacker {
  constructor(welcome: Welcome);
  /** Decodes in place. The bytes may be base64, as they are over JSON. A plain frame is left as it is. */
  expand(frame: Frame | { tick: number; full: boolean; packed: Uint8Array | string }): Frame;
  expand(frame: { tick: number; full: boolean; compact: Uint8Array | string; events: Uint8Array | string }): Frame;
}

/** A refusal by the server, or with the code "disconnected", a request that could not be answered. docs/clients.md has the others. */
export class ServerError extends Error {
  constructor(code: string, message?: string);
  code: string;
  /** For a refused report: the id of its actor, and where the server has that. */
  actor: number | null;
  at: [x: number, y: number, z: number] | null;
}

export class Mirror {
  tick: number;
  actors: Map<number, Actor>;
  things: Map<number, Thing>;
  apply(frame: Frame, rate: number, now?: number): void;
  /** Has everything leave at once, as a move does. The next frame must be full. */
  clear(): void;
  /** The tick to draw, with a fraction. It runs a little behind `tick`. Each `now` is from performance.now(). */
  drawnTick(now?: number): number;
  /** Takes what the drawn tick has reached, in order. Once you have called this, go on calling it, or they pile up. */
  due(now?: number): (["entered" | "left", Actor] | ["event", WorldEvent])[];
  /** Where to draw an actor or thing, at the drawn tick. */
  pose(record: Actor | Thing, now?: number): Pose;
  named(name: string): Actor | undefined;
}

/** A list of two or three numbers, or anything with x, y and z, such as a pose. */
export type Vector = Iterable<number> | { x: number; y: number; z?: number };

/** An engine's axes and unit. Those of "godot" also suit three.js and glTF. */
export class Axes {
  constructor(engine: "garrison" | "godot" | "unity" | "unreal" | "blender");
  /** Converts a point or a velocity of Garrison's. */
  toEngine(point: Vector): [number, number, number];
  fromEngine(point: Vector): [number, number, number];
  /** The engine's yaw, in degrees, at which its forward axis faces along a heading. */
  yaw(heading: number): number;
  heading(yaw: number): number;
}

/** A server in a child process, for Node. It ends with this process at the latest. Its log goes to standard error. */
export class LocalServer {
  private constructor();
  /** Such as `start("garrison", ["serve", "keep"])`. Resolves once it is ready, or rejects with the code "start_failed". */
  static start(program: string, args?: string[]): Promise<LocalServer>;
  /** The address to give to a client. */
  url: string;
  /** Lets the server save and exit, and waits for that. */
  stop(): Promise<void>;
}

export interface Terrain {
  blocked: boolean;
  opaque: boolean;
  tall: number | null;
  cost: number;
  [field: string]: unknown;
}

export interface Surface {
  z: number;
  glyph: string;
  /** On drawn floors, this is the number of the floor. */
  layer: number;
}

export interface Layer {
  /** Row by row: 0 where there is no floor, or else 1 more than an index into `glyphs`. */
  terrains: Uint16Array;
  /** Null while every cell is at height 0. */
  heights: Float32Array | null;
}

export type Cells = [column: number, row: number, columns: number, rows: number];

/** The map with all of its floors. `Client.loadMap` makes one, and keeps it up to date. */
export class MapMirror {
  width: number;
  height: number;
  cell: number;
  origin: [x: number, y: number];
  /** Whether the level was baked from a mesh. */
  mesh: boolean;
  legend: Record<string, Terrain>;
  glyphs: string[];
  /** Layers are in no order of height, and a ramp may run from one into another. */
  layers: Layer[];
  /** The floors to show, from the lowest. Each ends at the height `cut`, which is null for the top one. */
  floors: { height: number; cut: number | null }[];
  places: Record<"links" | "nodes" | "areas" | "routes", Record<string, any>>;
  /** A number that changes when an edit changes the map's size, legend or places. */
  layout: number | null;
  /** The copy has every change up to the event with this `seq`. */
  revision: number;
  /** Whether a change may have been missed. The client then fetches the parts that differ. */
  stale: boolean;
  /** The surfaces at a point, from the lowest. Off the map there are none. */
  surfaces(x: number, y: number): Surface[];
  /** The index in `floors` of the floor that shows this height. */
  floorAt(z: number): number;
  /** If you manage the connection yourself: the query to send whenever the mirror is `stale`. */
  request(): { op: "query"; [field: string]: unknown };
  /** Takes the answer to `request`. Returns the cells that may have changed. */
  load(answer: unknown): Cells[];
  /** It must be given every frame, in order. Returns the cells that have changed. */
  apply(frame: Frame): Cells[];
}

/** A saved game. If its header cannot be read, it has `error`, and null for what the header holds. */
export interface Slot {
  slot: string;
  tick: number | null;
  /** In seconds since 1970. */
  saved_at: number | null;
  bytes: number | null;
  label: string | null;
  error?: string;
}

export interface Loaded {
  slot: string;
  tick: number;
  /** The tables of the scenario that have changed since the game was saved. */
  changed: string[];
  /** The edited tables that stay as they were saved, if there are any. */
  ignored?: string[];
  /** What an edit of the map took, if there was one. */
  map?: Record<string, number | number[] | string[]>;
}

export interface Listeners {
  /** The map has loaded, or some of its cells have changed. */
  map(map: MapMirror, changed: Cells[]): void;
  frame(frame: Frame): void;
  /** Called as soon as an event arrives, which is before its pose is drawn. To draw it in time, use `mirror.due`. */
  event(event: WorldEvent): void;
  /** Also called after each reconnection. If the server has a different world, `mirror` is a new object, whose `due` begins with the old actors leaving. */
  connected(welcome: Welcome, sameWorld: boolean): void;
  /** `welcome` is now the new world's. `mirror` is the same object, and is empty until the next frame. Report only new ids and places from here on. */
  moved(move: Move): void;
  disconnected(): void;
  /** An error that answers none of your requests, such as a refused report. It stops reconnecting if its token is refused ("unauthorized"), the server speaks another version ("unsupported_version") or its world is gone ("not_found"). */
  error(error: ServerError): void;
}

export class Client {
  /** `url` is ws://host:7701/ws or wss://, or in Node tcp://host:7700 or tls://. */
  constructor(url: string | URL, options?: Options);
  mirror: Mirror;
  /** Null until `loadMap` has resolved, and again while the map of a different world is loading, as after a move. */
  map: MapMirror | null;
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
  /** Fetches the map, which frames then keep up to date. From then on, every subscription includes the event `cells`. */
  loadMap(): Promise<MapMirror>;
  /** `own` is for a `spawn`. */
  command(command: Command, own?: Ownership): Promise<any>;
  /**
   * Says where players are. The latest row of each actor is sent, at most once a tick and before any later request.
   * Nothing answers it, and it is dropped while there is no connection. A refusal comes as the event `error`.
   */
  report(...rows: Report[]): void;
  /** Gives a new token for the same player. Unless it is refused, later connections use it too. `expires` is in seconds since 1970. */
  renew(token: string): Promise<{ expires: number | null }>;
  /** Applies commands in order, between the same two ticks. A refused command does not stop the rest. */
  batch(commands: Iterable<Command>): Promise<({ result: any } | { code: string; message: string })[]>;
  own(actor: Who, terms?: Ownership): Promise<void>;
  query(what: string, fields?: Record<string, unknown>): Promise<any>;
  pause(): Promise<{ paused: boolean }>;
  resume(): Promise<{ paused: boolean }>;
  step(ticks?: number): Promise<{ tick: number }>;
  /** Saves the game in a slot. The server needs `--data`. */
  save(slot: string, label?: string): Promise<Slot>;
  /** Replaces the world with a saved game. With a subscription, `mirror` then shows it. */
  load(slot: string): Promise<Loaded>;
  slots(): Promise<Slot[]>;
  deleteSlot(slot: string): Promise<{ slot: string }>;
  worlds(): Promise<WorldInfo[]>;
  /** These two need the role `admin`. */
  createWorld(name: string, scenario: string, options?: { seed?: number; empty_seconds?: number }): Promise<any>;
  destroyWorld(name: string, options?: { force?: boolean }): Promise<any>;
  /** Sends any message that is answered by a result. */
  request(message: { op: string; [field: string]: unknown }): Promise<any>;
}
