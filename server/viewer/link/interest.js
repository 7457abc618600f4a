// Interest management: subscribes to the visible area, at a rate that suits its number of actors.

import { NOTABLE_KINDS } from "../events/notable.js";

// Shares of the view: the margin to subscribe to, and the margin at which to subscribe again.
const MARGIN = 0.25;
const MIN_MARGIN = 0.03;
// Pairs of the most actors and the frames a second. Interpolation hides the lower rates.
const RATES = [[200, 30], [800, 10], [Infinity, 3]];
const MAX_FOR_ALL_EVENTS = 800;

const within = (inner, outer) => inner.every((edge, i) => (i < 2 ? edge >= outer[i] : edge <= outer[i]));
const widen = (box, metres) => box.map((edge, i) => (i < 2 ? edge - metres : edge + metres));
const size = ([x0, y0, x1, y1]) => (x1 - x0) * (y1 - y0);

export class Interest {
  // The last subscription that was sent.
  subscription = {};
  #subscribed = null;
  #resets = 0;
  #busy = false;
  #actorCount = 0;
  // The last followed actor that the world turned out not to have.
  #missing = null;

  reset() {
    this.#subscribed = this.#missing = null;
    this.#resets++;
  }

  get crowded() {
    return this.#actorCount > MAX_FOR_ALL_EVENTS;
  }

  // Stops following, so that the live connection stays in its world while the past is shown.
  release(live) {
    if (this.subscription.follow !== undefined) live.subscribe({ ...this.subscription, follow: undefined }).catch(() => {});
  }

  async update(viewer) {
    const { client, camera, escort, link, worldMap, player, status, daylight } = viewer;
    if (this.#busy) return;
    // Hysteresis: ignore small changes, or a count near a threshold would keep switching the rate.
    const count = client.mirror.actors.size;
    if (Math.abs(count - this.#actorCount) > 0.2 * this.#actorCount) this.#actorCount = count;
    const rate = RATES.find(([most]) => this.#actorCount <= most)[1] / status.speed;
    const wanted = link.past || status.recording ? (client.mirror.actors.has(player) ? player : null) : escort.choose();
    const follow = wanted === null || wanted === this.#missing ? undefined : wanted;
    const area = widen(camera.area(MARGIN), daylight.reach);
    const subscribed = this.#subscribed;
    const coversView = subscribed && within(widen(camera.area(MIN_MARGIN), daylight.reach), subscribed.area) && size(subscribed.area) < 2 * size(area);
    if (coversView && subscribed.rate === rate && subscribed.follow === follow) return;

    this.#busy = true;
    const where = within(worldMap.box, area) && follow === undefined ? {} : { area, follow, radius: 0 };
    const resets = this.#resets;
    try {
      this.subscription = { ...where, rate, encoding: "packed", events: this.crowded ? NOTABLE_KINDS : undefined };
      await client.subscribe(this.subscription).catch((error) => {
        if (error.code !== "not_found" || status.recording || resets !== this.#resets) throw error;
        // Only a subscription that resumes may follow an actor that is on its way to another world.
        return client.subscribe({ ...this.subscription, since: viewer.feed.stream.seq });
      });
      if (resets === this.#resets) this.#subscribed = { area, rate, follow };
    } catch (error) {
      if (error.code !== "not_found" || follow === undefined) throw error;
      if (resets !== this.#resets) return;
      this.#missing = follow;
      if (!link.past) escort.lose();
    } finally {
      this.#busy = false;
    }
  }
}
