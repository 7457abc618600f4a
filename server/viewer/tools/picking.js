// Picking: which actor, group or siege piece a click or a key means.

import { drawnRadius, typeOf } from "../map/figures.js";
import { eyeHeight } from "../map/stance.js";
import { boxContains } from "../map/geometry.js";

// Pixels outside a figure: within which a click is meant for it, and within which it is on it.
const NEAR_PIXELS = 14;
const ON_PIXELS = 2;
// Lines of sight are asked for a few at a time, nearest first, and only so many for one key.
const LINES_AT_ONCE = 12;
const MAX_LINES = 240;

// "allied", "neutral" or "hostile". A relation that either side lists holds for both.
export function relation({ security }, one, other) {
  const lists = (kind) => security?.sides[one]?.[kind]?.includes(other) || security?.sides[other]?.[kind]?.includes(one);
  return one === other || lists("allied") ? "allied" : lists("neutral") ? "neutral" : "hostile";
}

// A neutral NPC that has turned on the player is an enemy too.
export const isEnemyOf = (viewer, player, actor) =>
  actor.alive && actor.id !== player.id && (actor.target === player.id || relation(viewer, player.side, actor.side) === "hostile");

// The `wanted` actors whose edge is within so many metres of a point, nearest first.
export function actorsNear({ client: { mirror }, types }, [x, y], metres, wanted = () => true) {
  const [found, now] = [[], performance.now()];
  for (const actor of mirror.actors.values()) {
    const pose = mirror.pose(actor, now);
    // Prefer a living actor to a corpse in the same place.
    const away = Math.hypot(pose.x - x, pose.y - y) - (actor.alive ? typeOf(types, actor).body.radius : 0);
    if (away < metres && wanted(actor)) found.push([away, actor]);
  }
  return found.sort((a, b) => a[0] - b[0]).map(([, actor]) => actor);
}

export const actorsNearClick = (viewer, at, wanted) => actorsNear(viewer, at, NEAR_PIXELS / viewer.camera.scale, wanted);

// Whether a click is on an actor's figure, as it is drawn.
export function isOnFigure({ client, camera: { scale }, types }, [x, y], actor) {
  const pose = client.mirror.pose(actor);
  return Math.hypot(pose.x - x, pose.y - y) <= drawnRadius(actor, typeOf(types, actor), scale) + ON_PIXELS / scale;
}

// The first of some actors that the player has a line of sight to, or null.
export async function firstSeen({ client, types }, player, actors) {
  const eyes = (actor) => [actor.x, actor.y, actor.z + eyeHeight(actor, typeOf(types, actor))];
  const candidates = actors.filter(({ hidden }) => !hidden).slice(0, MAX_LINES);
  while (candidates.length) {
    const batch = candidates.splice(0, LINES_AT_ONCE);
    const lines = await Promise.all(batch.map((actor) => client.query("line", { from: eyes(player), to: eyes(actor) })));
    const seen = batch.find((_, index) => lines[index].clear);
    if (seen) return seen;
  }
  return null;
}

// The number of the group whose label is drawn at a point, or undefined.
export const groupLabelAt = ({ painter, camera }, at) => painter.labels.at(camera.toScreen(at))?.group;

// The group with the centre nearest to a point, among those whose outline holds it.
export function groupAround(groups, [x, y], margin) {
  const away = (group) => Math.hypot(group.x - x, group.y - y);
  return groups.filter((group) => !group.routing && boxContains(group, x, y, margin)).sort((a, b) => away(a) - away(b))[0];
}
