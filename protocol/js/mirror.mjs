// What a subscription has in view, and where each actor and thing is between two frames.

// One that moves farther than this in a frame, in metres a second, is not shown gliding there.
const TELEPORT_SPEED = 80;
const LONGEST_GLIDE_MS = 500;

const turn = (from, to, share) => from + (((to - from + 540) % 360) - 180) * share;

export class Mirror {
  tick = 0;
  actors = new Map();
  things = new Map();
  #before = new WeakMap();
  #frameAt = 0;
  #frameMs = 0;
  #frames = 0;

  apply(frame, rate, now = performance.now()) {
    const seconds = (frame.tick - this.tick) / rate;
    // Nobody glides across a gap or a seek.
    const farthest = frame.full && seconds > 1 ? -1 : TELEPORT_SPEED * seconds;
    this.#frames++;
    for (const [records, changes] of [[this.actors, frame], [this.things, frame.things]]) {
      const old = frame.full ? new Map(records) : records;
      if (frame.full) records.clear();
      for (const id of changes.left) records.delete(id);
      for (const record of changes.entered) {
        this.#glide(record, old.get(record.id), record, farthest);
        records.set(record.id, record);
      }
      for (const change of changes.changed) {
        const record = records.get(change.id);
        this.#glide(record, record, change, farthest);
        Object.assign(record, change);
      }
    }
    this.tick = frame.tick;
    this.#frameMs = Math.min(now - this.#frameAt, LONGEST_GLIDE_MS);
    this.#frameAt = now;
  }

  #glide(record, old, change, farthest) {
    if (!old) return;
    const { x, y, z, heading, look } = old;
    if (Math.abs((change.x ?? x) - x) + Math.abs((change.y ?? y) - y) > farthest) return;
    this.#before.set(record, { x, y, z, heading, look, frame: this.#frames });
  }

  // It runs one frame behind, which is what lets it move smoothly without guessing.
  pose(record, now = performance.now()) {
    const before = this.#before.get(record);
    const share = Math.max(now - this.#frameAt, 0) / this.#frameMs;
    if (before?.frame !== this.#frames || !(share < 1)) return record;
    return {
      x: before.x + (record.x - before.x) * share,
      y: before.y + (record.y - before.y) * share,
      z: before.z + (record.z - before.z) * share,
      heading: turn(before.heading, record.heading, share),
      look: turn(before.look, record.look, share),
    };
  }

  named(name) {
    for (const actor of this.actors.values()) if (actor.name === name) return actor;
    return undefined;
  }
}
