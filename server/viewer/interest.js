// Keeps the subscription to what is in view, at a rate that suits how many are there.

// Shares of the view: how much more is asked for, and how much of that must be left.
const MARGIN = 0.25;
const LEAST_MARGIN = 0.03;
// Frames a second for up to so many actors. Interpolation hides the slower ones.
const RATES = [[200, 30], [800, 10], [Infinity, 3]];
const MOST_FOR_ALL_EVENTS = 800;
const RARE_EVENTS = ["died", "door", "cells", "alarm_level", "sim_event", "routed", "rallied", "battle_over", "entry_point", "piece", "step_failed", "script_failed"];

const within = (inner, outer) => inner.every((edge, i) => (i < 2 ? edge >= outer[i] : edge <= outer[i]));
const size = ([x0, y0, x1, y1]) => (x1 - x0) * (y1 - y0);

export class Interest {
  #asked = null;
  #busy = false;
  #crowd = 0;

  forget() {
    this.#asked = null;
  }

  get thinned() {
    return this.#crowd > MOST_FOR_ALL_EVENTS;
  }

  async keepUp({ client, camera, ground, player, status }) {
    if (this.#busy) return;
    // The count is revised only when it is well out, or a crowd at a threshold would flip the rate.
    const count = client.mirror.actors.size;
    if (Math.abs(count - this.#crowd) > 0.2 * this.#crowd) this.#crowd = count;
    const rate = RATES.find(([most]) => this.#crowd <= most)[1] / status.speed;
    const follow = client.mirror.actors.has(player) ? player : undefined;
    const area = camera.area(MARGIN);
    const asked = this.#asked;
    const serves = asked && within(camera.area(LEAST_MARGIN), asked.area) && size(asked.area) < 2 * size(area);
    if (serves && asked.rate === rate && asked.follow === follow) return;

    this.#busy = true;
    const where = within(ground.box, area) ? {} : { area, follow, radius: 0 };
    try {
      await client.subscribe({ ...where, rate, encoding: "packed", events: this.thinned ? RARE_EVENTS : undefined });
      this.#asked = { area, rate, follow };
    } finally {
      this.#busy = false;
    }
  }
}
