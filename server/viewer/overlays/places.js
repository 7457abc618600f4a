// The overlays for the map's named places: nodes, links, areas, routes and exits.

import { PRIORITY } from "../map/labels.js";
import { boundsOf } from "../map/geometry.js";
import { hasAny } from "./offers.js";
import { outline } from "../map/world_map.js";

const PLACE = "#6fc2b0";
const EXIT = "#ff8ad4";
const NAMES_FROM = 13; // pixels to a metre

// Draws each leg of a way that has an end on the floor that is being drawn.
export function drawWay({ painter, here }, points, style) {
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

// Labels a box at the middle of its top edge, or as near to that as is in view.
export function labelBox(painter, text, [x0, y0, x1, y1], options) {
  const [left, top, right, bottom] = painter.camera.area(-0.01);
  if (x1 < left || x0 > right || y1 < top || y0 > bottom) return;
  painter.label(text, [(Math.max(x0, left) + Math.min(x1, right)) / 2, Math.max(y0, top)], { gap: 2, ...options });
}

function drawNodes({ painter, worldMap, here }) {
  for (const { start, end } of Object.values(worldMap.links)) {
    if (here(start) || here(end)) painter.line([start, end], { stroke: "#e8b04bb0", width: 2.5, dash: [2, 3] });
  }
  const [x0, y0, x1, y1] = painter.camera.area(0.02);
  const radius = Math.min(painter.pixels(3.5), Math.max(0.6, painter.pixels(1.5)));
  painter.paint({ stroke: PLACE, width: painter.camera.scale < 4 ? 1 : 1.5 }, (path) => {
    for (const name in worldMap.nodes) {
      const { at } = worldMap.nodes[name];
      if (at[0] < x0 || at[0] > x1 || at[1] < y0 || at[1] > y1 || !here(at)) continue;
      path.moveTo(at[0] + radius, at[1]);
      path.arc(at[0], at[1], radius, 0, 2 * Math.PI);
      if (painter.camera.scale >= NAMES_FROM) painter.label(name, at, { key: `node ${name}`, colour: PLACE, priority: PRIORITY.place, place: "below" });
    }
  });
}

function drawAreas(scene) {
  const { painter, worldMap, here } = scene;
  for (const [name, area] of Object.entries(worldMap.areas)) {
    if (!here(area)) continue;
    const corners = outline(area);
    painter.line([...corners, corners[0]], { fill: `${PLACE}14`, stroke: PLACE, width: 1, dash: [5, 4] });
    labelBox(painter, name, boundsOf(corners), { key: `area ${name}`, colour: PLACE, priority: PRIORITY.place });
  }
  for (const route of Object.values(worldMap.routes)) drawWay(scene, route, { stroke: "#d99bff", dash: [5, 4] });
}

function drawExits({ painter, worldMap, here }) {
  for (const [name, area] of worldMap.exitAreas) {
    if (!here(area)) continue;
    const corners = outline(area);
    const worlds = new Set(Object.values(area.exits).map(({ world }) => world));
    painter.line([...corners, corners[0]], { fill: `${EXIT}30`, stroke: EXIT, width: 1.5 });
    labelBox(painter, `to ${[...worlds].join(", ")}`, boundsOf(corners), { key: `exit ${name}`, colour: EXIT, priority: PRIORITY.alarm });
  }
}

export const PLACE_OVERLAYS = [
  { name: "Nodes and links", on: true, byFloor: true, offered: ({ worldMap }) => hasAny(worldMap?.links) || hasAny(worldMap?.nodes), draw: drawNodes },
  { name: "Areas and routes", on: false, byFloor: true, offered: ({ worldMap }) => hasAny(worldMap?.areas) || hasAny(worldMap?.routes), draw: drawAreas },
  { name: "Exits", on: true, byFloor: true, offered: ({ worldMap }) => worldMap?.exitAreas.length > 0, draw: drawExits },
];
