// The tools: which one is chosen, and whether it may give orders.
//
// A tool has a `hint` of one line, its `keys` as [key, what it does], and `click`. One that
// `watches` is of use even where the world takes no commands.

import { CommandTool } from "./orders.js";
import { PlayTool } from "./play.js";
import { Pointer } from "./pointer.js";
import { SpawnTool } from "./spawn.js";
import { actorsNearClick, groupLabelAt } from "./picking.js";
import { byId, make } from "../dom.js";
import { doorContains } from "../map/world_map.js";
import { recall, remember } from "./remembered.js";

const HELD_KEYS_MS = 100;
const NEXT_DOOR_STATE = { closed: "open", open: "locked", locked: "closed" };

const shownActorAt = (viewer, at) => actorsNearClick(viewer, at, (actor) => viewer.worldMap.shows(actor))[0];

const inspectTool = (viewer) => ({
  watches: true,
  get hint() {
    return viewer.selected === null && viewer.group === null ? "Click an NPC to see why it does what it does." : "";
  },
  keys: [["Click", "Select an NPC, or a group by its number"]],
  click(at) {
    const group = groupLabelAt(viewer, at);
    if (group !== undefined) viewer.selectGroup(group);
    else viewer.select((shownActorAt(viewer, at) ?? actorsNearClick(viewer, at)[0])?.id ?? null);
  },
});

const removeTool = (viewer) => ({
  hint: "Click an actor to remove it.",
  keys: [["Click", "Remove an actor"]],
  click(at) {
    const actor = shownActorAt(viewer, at);
    return actor ? viewer.command({ do: "remove", actor: actor.id }) : viewer.notify("There is no actor there.");
  },
});

const doorsTool = (viewer) => ({
  hint: "Click a door to open, lock and close it, in turn.",
  keys: [["Click", "Open a closed door, lock an open one, or unlock a locked one"]],
  click(at) {
    const door = [...viewer.client.mirror.things.values()].find((thing) => thing.kind === "door" && viewer.worldMap.shows(thing) && doorContains(thing, ...at));
    return door ? viewer.command({ do: "door", door: door.name, state: NEXT_DOOR_STATE[door.state] }) : viewer.notify("There is no door there.");
  },
});

export class Tools {
  // Whether orders may be given. Until `allow` is called, that is not known.
  commands = false;
  #chosen = "Inspect";
  #buttons = new Map();

  constructor(viewer) {
    this.viewer = viewer;
    this.pointer = new Pointer(viewer.camera);
    this.all = {
      Inspect: inspectTool(viewer),
      Play: new PlayTool(viewer, this),
      Command: new CommandTool(viewer, this),
      Spawn: new SpawnTool(viewer),
      Remove: removeTool(viewer),
      Doors: doorsTool(viewer),
    };
    for (const name of Object.keys(this.all)) this.#buttons.set(name, make("button", { role: "radio", onclick: () => this.choose(name) }, name));
    byId("tools").append(...this.#buttons.values());
    this.choose(this.#buttons.has(recall("tool")) ? recall("tool") : this.#chosen);
    addEventListener("keyup", (event) => this.#release(event), { capture: true });
    addEventListener("blur", () => this.#releaseAll());
    setInterval(() => this.steer(), HELD_KEYS_MS);
  }

  #isUsable(name) {
    return this.commands || Boolean(this.all[name].watches);
  }

  // The chosen tool comes back as soon as it can be used again.
  get current() {
    return this.#isUsable(this.#chosen) ? this.#chosen : "Inspect";
  }

  choose(name) {
    remember("tool", (this.#chosen = name));
    this.#show();
  }

  allow(commands) {
    if (commands) this.all.Play.watchForDeath();
    if (this.commands === Boolean(commands)) return;
    this.commands = Boolean(commands);
    this.#releaseAll();
    this.#show();
  }

  #show() {
    for (const [name, button] of this.#buttons) Object.assign(button, { ariaChecked: name === this.current, disabled: !this.#isUsable(name) });
    byId("spawn-options").hidden = this.current !== "Spawn";
  }

  showTypes(types) {
    this.all.Spawn.showTypes(types);
  }

  get hint() {
    return this.all[this.current].hint;
  }

  get keys() {
    return this.all[this.current].keys;
  }

  get playerDied() {
    return this.all.Play.died;
  }

  get playing() {
    return this.current === "Play" && this.all.Play.player !== null;
  }

  get steering() {
    return this.all.Play.held.steering;
  }

  // Sends the command that `decide` returns, or shows the sentence that it returns instead.
  order(decide) {
    const { viewer } = this;
    // What was said about the last order must not be taken for an answer to this one.
    viewer.page.banners.hideNotice();
    return viewer.attempt(async () => {
      const order = await decide();
      // The user may have wound back while `decide` waited for the server.
      if (!order || !this.commands) return;
      await (typeof order === "string" ? viewer.notify(order) : viewer.command(order));
    });
  }

  click(at) {
    return this.all[this.current].click(at);
  }

  // Returns whether the key was handled.
  press(event) {
    this.pointer.shift = event.shiftKey;
    return (this.current === "Command" && this.all.Command.press(event)) || this.all.Play.press(event);
  }

  #release({ code, shiftKey }) {
    this.pointer.shift = shiftKey;
    this.all.Play.held.release(code);
    this.steer();
  }

  #releaseAll() {
    this.pointer.shift = false;
    this.all.Play.held.releaseAll();
    this.steer();
  }

  // Sends what the held keys ask for, if that has changed or is about to expire.
  steer() {
    this.all.Play.sendHeld();
  }
}
