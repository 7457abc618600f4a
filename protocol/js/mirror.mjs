// The mirror: a client's copy of what it has in view, with interpolation between frames.

// Metres a second. A faster move is not interpolated, even if the field `teleports` does not mark it.
const TELEPORT_SPEED = 80;
const MAX_INTERPOLATION_MS = 500;

const lerpAngle = (from, to, share) => from + (((to - from + 540) % 360) - 180) * share;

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
    // Do not interpolate across a gap or a seek.
    const maxDistance = frame.full && seconds > 1 ? -1 : TELEPORT_SPEED * seconds;
    this.#frames++;
    for (const [records, changes] of [[this.actors, frame], [this.things, frame.things]]) {
      const old = frame.full ? new Map(records) : records;
      if (frame.full) records.clear();
      for (const id of changes.left) records.delete(id);
      for (const record of changes.entered) {
        this.#rememberPose(record, old.get(record.id), record, maxDistance);
        records.set(record.id, record);
      }
      for (const change of changes.changed) {
        const record = records.get(change.id);
        this.#rememberPose(record, record, change, maxDistance);
        Object.assign(record, change);
      }
    }
    this.tick = frame.tick;
    this.#frameMs = Math.min(now - this.#frameAt, MAX_INTERPOLATION_MS);
    this.#frameAt = now;
  }

  #rememberPose(record, old, change, maxDistance) {
    if (!old || (change.teleports ?? old.teleports) !== old.teleports) return;
    const { x, y, z, heading, look } = old;
    const climb = Math.abs(change.z - z) || 0;
    if (Math.abs((change.x ?? x) - x) + Math.abs((change.y ?? y) - y) + climb > maxDistance) return;
    this.#before.set(record, { x, y, z, heading, look, frame: this.#frames });
  }

  // It runs one frame behind, so that it interpolates and never has to extrapolate.
  pose(record, now = performance.now()) {
    const before = this.#before.get(record);
    const share = Math.max(now - this.#frameAt, 0) / this.#frameMs;
    if (before?.frame !== this.#frames || !(share < 1)) return record;
    return {
      x: before.x + (record.x - before.x) * share,
      y: before.y + (record.y - before.y) * share,
      z: before.z + (record.z - before.z) * share,
      heading: lerpAngle(before.heading, record.heading, share),
      look: lerpAngle(before.look, record.look, share),
    };
  }

  named(name) {
    for (const actor of this.actors.values()) if (actor.name === name) return actor;
    return undefined;
  }
}
