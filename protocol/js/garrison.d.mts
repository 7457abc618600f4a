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
}

export interface Subscription {
  area?: [x0: number, y0: number, x1: number, y1: number];
  follow?: Who | Who[];
  radius?: number;
  rate?: number;
  events?: string[];
  since?: number;
}

/** A refusal by the server, or with the code "disconnected", a request that could not be answered. */
export class ServerError extends Error {
  code: string;
}

export class Mirror {
  tick: number;
  actors: Map<number, Actor>;
  things: Map<number, Thing>;
  apply(frame: Frame, rate: number, now?: number): void;
  /** Where to draw it now: between the last two frames. `now` is as from performance.now(). */
  pose(record: Actor | Thing, now?: number): Pose;
  named(name: string): Actor | undefined;
}

export interface Listeners {
  frame(frame: Frame): void;
  event(event: WorldEvent): void;
  /** Also after each reconnection. If the world is another, `mirror` is a new one. */
  connected(welcome: Welcome, sameWorld: boolean): void;
  disconnected(): void;
  /** An error that answers no request of yours. */
  error(error: ServerError): void;
}

export class Client {
  /**
   * `url` is ws://host:7701/ws, or in Node tcp://host:7700. With `patience`, the connection counts
   * as lost once a request has waited so many seconds without a word from the server.
   */
  constructor(url: string | URL, options?: { reconnect?: boolean; patience?: number });
  mirror: Mirror;
  welcome: Welcome | null;
  connected: boolean;
  /**
   * Rejects if there is no server. Once it has succeeded, a lost connection is made again with
   * backoff, and the subscription resumes after the last event seen. Requests are never sent twice.
   * It stops following those who are no longer there, and all ids if the world is another.
   */
  connect(): Promise<this>;
  close(): void;
  /** Returns a function that stops listening. */
  on<Name extends keyof Listeners>(name: Name, listener: Listeners[Name]): () => void;
  /** Resolves once the first frame is in `mirror`. */
  subscribe(options?: Subscription): Promise<void>;
  command(command: { do: string; [field: string]: unknown }): Promise<any>;
  query(what: string, fields?: Record<string, unknown>): Promise<any>;
  pause(): Promise<{ paused: boolean }>;
  resume(): Promise<{ paused: boolean }>;
  step(ticks?: number): Promise<{ tick: number }>;
  /** Sends any message that is answered by a result. */
  request(message: { op: string; [field: string]: unknown }): Promise<any>;
}
