// The overlays for battle groups.

import { humanize } from "../dom.js";
import { RADIANS } from "../map/draw.js";

const LABELS_FROM = 1.6; // pixels to a metre

export const groupsOf = (mirror) => [...mirror.things.values()].filter(({ kind }) => kind === "group");

// The world position of a point that is given in metres ahead of a group's centre, and to its
// right.
export function localToWorld({ x, y, heading }, ahead, right) {
  const [across, down] = [Math.cos(heading * RADIANS), Math.sin(heading * RADIANS)];
  return [x + across * ahead - down * right, y + down * ahead + across * right];
}

function drawGroup({ painter, sides, group: selectedGroup }, group) {
  const { colour } = sides.style(group.side);
  const [front, wing] = [group.depth / 2 + 0.5, group.width / 2 + 0.5];
  const outline = [[front, 0.8], [front, wing], [-front, wing], [-front, -wing], [front, -wing], [front, -0.8], [front + 1.8, 0], [front, 0.8]];
  const stroke = group.group === selectedGroup ? "#f4f7fb" : `${colour}90`;
  if (!group.routing) painter.line(outline.map((corner) => localToWorld(group, ...corner)), { stroke, width: group.controlled ? 2.5 : 1 });
  if (painter.camera.scale < LABELS_FROM) return;
  const [half, y] = [painter.pixels(14), group.y + painter.pixels(5)];
  painter.line([[group.x - half, y], [group.x + half, y]], { stroke: "#12161c", width: 4 });
  painter.line([[group.x - half, y], [group.x + half * (2 * group.morale - 1), y]], { stroke: group.morale < 0.4 ? "#ff7d6e" : "#7fd6a0", width: 3 });
  painter.text(group.routing ? "routing" : humanize(group.tactic ?? (group.controlled ? "yours" : "")), [group.x, group.y], "#f4f7fb");
  if (!group.routing) painter.text(humanize(group.order), [group.x, group.y], colour, 19);
}

export const BATTLE_OVERLAYS = [
  {
    name: "Groups' goals",
    on: true,
    draw({ painter, mirror, sides, here }) {
      for (const group of groupsOf(mirror).filter(here).filter(({ order }) => order !== "hold" && order !== "flee")) {
        const [stroke, goal] = [`${sides.style(group.side).colour}70`, [group.goal_x, group.goal_y]];
        painter.line([[group.x, group.y], goal], { stroke, dash: group.order === "attack" ? [] : [4, 4] });
        painter.circle(goal, painter.pixels(3), { fill: stroke });
      }
    },
  },
  {
    name: "Groups",
    on: true,
    above: true,
    byFloor: true,
    draw: (scene) => groupsOf(scene.mirror).filter(scene.here).forEach((group) => drawGroup(scene, group)),
  },
];
