// Chooses the floor to show: by its list and its keys, or by following an actor up and down.

import { byId, make, render } from "../dom.js";

export class FloorPicker {
  // The id of the actor that is followed, and the floor that it was last on.
  #followed = { id: null, floor: 0 };
  #settled = false;

  constructor(viewer) {
    this.viewer = viewer;
    byId("floor").onchange = ({ target }) => this.choose(Number(target.value));
  }

  reset() {
    [this.#followed.id, this.#settled] = [null, false];
  }

  choose(floor) {
    const { worldMap } = this.viewer;
    worldMap.floor = Math.min(Math.max(floor, 0), worldMap.map.floors.length - 1);
    this.#settled = true;
    this.show();
  }

  move(floors) {
    this.choose(this.viewer.worldMap.floor + floors);
  }

  // The floor changes only when the actor's does, so the user can look at another in between.
  follow(actor) {
    const { worldMap } = this.viewer;
    if (!this.#settled) this.#openBusiest();
    if (actor && (actor.id !== this.#followed.id || !worldMap.isOnFloor(actor.z, this.#followed.floor))) {
      this.choose((this.#followed.floor = worldMap.map.floorAt(actor.z)));
    }
    this.#followed.id = actor?.id ?? null;
  }

  #openBusiest() {
    const { worldMap, worldMap: { map }, client: { mirror } } = this.viewer;
    const counts = map.floors.map(() => 0);
    for (const { z } of mirror.actors.values()) counts[map.floorAt(z)]++;
    if (mirror.actors.size) this.choose(counts.indexOf(Math.max(...counts)));
    else worldMap.floor = map.floorAt(0);
  }

  show() {
    const { floor, map: { floors } } = this.viewer.worldMap;
    byId("floor").hidden = floors.length === 1;
    render(byId("floor"), floors, () => floors.map(({ height }, value) => make("option", { value }, `Floor ${value} · ${height} m`)).reverse());
    if (byId("floor").value !== String(floor)) byId("floor").value = floor;
  }
}
