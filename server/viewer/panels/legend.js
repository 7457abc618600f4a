// The legend: how many of each side are alive in view, and what an exit looks like.

import { byId, counted, make, render } from "../dom.js";
import { boundsOf } from "../map/geometry.js";
import { outline } from "../map/world_map.js";
import { OVERLAYS } from "../overlays/overlays.js";

// About the width of one side in the legend, which may take two lines.
const SIDE_PIXELS = 125;
const EXITS = OVERLAYS.find(({ name }) => name === "Exits");

export const sideIcon = (sides, side) => Object.assign(sides.icon(side), { className: "side" });

export function showLegend({ client: { mirror }, camera, sides, worldMap }) {
  const [x0, y0, x1, y1] = camera.area();
  const counts = new Map();
  for (const { side, alive, x, y } of mirror.actors.values()) {
    if (x >= x0 && x <= x1 && y >= y0 && y <= y1) counts.set(side, (counts.get(side) ?? 0) + alive);
  }
  const inView = ([left, top, right, bottom]) => right >= x0 && left <= x1 && bottom >= y0 && top <= y1;
  const exits = EXITS.on ? worldMap.exitAreas.filter(([, area]) => worldMap.shows(area) && inView(boundsOf(outline(area)))).length : 0;
  const room = Math.max(2 * Math.floor(camera.canvas.clientWidth / SIDE_PIXELS) - (exits ? 2 : 1), 2);
  const largest = [...counts].sort((a, b) => b[1] - a[1]);
  const shown = largest.slice(0, counts.size > room ? room - 1 : room).sort(([a], [b]) => a.localeCompare(b));
  const rest = counts.size - shown.length;
  render(byId("legend"), [shown, rest, exits], () => [
    make("span", { className: "faint" }, counts.size ? "In view:" : "Nobody is in view"),
    ...shown.map(([side, count]) => make("span", {}, sideIcon(sides, side), `${side} ${count}`)),
    rest ? make("span", { className: "faint" }, `${rest} more sides`) : "",
    exits ? make("span", {}, make("span", { className: "side exit" }), counted(exits, "exit")) : "",
  ]);
}
