// Asks the server for what frames do not carry, and keeps the answers on the viewer.

import { fetchPosition, listPositionQueries } from "../panels/position_query.js";

// What changes slowly is fetched once in this many polls.
const SLOW_POLLS = 4;
const MAX_SPAWNERS = 200;

export const noTraces = () => ({ sounds: [], trails: [], disturbances: [] });
export const orNull = (error) => (error.code === "not_found" ? null : Promise.reject(error));

export class Survey {
  #polls = 0;
  #typesStale = true;
  // It rises whenever the world shown is replaced. An answer from before that is dropped.
  #epoch = 0;

  constructor(viewer) {
    this.viewer = viewer;
  }

  // Call this when the world shown has been replaced, or has jumped to another tick.
  restart() {
    [this.#polls, this.#typesStale] = [0, true];
    this.#epoch++;
  }

  get isSlowPoll() {
    return this.#polls % SLOW_POLLS === 1;
  }

  async #keep(asking) {
    const epoch = this.#epoch;
    const values = await Promise.all(Object.values(asking));
    if (epoch === this.#epoch) Object.keys(asking).forEach((key, at) => (this.viewer[key] = values[at]));
  }

  async status() {
    const { client, link } = this.viewer;
    const status = client.request({ op: "status" });
    // Errors in the scenario are shown even while the past is.
    const liveStatus = link.past ? link.live.request({ op: "status" }).catch(() => this.viewer.liveStatus) : status;
    await this.#keep({ status, liveStatus, statusOf: link.world });
  }

  async world() {
    const { viewer, viewer: { client, interest: { crowded }, daylight } } = this;
    const area = viewer.camera.area(0.2);
    this.#polls++;
    if (this.#typesStale) await this.#types();
    await Promise.all([
      this.#keep({
        security: client.query("security"),
        traces: crowded ? noTraces() : client.query("traces", { area }),
        packs: crowded ? [] : client.query("packs", { area }),
      }),
      (this.isSlowPoll || daylight.matters) && daylight.update(client),
      this.isSlowPoll && this.#keep({ spawning: this.#spawning(area), sieges: client.query("sieges"), battles: client.query("battles").then(({ battles }) => battles) }),
    ]);
  }

  async #types() {
    const { viewer, viewer: { client } } = this;
    const epoch = this.#epoch;
    await Promise.all([this.#keep({ types: client.query("types") }), listPositionQueries(client)]);
    if (epoch !== this.#epoch) return;
    this.#typesStale = false;
    viewer.tools.showTypes(viewer.types);
  }

  async #spawning(area) {
    const { client, interest: { crowded } } = this.viewer;
    const [population, spawners, bands] = await Promise.all([
      client.query("population"),
      crowded ? [] : client.query("spawners", { area, limit: MAX_SPAWNERS }),
      crowded ? [] : client.query("bands"),
    ]);
    return { population, spawners, bands };
  }

  // An actor or a group that is not in the world stays selected: it may be there at another tick.
  async selection() {
    const { viewer, viewer: { client, selected, group } } = this;
    const epoch = this.#epoch;
    const ask = (what, fields) => client.query(what, fields).catch(orNull);
    const [actor, why] = selected === null ? [] : await Promise.all(["actor", "why"].map((what) => ask(what, { actor: selected })));
    const number = group ?? actor?.group ?? null;
    const [position, groupWhy] = await Promise.all([actor && fetchPosition(client, actor, viewer.player), number === null ? null : ask("why", { group: number })]);
    if (epoch !== this.#epoch || selected !== viewer.selected || group !== viewer.group) return;
    viewer.onSelectionFetched(actor && why ? { actor, why, position } : null, groupWhy);
  }
}
