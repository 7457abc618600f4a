// Keeps the latest events that a live world has streamed, in the form that the message `events` gives.

import { CLASS_OF_KIND } from "./notable.js";
import { ACTOR_FIELDS } from "./wording.js";

// Notable events are kept apart, so that a flood of blows cannot push a death out.
const MAX_KEPT = 2000;
const MAX_OUT_OF_VIEW = 2000;

export class Stream {
  // The `seq` of the last frame.
  seq = 0;
  #ordinary = [];
  #notable = [];
  // The actors that have been in view, by id, so that one which has left can still be named.
  #known = new Map();

  clear() {
    [this.#ordinary, this.#notable] = [[], []];
    this.#known.clear();
  }

  get lastSeq() {
    return Math.max(this.#ordinary.at(-1)?.seq ?? 0, this.#notable.at(-1)?.seq ?? 0);
  }

  // Newest first.
  get events() {
    return [...this.#ordinary, ...this.#notable].sort((a, b) => b.seq - a.seq);
  }

  // The `transferred` event of an actor that has left for another world, and has not come back.
  departureOf(id) {
    const last = this.#notable.findLast(({ kind, actor, was }) => (kind === "transferred" && actor === id) || (kind === "transfer_failed" && was === id));
    return last?.kind === "transferred" ? last : null;
  }

  add(frame, mirror) {
    const find = (id) => mirror.actors.get(id) ?? this.#known.get(id);
    // What came before a load did not happen in this world, and its ids may now be of others.
    const load = frame.events.findLastIndex(({ kind }) => kind === "loaded");
    if (load >= 0) this.clear();
    for (const event of frame.events.slice(Math.max(load, 0))) {
      // A subscription that resumes brings again what was in the frames that crossed it.
      if (frame.ref !== undefined && event.seq <= this.seq) continue;
      const actors = ACTOR_FIELDS.flatMap((field) => event[field] ?? []).map(find).filter(Boolean);
      const place = mirror.things.get(event.thing) ?? actors.find(({ id }) => mirror.actors.has(id) || frame.left.includes(id));
      const kept = CLASS_OF_KIND.has(event.kind) ? this.#notable : this.#ordinary;
      kept.push({ ...event, actors, where: place ? [place.x, place.y, place.z ?? 0] : null });
    }
    this.seq = frame.seq;
    for (const kept of [this.#ordinary, this.#notable]) kept.splice(0, kept.length - MAX_KEPT);
    for (const actor of frame.entered) this.#known.set(actor.id, actor);
    if (this.#known.size > mirror.actors.size + MAX_OUT_OF_VIEW) this.#known = new Map(mirror.actors);
  }
}
