// Takes the user to a place, an actor or a moment, and back along the causes that it has followed.

import { byId, titleOf } from "./dom.js";
import { orNull } from "./link/survey.js";

const CLOSE_UP = 14; // pixels to a metre
const GROUP_CLOSE_UP = 5;

export class Navigation {
  // The selections that causes were followed from: each `actor`, and its `clock`, or null if live.
  trail = [];

  constructor(viewer) {
    this.viewer = viewer;
  }

  reset() {
    this.trail = [];
  }

  toPlace(at, label = null, scale = CLOSE_UP) {
    const { viewer, viewer: { camera } } = this;
    byId("follow").checked = false;
    [camera.x, camera.y, camera.scale] = [at[0], at[1], Math.max(camera.scale, scale)];
    if (typeof at[2] === "number") viewer.floors.choose(viewer.worldMap.map.floorAt(at[2]));
    viewer.marked = { at, label, when: performance.now() };
  }

  // Selects an actor. The camera moves only if it is out of view, or too small to see.
  async toActor(id, known) {
    const { viewer, viewer: { camera } } = this;
    viewer.select(id, known);
    const actor = await viewer.attempt(() => viewer.client.query("actor", { actor: id }).catch(orNull));
    if (!actor || viewer.selected !== id) return;
    const [x0, y0, x1, y1] = camera.area(-0.1);
    const inView = actor.x > x0 && actor.x < x1 && actor.y > y0 && actor.y < y1;
    if (!inView || camera.scale < CLOSE_UP / 2) this.toPlace([actor.x, actor.y, actor.z]);
  }

  async toGroup(number) {
    const { viewer } = this;
    viewer.selectGroup(number);
    const group = (await viewer.attempt(() => viewer.client.query("groups")))?.find((one) => one.group === number);
    if (group && viewer.group === number) this.toPlace([group.x, group.y, group.z], null, GROUP_CLOSE_UP);
  }

  // Goes to what the query `find` has given.
  toFound({ kind, name, id, at }) {
    if (kind === "actor") this.viewer.select(id, { name });
    if (kind === "group") this.viewer.selectGroup(id);
    this.toPlace(at, kind === "actor" || kind === "group" ? null : name, kind === "group" ? GROUP_CLOSE_UP : CLOSE_UP);
  }

  // Goes to an event, in the form that the message `events` gives. With `winds`, to its moment too.
  async toEvent(event, winds) {
    const { viewer } = this;
    const id = event.actor ?? event.target ?? null;
    if (id !== null) viewer.select(id, event.actors.find((actor) => actor.id === id));
    else if (typeof event.group === "number") viewer.selectGroup(event.group);
    const at = [event.at, event.where].find((point) => Array.isArray(point) && point.length > 1 && point.every(Number.isFinite));
    if (at) this.toPlace(at, null, id === null ? GROUP_CLOSE_UP : CLOSE_UP);
    if (winds) await viewer.timeline.wind(event.clock);
    if (at) return;
    if (id !== null) await this.toActor(id);
    else if (typeof event.group === "number") await this.toGroup(event.group);
    else await this.#toNamedPlace(event);
  }

  async #toNamedPlace(event) {
    const { viewer } = this;
    const kind = ["pack", "set", "area", "node", "door", "light", "console"].find((key) => typeof event[key] === "string");
    const found = kind && (await viewer.attempt(() => viewer.client.query("find", { text: event[kind] })));
    const place = found?.find((one) => one.name === event[kind] && one.kind === (kind === "console" ? "node" : kind));
    if (place) this.toFound(place);
  }

  // Leads on to whoever caused a transition, at that moment.
  async toCause({ actor, tick }) {
    const { viewer, viewer: { lastKnown, timeline } } = this;
    const from = { actor: lastKnown, title: titleOf(lastKnown), clock: timeline.isLive ? null : viewer.clock };
    const clock = viewer.clockOf(tick);
    if (clock === null) viewer.notify("That was before the saved game that is loaded, so it cannot be wound to.");
    else await timeline.wind(clock);
    if (actor !== null) await this.toActor(actor);
    this.trail.push(from);
  }

  async back() {
    const { actor, clock } = this.trail.pop();
    if (clock === null) this.viewer.link.goLive();
    else await this.viewer.timeline.wind(clock);
    await this.toActor(actor.id, actor);
  }
}
