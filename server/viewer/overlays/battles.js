// The overlays for battle groups.

import { PRIORITY } from "../map/labels.js";
import { anyThing } from "./offers.js";
import { boundsOf, localToWorld } from "../map/geometry.js";

const CHOSEN = "#f4f7fb";
// Tactics and orders are written from this zoom, in pixels to a metre, and for at most this many groups.
const DETAILS_FROM = 2.5;
const MAX_DETAILED = 24;
// Below this zoom a number is as large as its group, and would hide the others.
const CROWDED_BELOW = 1.5;
const ORDER_WORDS = { hold: "holding", move: "moving", attack: "attacking", batter: "battering", fall_back: "falling back", flee: "fleeing" };

const hasGroups = anyThing(({ kind }) => kind === "group");

function describe({ routing, tactic, controlled, order }) {
  if (routing) return "routing";
  return [controlled ? "yours" : tactic !== order && tactic, ORDER_WORDS[order] ?? order].filter(Boolean).join(": ");
}

function drawGroup({ painter, sides, group: selectedGroup, selection }, group, { detailed, crowded }) {
  const [{ colour }, { scale }] = [sides.style(group.side), painter.camera];
  const chosen = group.group === (selectedGroup ?? selection?.actor.group);
  const [front, wing] = [group.depth / 2 + 0.5, group.width / 2 + 0.5];
  const outline = [[front, 0.8], [front, wing], [-front, wing], [-front, -wing], [front, -wing], [front, -0.8], [front + 1.8, 0], [front, 0.8]].map((corner) => localToWorld(group, ...corner));
  if (!group.routing) painter.line(outline, { stroke: chosen ? CHOSEN : `${colour}90`, width: group.controlled ? 2.5 : 1 });
  const [x0, y0, x1, y1] = boundsOf(outline.slice(1, 5));
  painter.label([group.group, group.name].filter(Boolean).join(" "), [group.x, group.y], {
    key: `group ${group.group}`,
    group: group.group,
    colour: chosen ? CHOSEN : colour,
    priority: chosen ? PRIORITY.selection : PRIORITY.group,
    place: "around",
    gap: group.routing ? 6 : [((x1 - x0) * scale) / 2 + 1, ((y1 - y0) * scale) / 2 + 1],
    short: String(group.group),
    detail: (chosen || detailed || (group.routing && !crowded)) && describe(group),
    detailPriority: chosen ? PRIORITY.player : PRIORITY.minor,
    bold: true,
    plate: true,
    tether: true,
    shy: crowded && !chosen,
    meter: crowded ? undefined : group.morale,
  });
}

export const BATTLE_OVERLAYS = [
  {
    name: "Groups",
    on: true,
    offered: hasGroups,
    above: true,
    byFloor: true,
    draw(scene) {
      const { camera } = scene.painter;
      const [x0, y0, x1, y1] = camera.area();
      const groups = scene.things("group").filter(scene.here);
      const inView = groups.filter(({ x, y }) => x > x0 && x < x1 && y > y0 && y < y1).length;
      const room = { detailed: camera.scale >= DETAILS_FROM && inView <= MAX_DETAILED, crowded: camera.scale < CROWDED_BELOW && inView > MAX_DETAILED / 2 };
      for (const group of groups) drawGroup(scene, group, room);
    },
  },
  {
    name: "Groups' goals",
    on: true,
    offered: hasGroups,
    draw({ painter, things, sides, here }) {
      for (const group of things("group").filter(here).filter(({ order }) => order !== "hold" && order !== "flee")) {
        const [stroke, goal] = [`${sides.style(group.side).colour}60`, [group.goal_x, group.goal_y]];
        painter.line([[group.x, group.y], goal], { stroke, width: 1, dash: group.order === "attack" ? [] : [4, 4] });
        painter.circle(goal, painter.pixels(2), { fill: stroke });
      }
    },
  },
];
