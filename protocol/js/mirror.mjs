// The mirror: a client's copy of what it has in view, and what to draw of it.

import { blend, copyPose, DrawClock, newSample } from "./interpolation.mjs";

const AT_ONCE = -Infinity;
// How much may wait for a program that has never called `due`, and perhaps never will.
const MAX_UNCLAIMED = 4096;

const replacedIn = (history, frame) => (history?.newer.frame === frame ? history.newer : history?.older.frame === frame ? history.older : null);

// As `Mirror.pose`, but it fills an object of the caller's, at a drawn tick. It is for the viewer,
// and is no part of the client's contract.
export let poseInto;

export class Mirror {
  tick = 0;
  actors = new Map();
  things = new Map();
  #clock = new DrawClock(0);
  #rate = 0;
  // Counts the frames that have moved the tick.
  #frame = 1;
  // By record: the last two poses that frames have replaced, each with the `frame` that did so, and
  // the frame in which the record was `born`. They are written over, so that frames make no garbage.
  #histories = new WeakMap();
  #waiting = [];
  #claimed = false;

  // The client gives the mirror of a world that has ended, whose actors must leave the game.
  constructor(ended) {
    if (!(ended instanceof Mirror && ended.#claimed)) return;
    this.#waiting = ended.#waiting.splice(0).map(([, kind, item]) => [AT_ONCE, kind, item]);
    for (const actor of ended.actors.values()) this.#waiting.push([AT_ONCE, "left", actor]);
    this.#claimed = true;
  }

  apply(frame, rate, now = performance.now()) {
    const [tick, before] = [frame.tick, this.tick];
    const cut = (frame.full && (frame.ref ?? null) === null) || !this.#rate || !this.#clock.follows(tick, rate);
    if (cut) {
      this.#clock = new DrawClock(tick);
      for (const one of this.#waiting) one[0] = AT_ONCE;
    } else if (tick > before) {
      this.#clock.advance(tick, rate, now);
    }
    if (cut || tick > before) this.#frame++;
    [this.tick, this.#rate] = [tick, rate];

    const [first, last] = cut ? [AT_ONCE, AT_ONCE] : [before, tick];
    const gone = this.#update(this.actors, frame, frame.full, (kind, actor) => this.#waiting.push([first, kind, actor]));
    this.#update(this.things, frame.things, frame.full, () => {});
    for (const event of frame.events ?? []) this.#waiting.push([Math.min(event.tick, last), "event", event]);
    for (const actor of gone) this.#waiting.push([last, "left", actor]);
    if (!this.#claimed && this.#waiting.length > MAX_UNCLAIMED + 2 * this.actors.size) {
      this.#waiting = Array.from(this.actors.values(), (actor) => [AT_ONCE, "entered", actor]);
    }
  }

  clear() {
    for (const one of this.#waiting) one[0] = AT_ONCE;
    for (const actor of this.actors.values()) this.#waiting.push([AT_ONCE, "left", actor]);
    this.actors.clear();
    this.things.clear();
    // With no rate, the next frame is a cut.
    [this.#clock, this.#rate] = [new DrawClock(this.tick), 0];
  }

  // Returns the records that have left.
  #update(records, changes, full, announce) {
    const old = new Map(full ? records : changes.left.map((id) => [id, records.get(id)]));
    for (const id of old.keys()) records.delete(id);
    for (const entered of changes.entered) {
      let record = old.get(entered.id);
      old.delete(entered.id);
      if (record && record.type === entered.type) {
        // The same object, since a game may hold it.
        this.#remember(record);
        for (const field in record) if (!(field in entered)) delete record[field];
        Object.assign(record, entered);
      } else {
        if (record) announce("left", record);
        announce("entered", (record = entered));
        this.#histories.set(record, { born: this.#frame, newer: newSample(), older: newSample() });
      }
      records.set(record.id, record);
    }
    for (const change of changes.changed) {
      const record = records.get(change.id);
      this.#remember(record);
      Object.assign(record, change);
    }
    return old.values();
  }

  #remember(record) {
    const history = this.#histories.get(record);
    if (!history || history.born === this.#frame || history.newer.frame === this.#frame) return;
    const sample = history.older;
    history.older = history.newer;
    history.newer = sample;
    copyPose(sample, record);
    sample.teleports = record.teleports;
    sample.frame = this.#frame;
  }

  drawnTick(now = performance.now()) {
    return this.#clock.drawn(now);
  }

  due(now = performance.now()) {
    const drawn = this.#clock.drawn(now);
    const end = this.#waiting.findIndex(([tick]) => tick > drawn);
    this.#claimed = true;
    return this.#waiting.splice(0, end < 0 ? Infinity : end).map(([, kind, item]) => [kind, item]);
  }

  pose(record, now = performance.now()) {
    const pose = { x: 0, y: 0, z: 0, heading: 0, look: 0 };
    this.#poseInto(pose, record, this.#clock.drawn(now));
    return pose;
  }

  #poseInto(into, record, drawn) {
    const { oldest, previous, latest } = this.#clock;
    if (drawn >= latest) return copyPose(into, record);
    const history = this.#histories.get(record);
    const middle = replacedIn(history, this.#frame) ?? record;
    if (drawn >= previous) return blend(into, middle, record, (drawn - previous) / (latest - previous), (latest - previous) / this.#rate);
    const start = replacedIn(history, this.#frame - 1) ?? middle;
    return blend(into, start, middle, (drawn - oldest) / (previous - oldest), (previous - oldest) / this.#rate);
  }

  static {
    poseInto = (into, mirror, record, drawn) => mirror.#poseInto(into, record, drawn);
  }

  named(name) {
    for (const actor of this.actors.values()) if (actor.name === name) return actor;
    return undefined;
  }
}
