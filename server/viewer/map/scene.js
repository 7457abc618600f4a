// Draws one frame of the map: the ground, the overlays and the actors.

import { drawActors } from "./actors.js";
import { OVERLAYS } from "../overlays/overlays.js";

// The camera keeps a steered player at least this share of the view from each edge.
const PLAYER_MARGIN = 0.3;

// The opacity of what is on another floor.
const FAINT = 0.25;

export class Scene {
  constructor(viewer) {
    this.viewer = viewer;
  }

  #moveCamera(selection, now) {
    const { camera, client: { mirror }, tools, player } = this.viewer;
    if (selection && this.viewer.following) {
      [camera.x, camera.y] = [selection.pose.x, selection.pose.y];
    } else if (tools.steering && mirror.actors.has(player)) {
      const { x, y } = mirror.pose(mirror.actors.get(player), now);
      const [x0, y0, x1, y1] = camera.area(PLAYER_MARGIN - 0.5);
      camera.x += Math.min(x - x0, 0) + Math.max(x - x1, 0);
      camera.y += Math.min(y - y0, 0) + Math.max(y - y1, 0);
    }
  }

  draw() {
    const { viewer } = this;
    const { client: { mirror, welcome }, painter, worldMap, types, sides, selected, player, security, traces, spawning, lastTalk } = viewer;
    if (!worldMap || !types || !security) return;
    const now = performance.now();
    const actor = viewer.selection && (mirror.actors.get(selected) ?? viewer.selection.actor);
    const selection = actor && { ...viewer.selection, actor, pose: mirror.pose(actor, now), type: types[actor.type] };
    this.#moveCamera(selection, now);
    const played = mirror.actors.get(player);
    viewer.floors.follow(viewer.tools.playing ? played : (actor ?? played));
    const { group, packs, sieges } = viewer;
    const scene = { painter, worldMap, mirror, types, sides, selected, player, selection, security, traces, spawning, lastTalk, now, group, packs, sieges, rate: welcome.rate, ambient: viewer.daylight.ambient };
    viewer.camera.begin(painter.context);
    worldMap.draw(painter);
    const overlays = OVERLAYS.filter(({ on, ofSelected }) => on && (selection || !ofSelected));
    if (worldMap.map.floors.length > 1) {
      painter.faint = true;
      painter.faded(FAINT, () => this.#drawPass({ ...scene, here: (what) => !worldMap.shows(what) }, overlays.filter(({ byFloor }) => byFloor)));
      painter.faint = false;
    }
    this.#drawPass({ ...scene, here: (what) => worldMap.shows(what) }, overlays);
    viewer.drawMs = performance.now() - now;
  }

  #drawPass(scene, overlays) {
    for (const overlay of overlays) if (!overlay.above) overlay.draw(scene);
    drawActors(scene);
    for (const overlay of overlays) if (overlay.above) overlay.draw(scene);
  }
}
