// The drawn tick, which runs smoothly a little behind the frames, and poses blended to it.

import { wrapDegrees } from "./axes.mjs";

// How many frames the drawn tick takes to reach a new one. Over 1, so that the next may be late.
const DELAY = 1.5;
// Frames further apart than this are not blended.
const LONGEST_BLEND_SECONDS = 2;
// A slowed or stepped server does not stretch a blend beyond the longer of these.
const [SHORTEST_INTERVAL_MS, LONGEST_INTERVAL_MS] = [1, 300];
// Metres a second. A faster move is a teleport, even if the field `teleports` does not mark it.
const TELEPORT_SPEED = 80;

export const newSample = () => ({ x: NaN, y: NaN, z: NaN, heading: NaN, look: NaN, teleports: 0, frame: -1 });

const lerpAngle = (from, to, share) => wrapDegrees(from + (wrapDegrees(to - from + 180) - 180) * share);

export function copyPose(into, { x, y, z = 0, heading = 0, look = 0 }) {
  into.x = x;
  into.y = y;
  into.z = z;
  into.heading = heading;
  into.look = look;
}

// Writes the pose between two samples or records that are `seconds` apart.
export function blend(into, start, end, share, seconds) {
  const x = end.x - start.x;
  const y = end.y - start.y;
  const z = (end.z ?? 0) - (start.z ?? 0);
  copyPose(into, start);
  if (start.teleports !== end.teleports || Math.abs(x) + Math.abs(y) + Math.abs(z) > TELEPORT_SPEED * seconds) return;
  into.x += x * share;
  into.y += y * share;
  into.z += z * share;
  into.heading = lerpAngle(into.heading, end.heading ?? 0, share);
  into.look = lerpAngle(into.look, end.look ?? 0, share);
}

// Turns the times at which frames arrive, in milliseconds, into the drawn tick.
export class DrawClock {
  #start;
  #arrived = 0;
  #interval = 0;

  constructor(tick) {
    // The ticks of the latest three frames.
    this.oldest = this.previous = this.latest = this.#start = tick;
  }

  follows(tick, rate) {
    return tick >= this.latest && tick - this.latest <= LONGEST_BLEND_SECONDS * rate;
  }

  advance(tick, rate, now) {
    const [nominal, was] = [(1000 * (tick - this.latest)) / rate, this.#interval];
    this.#start = Math.max(this.drawn(now), this.previous);
    const interval = was ? was + (Math.min(now - this.#arrived, 2 * was + 10) - was) / 4 : nominal;
    this.#interval = Math.min(Math.max(interval, SHORTEST_INTERVAL_MS), Math.max(nominal, LONGEST_INTERVAL_MS));
    [this.oldest, this.previous, this.latest] = [this.previous, this.latest, tick];
    this.#arrived = now;
  }

  drawn(now) {
    const share = this.#interval ? (now - this.#arrived) / (DELAY * this.#interval) : 1;
    return share >= 1 ? this.latest : this.#start + (this.latest - this.#start) * Math.max(share, 0);
  }
}
