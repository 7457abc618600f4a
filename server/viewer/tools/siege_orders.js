// Works out what a group should do about a click on a wall, a gate or a siege engine.

import { boxContains, polygonContains } from "../map/geometry.js";
import { relation } from "./picking.js";

// A group this many metres under the top of a wall is not on it.
const BELOW_WALL = 2;
// A tower or ladders within this many metres of a wall piece stand against it.
const DOCK_MARGIN = 2.5;

// What a group's type can do, by the rules that the server applies.
function abilities({ types }, group) {
  const { weapon, sidearm, drill, body } = types?.[group.type] ?? {};
  const shoots = (weapon ?? sidearm)?.kind === "ranged";
  return {
    shoots,
    breaksWalls: shoots && (weapon?.breaks > 0 || group.order_type === "artillery"),
    climbs: drill?.usage ? drill.usage.includes("climber") : Boolean(body?.climbs),
    flies: drill?.altitude > 0,
  };
}

function wallOrder(viewer, { own, enemy, piece, pieces, siege }) {
  const { shoots, breaksWalls, climbs, flies } = abilities(viewer, own);
  const isDocked = ({ kind, state, x, y }) => (kind === "ladder" || state === "docked") && state !== "destroyed" && boxContains(piece, x, y, DOCK_MARGIN);
  const docked = pieces.some(isDocked);
  if (own.order_type === "tower" && !docked) return { do: "group_dock", thing: piece.id };
  if (enemy && shoots) return null;
  if (breaksWalls) return { do: "group_batter", thing: piece.id };
  const outside = own.z < piece.height - BELOW_WALL && !(siege && polygonContains(siege.perimeter, own.x, own.y));
  if (flies || !outside) return null;
  if (!climbs || own.order_type === "ram") return enemy ? null : `Group ${own.group} cannot climb or break a wall.`;
  // Infantry can get at defenders on a wall only by some way up, so it first makes one.
  const hasWay = docked || (enemy && (!piece.dockable || siege?.entries.some(({ state }) => state === "open")));
  return hasWay ? null : { do: "group_dock", thing: piece.id };
}

// Returns a command, or a sentence that says why there is none. Null means that the piece makes no
// difference: the group attacks `enemy`, the hostile group under the click, or else moves there.
export function siegeOrder(viewer, own, enemy, piece, pieces) {
  const away = ({ victory: [x, y] }) => Math.hypot(x - piece.x, y - piece.y);
  const [siege] = viewer.sieges.toSorted((a, b) => away(a) - away(b));
  const defends = siege && relation(viewer, siege.sides.defender, own.side) === "allied";
  if (piece.kind === "ladder") return defends ? { do: "group_throw_down", thing: piece.id } : null;
  if (defends || piece.state !== "standing") return null;
  if (piece.kind === "wall") return wallOrder(viewer, { own, enemy, piece, pieces, siege });
  if (piece.kind === "gate") return enemy && own.order_type !== "ram" ? null : { do: "group_batter", thing: piece.id };
  return enemy || piece.group ? null : { do: "group_pick_up", thing: piece.id };
}
