// The actors in view, each with its pose and size for this frame. The records are used again in the
// next frame, since making thousands each time would keep the garbage collector busy.

import { copyPose } from "../interpolation.mjs";
import { poseInto } from "../mirror.mjs";

// The least radius of a figure, in pixels: from afar, and close up.
const [FAR_RADIUS, NEAR_RADIUS] = [2.2, 4.84];
// In a formation, a figure is kept to this many metres if it can still be seen, so that ranks show.
const [RANKED_METRES, RANKED_RADIUS] = [0.42, 1.3];
const MARGIN_PIXELS = 30;
// A crowd this large is not interpolated below this zoom, where a frame moves it a pixel or two.
const [CROWD, SMOOTH_FROM] = [1500, 1.5];

// Stands in for a type that the viewer has not fetched yet.
const UNKNOWN_TYPE = { unknown: true, player: false, health: 0, body: { radius: 0.3, eye: 1.6 }, melee: { techniques: {} }, morale: {} };

export const typeOf = (types, actor) => types?.[actor.type] ?? UNKNOWN_TYPE;

// In metres.
export function drawnRadius(actor, type, scale) {
  const pixels = actor.group ? Math.max(RANKED_METRES * scale, RANKED_RADIUS) : Math.max(0.55 * scale, FAR_RADIUS);
  return Math.max(type.body.radius, Math.min(pixels, NEAR_RADIUS) / scale);
}

export class Figures {
  // Those on the floor shown, and those on the others.
  shown = [];
  elsewhere = [];
  // Whether they are interpolated, and so move between one frame from the server and the next.
  smooth = true;
  #pool = [];

  update({ client: { mirror }, camera, types, worldMap, selected, player }, now) {
    const { shown, elsewhere } = this;
    const { scale } = camera;
    const [x0, y0, x1, y1] = camera.area(MARGIN_PIXELS / Math.min(camera.width, camera.height));
    const [drawn, flat] = [mirror.drawnTick(now), worldMap.map.floors.length === 1];
    const smooth = (this.smooth = scale >= SMOOTH_FROM || mirror.actors.size < CROWD);
    let [here, away] = [0, 0];
    for (const actor of mirror.actors.values()) {
      if (actor.x < x0 || actor.x > x1 || actor.y < y0 || actor.y > y1) continue;
      const figure = (this.#pool[here + away] ??= { actor, type: UNKNOWN_TYPE, x: 0.5, y: 0.5, z: 0.5, heading: 0.5, look: 0.5, radius: 0.5 });
      figure.actor = actor;
      figure.type = typeOf(types, actor);
      figure.radius = drawnRadius(actor, figure.type, scale);
      if (smooth || actor.id === selected || actor.id === player) poseInto(figure, mirror, actor, drawn);
      else copyPose(figure, actor);
      if (flat || worldMap.isOnFloor(actor.z)) shown[here++] = figure;
      else elsewhere[away++] = figure;
    }
    [shown.length, elsewhere.length] = [here, away];
  }
}
