// The overlays that can be drawn on the map. To add one, add an entry: it gets its own checkbox.
// `draw` gets the scene that main.js builds. With `ofSelected`, it is called only while an actor is
// selected, and the scene's `selection` has that actor's record, pose, type, `why` and
// `position`. With
// `above`, it is drawn on top of the actors. With `byFloor`, it is also called to draw the other
// floors faintly, and should draw only the points, actors and things that the scene's `here` accepts.

import { BATTLE_OVERLAYS } from "./battles.js";
import { COMBAT_OVERLAYS } from "./combat.js";
import { LIGHT_OVERLAY } from "./light.js";
import { outline } from "../map/world_map.js";
import { PACK_OVERLAYS } from "./packs.js";
import { POPULATION_OVERLAYS } from "./population.js";
import { POSITION_OVERLAY } from "./positions.js";
import { SIEGE_OVERLAYS } from "./siege.js";
import { STEALTH_OVERLAYS, drawCones } from "./stealth.js";

const PLACE = "#6fc2b0";
const NAMES_FROM = 13; // pixels to a metre
const AWARENESS_COLOURS = { definite: "#ff7d6e", strong: "#ffb066", weak: "#ffe08a", forgotten: "#93a0b4" };
const MAX_CONES = 60;

// Draws each leg of a way that has an end on the floor that is being drawn.
function drawWay({ painter, here }, points, style) {
  painter.paint(style, (path) => {
    let joined = false;
    points.slice(1).forEach((to, leg) => {
      const drawn = here(points[leg]) || here(to);
      if (drawn && !joined) path.moveTo(points[leg][0], points[leg][1]);
      if (drawn) path.lineTo(to[0], to[1]);
      joined = drawn;
    });
  });
}

export const OVERLAYS = [
  // First, so that it darkens the ground and not the other overlays.
  LIGHT_OVERLAY,
  {
    name: "Nodes and links",
    on: true,
    byFloor: true,
    draw({ painter, worldMap, here }) {
      for (const { start, end } of Object.values(worldMap.links)) {
        if (here(start) || here(end)) painter.line([start, end], { stroke: "#e8b04b", width: 4, dash: [2, 3] });
      }
      for (const [name, { at }] of Object.entries(worldMap.nodes)) {
        if (!here(at)) continue;
        painter.circle(at, painter.pixels(3.5), { stroke: PLACE });
        if (painter.camera.scale >= NAMES_FROM) painter.text(name, at, PLACE, 15);
      }
    },
  },
  {
    name: "Areas and routes",
    on: false,
    byFloor: true,
    draw(scene) {
      const { painter, worldMap, here } = scene;
      for (const [name, area] of Object.entries(worldMap.areas)) {
        if (!here(area)) continue;
        const corners = outline(area);
        painter.line([...corners, corners[0]], { fill: `${PLACE}14`, stroke: PLACE, width: 1, dash: [5, 4] });
        painter.text(name, corners[0], PLACE, -4);
      }
      for (const route of Object.values(worldMap.routes)) drawWay(scene, route, { stroke: "#d99bff", dash: [5, 4] });
    },
  },
  {
    name: "Everyone's sight",
    on: false,
    draw(scene) {
      const { mirror, types, sides, now, here } = scene;
      const watchers = [...mirror.actors.values()].filter((actor) => actor.alive && !types[actor.type].player && here(actor));
      for (const actor of watchers.slice(0, MAX_CONES)) {
        drawCones(scene, actor, mirror.pose(actor, now), sides.style(actor.side).colour, 3);
      }
    },
  },
  {
    name: "Everyone's target",
    on: false,
    byFloor: true,
    draw({ painter, mirror, now, here }) {
      painter.paint({ stroke: "#ff7d6e70", width: 1 }, (path) => {
        for (const actor of mirror.actors.values()) {
          if (!mirror.actors.has(actor.target) || !here(actor)) continue;
          const [from, to] = [actor, mirror.actors.get(actor.target)].map((end) => mirror.pose(end, now));
          path.moveTo(from.x, from.y);
          path.lineTo(to.x, to.y);
        }
      });
    },
  },
  {
    name: "Its sight",
    on: true,
    ofSelected: true,
    byFloor: true,
    draw(scene) {
      const { actor, pose, type } = scene.selection;
      if (actor.alive && !type.player && scene.here(actor)) drawCones(scene, actor, pose, "#e8b04b", 0.75, true);
    },
  },
  {
    name: "Its path",
    on: true,
    ofSelected: true,
    byFloor: true,
    draw(scene) {
      const { painter, here, selection: { pose, why } } = scene;
      drawWay(scene, [[pose.x, pose.y, pose.z], ...why.path], { stroke: "#7fd6a0", width: 2, dash: [6, 4] });
      for (const point of why.path.filter(here)) painter.circle(point, painter.pixels(2.5), { fill: "#7fd6a0" });
    },
  },
  {
    name: "Where it believes others are",
    on: true,
    ofSelected: true,
    byFloor: true,
    draw({ painter, here, selection: { why } }) {
      for (const { at, awareness, visible } of why.facts.filter(({ at, relation }) => relation === "hostile" && here(at))) {
        const stroke = AWARENESS_COLOURS[awareness];
        painter.circle(at, Math.max(0.7, painter.pixels(9)), { stroke, dash: visible ? [] : [3, 3] });
        if (!visible) painter.text("?", at, stroke, 4);
      }
    },
  },
  POSITION_OVERLAY,
  ...STEALTH_OVERLAYS,
  ...COMBAT_OVERLAYS,
  ...POPULATION_OVERLAYS,
  ...SIEGE_OVERLAYS,
  ...BATTLE_OVERLAYS,
  ...PACK_OVERLAYS,
];
