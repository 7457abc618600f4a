// The tools: what a click on the map does, and the keys that control a player.

import { GroupOrders } from "./orders.js";
import { byId, make } from "../dom.js";
import { PLAYER, isPlayable, rememberPlayer } from "../link/identity.js";
import { doorContains } from "../map/world_map.js";

const PICK_PIXELS = 14;
const KEYS = {
  KeyW: [0, -1], KeyA: [-1, 0], KeyS: [0, 1], KeyD: [1, 0],
  ArrowUp: [0, -1], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowRight: [1, 0],
};
const THROWN = { KeyQ: "lure", KeyB: "bait" };
const BLOCKS = { KeyG: "high", KeyV: "low" };
const STANCES = { KeyK: "crouch", KeyP: "prone" };
const REACH = 2; // metres
// On a level with floors, the player's keys reach only what is within this many metres of its height.
const REACH_UP = 1.5;
const STEER_SECONDS = 1;
const STEER_AGAIN_MS = 300;
const READ_ONLY_TOOLS = ["Inspect", "Command"];
const NEXT_DOOR_STATE = { closed: "open", open: "locked", locked: "closed" };

export class Tools {
  #held = new Set();
  #shift = false;
  #creeping = false;
  #steered = null;
  #steeredAt = 0;
  #spawningPlayer = false;
  #pointer = null;
  current = "Inspect";

  constructor(viewer) {
    this.viewer = viewer;
    this.groupOrders = new GroupOrders(viewer);
    this.all = {
      Inspect: {
        hint: () => "Click an NPC. Drag to pan, scroll to zoom, 0 to see it all.",
        click: (at) => viewer.select((this.#nearest(at, this.#isShown) ?? this.#nearest(at))?.id ?? null),
      },
      Play: {
        hint: () =>
          this.#player
            ? `WASD or click to move (${this.#gait}); Shift runs, C creeps, K crouches, P lies prone. Click an NPC, or F, to attack. 1–4 strike, R shoots, G and V block high and low, X counters. Q throws a lure, B bait; H hides; E uses or picks up; O knocks out; L puts out or lights a lamp.`
            : "Click to drop in as a player.",
        click: (at) => this.#play(at),
      },
      Command: { hint: this.groupOrders.hint, click: (at) => this.groupOrders.click(at, this.#shift) },
      Spawn: {
        hint: () => "Click to spawn one of this type and side.",
        click: (at) => viewer.command({ do: "spawn", type: byId("spawn-type").value, side: byId("spawn-side").value, at }),
      },
      Remove: {
        hint: () => "Click an actor to remove it.",
        click: (at) => {
          const actor = this.#nearest(at, this.#isShown);
          return actor && viewer.command({ do: "remove", actor: actor.id });
        },
      },
      Doors: {
        hint: () => "Click a door: closed, open, locked.",
        click: (at) => {
          const door = [...viewer.client.mirror.things.values()].find((thing) => thing.kind === "door" && this.#isShown(thing) && doorContains(thing, ...at));
          return door && viewer.command({ do: "door", door: door.name, state: NEXT_DOOR_STATE[door.state] });
        },
      },
    };
    for (const name of Object.keys(this.all)) {
      byId("tools").append(make("button", { role: "radio", onclick: () => this.choose(name) }, name));
    }
    this.choose(this.current);
    addEventListener("keyup", (event) => this.#release(event));
    byId("map").addEventListener("pointermove", (event) => (this.#pointer = viewer.camera.toWorld(event)));
    addEventListener("blur", () => this.#held.clear());
  }

  choose(name) {
    this.current = name;
    for (const button of byId("tools").children) button.ariaChecked = button.textContent === name;
    byId("spawn-options").hidden = name !== "Spawn";
  }

  allow(commands) {
    for (const button of byId("tools").children) button.disabled = !commands && !READ_ONLY_TOOLS.includes(button.textContent);
    if (!commands && !READ_ONLY_TOOLS.includes(this.current)) this.choose("Inspect");
  }

  get hint() {
    return this.all[this.current].hint();
  }

  click(at) {
    this.all[this.current].click(at);
  }

  get #player() {
    const actor = this.viewer.client.mirror.actors.get(this.viewer.player);
    return actor?.alive && this.viewer.types?.[actor.type]?.player ? actor : null;
  }

  get playing() {
    return this.current === "Play" && this.#player !== null;
  }

  // The point under the pointer, on the floor shown.
  get #aim() {
    return this.#pointer && this.viewer.worldMap.pointAt(this.#pointer);
  }

  #pointOf({ x, y, z }) {
    return this.viewer.worldMap.hasDepth ? [x, y, z] : [x, y];
  }

  get #gait() {
    return this.#shift ? "run" : this.#creeping ? "creep" : "walk";
  }

  #nearest([x, y], wanted = () => true, within = PICK_PIXELS / this.viewer.camera.scale) {
    const { client, types } = this.viewer;
    let best = null;
    for (const actor of client.mirror.actors.values()) {
      const pose = client.mirror.pose(actor);
      // Prefer a living actor to a corpse in the same place.
      const away = Math.hypot(pose.x - x, pose.y - y) - (actor.alive ? types[actor.type].body.radius : 0);
      if (away < within && wanted(actor)) [best, within] = [actor, away];
    }
    return best;
  }

  #isEnemy = (actor) => actor.alive && actor.side !== this.#player.side;
  #isShown = (record) => this.viewer.worldMap.shows(record);
  #isLevel = ({ z }) => !this.viewer.worldMap.hasDepth || Math.abs(z - this.#player.z) < REACH_UP;
  #isLevelEnemy = (actor) => this.#isEnemy(actor) && this.#isLevel(actor);

  // An enemy on the player's own floor comes before any on another.
  #nearestEnemy(at, within) {
    return this.#nearest(at, this.#isLevelEnemy, within) ?? this.#nearest(at, this.#isEnemy, within);
  }

  async #spawnPlayer(at) {
    const { viewer, viewer: { client } } = this;
    // The previous player may still be alive, but out of view or not yet in a frame.
    const found = viewer.player && (await client.query("actor", { actor: viewer.player }).catch(() => null));
    const last = isPlayable(found) ? found : null;
    if (last?.alive) return client.command({ do: "move", actor: last.id, to: at, gait: this.#gait });
    if (last) await client.command({ do: "remove", actor: last.id });
    viewer.player = (await client.command({ do: "spawn", ...PLAYER, at })).id;
    rememberPlayer(client, viewer.player);
  }

  async #play(at) {
    const { viewer } = this;
    if (this.#spawningPlayer) return;
    if (!this.#player) {
      this.#spawningPlayer = true;
      await viewer.attempt(() => this.#spawnPlayer(at));
      this.#spawningPlayer = false;
      return;
    }
    const enemy = this.#nearest(at, (actor) => this.#isEnemy(actor) && this.#isShown(actor));
    const order = enemy ? { do: "attack", target: enemy.id } : { do: "move", to: at, gait: this.#gait };
    viewer.command({ ...order, actor: viewer.player });
  }

  // Returns whether the key was handled.
  press(event) {
    const player = this.#player;
    this.#shift = event.shiftKey;
    if (this.current === "Command" && this.groupOrders.press(event)) return true;
    if (!player) return false;
    if (event.code in KEYS) this.#held.add(event.code);
    else if (event.code === "KeyC") this.#creeping = event.repeat === this.#creeping;
    else if (event.code === "KeyF") {
      const enemy = this.#nearestEnemy([player.x, player.y], Infinity);
      if (enemy) this.viewer.command({ do: "attack", actor: player.id, target: enemy.id });
    } else if (event.code in THROWN) {
      if (!event.repeat) this.viewer.command({ do: THROWN[event.code], at: this.#aim ?? this.#pointOf(player) });
    } else if (event.code === "KeyH") {
      if (!event.repeat) this.viewer.command({ do: "hide", actor: player.id, hidden: !player.hidden });
    } else if (event.code === "KeyE") {
      if (!event.repeat) this.#use(player);
    } else if (event.code in STANCES) {
      const stance = STANCES[event.code];
      if (!event.repeat) this.viewer.command({ do: "set", actor: player.id, stance: player.stance === stance ? "stand" : stance });
    } else if (event.code === "KeyL") {
      if (!event.repeat) this.#switchLamp(player);
    } else if (event.code === "KeyO") {
      if (!event.repeat) this.#knockOut(player);
    } else if (!this.#fight(player, event)) return false;
    this.steer();
    return true;
  }

  #fight({ id: actor, type, x, y, z }, { code, repeat }) {
    const { viewer } = this;
    const technique = Object.keys(viewer.types[type].melee.techniques)[code.match(/^Digit([1-9])$/)?.[1] - 1];
    let command;
    if (code in BLOCKS) command = { do: "block", stance: BLOCKS[code], seconds: 0.7 };
    else if (code === "KeyX") command = { do: "counter" };
    else if (code === "KeyZ") command = { do: "context_action", action: "dominate", target: this.#nearestEnemy([x, y], Infinity)?.id };
    else if (code === "KeyR") command = { do: "shoot", at: this.#shotAt() ?? this.#pointOf({ x: x + 1, y, z }) };
    else if (technique) command = { do: "strike", technique, target: this.#nearest([x, y], this.#isLevelEnemy, REACH)?.id };
    if (command && (!repeat || code in BLOCKS)) viewer.command({ ...command, actor });
    return Boolean(command);
  }

  // An enemy under the pointer gives the shot its height, so that the player can shoot at a balcony.
  #shotAt() {
    const enemy = this.#pointer && this.#nearestEnemy(this.#pointer);
    return enemy ? this.#pointOf({ x: this.#pointer[0], y: this.#pointer[1], z: enemy.z }) : this.#aim;
  }

  #switchLamp(player) {
    const { viewer } = this;
    const away = ({ x, y }) => Math.hypot(x - player.x, y - player.y);
    const inReach = (thing) => thing.kind === "light" && away(thing) < REACH && this.#isLevel(thing);
    const [lamp] = [...viewer.client.mirror.things.values()].filter(inReach).sort((a, b) => away(a) - away(b));
    if (lamp) viewer.command({ do: "light", light: lamp.name, on: !lamp.on, by: player.id });
    else viewer.notify("There is no lamp within reach.");
  }

  #knockOut(player) {
    const npc = this.#nearest([player.x, player.y], (actor) => this.#isLevelEnemy(actor) && !actor.unconscious, REACH);
    if (npc) this.viewer.command({ do: "context_action", actor: player.id, target: npc.id, action: "knock_out" });
    else this.viewer.notify("There is nobody within reach to knock out.");
  }

  // Uses what is in reach: first an NPC's context action, then a dropped item, then a console.
  #use(player) {
    const { viewer } = this;
    const at = [player.x, player.y];
    if (player.attachment) return viewer.command({ do: "detach", actor: player.id });
    const npc = this.#nearest(at, (actor) => actor.context.length > 0 && this.#isLevel(actor), REACH);
    if (npc) {
      const { sides } = viewer.security;
      const atPeace = (one, other) => one === other || [...(sides[one]?.allied ?? []), ...(sides[one]?.neutral ?? [])].includes(other);
      const friendly = atPeace(npc.side, player.side) || atPeace(player.side, npc.side);
      const action = npc.context.includes("mount") ? "mount" : friendly ? "talk" : (npc.context.find((offered) => offered !== "talk") ?? "stealth_kill");
      return viewer.command({ do: "context_action", actor: player.id, target: npc.id, action });
    }
    const inReach = (point) => Math.hypot(point[0] - at[0], point[1] - at[1]) < REACH && this.#isLevel({ z: viewer.worldMap.heightOf(point) });
    const drop = [...viewer.client.mirror.things.values()].find(({ kind, x, y, z }) => kind === "drop" && inReach([x, y, z]));
    if (drop) return viewer.command({ do: "pick_up", actor: player.id, thing: drop.id });
    const console = Object.keys(viewer.security.consoles).find((name) => inReach(viewer.worldMap.nodes[name].at));
    return console ? viewer.command({ do: "use_console", actor: player.id, console }) : viewer.notify("There is nothing here to use.");
  }

  #release(event) {
    this.#shift = event.shiftKey;
    this.#held.delete(event.code);
    this.steer();
  }

  get steering() {
    return this.#steered !== null;
  }

  // A steer command expires, so that the player stops if the page is closed.
  steer() {
    const [x, y] = [0, 1].map((axis) => [...this.#held].reduce((sum, code) => sum + KEYS[code][axis], 0));
    const heading = x || y ? (Math.atan2(y, x) * 180) / Math.PI : null;
    const order = this.#player && heading !== null ? `${heading} ${this.#gait}` : null;
    const stale = order && performance.now() - this.#steeredAt > STEER_AGAIN_MS;
    if (order === this.#steered && !stale) return;
    [this.#steered, this.#steeredAt] = [order, performance.now()];
    if (this.#player) {
      this.viewer.command({ do: "steer", actor: this.viewer.player, heading, gait: this.#gait, seconds: STEER_SECONDS });
    }
  }
}
