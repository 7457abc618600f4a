// The overlays for spawning. The scene's `spawning` has the answers to the queries
// `population`, `spawners` and `bands`.

import { PRIORITY } from "../map/labels.js";
import { RADIANS } from "../map/geometry.js";
import { hasAny } from "./offers.js";

const READY = "#7fd6a0";
const HELD = "#93a0b4";
const REFUSAL_COLOURS = { full: "#5ab0ff", waiting: READY, budget: "#ffe08a", blocked: "#ff7d6e", setback: "#ff7d6e", no_template: "#ff7d6e" };
const REASONS_FROM = 9; // pixels to a metre
const MAX_DRAWN = 150;

function drawPlace(painter, [x, y], name, label, { refusal, reason }, round) {
  const [colour, half] = [refusal ? (REFUSAL_COLOURS[refusal] ?? HELD) : READY, painter.pixels(Math.min(Math.max(painter.camera.scale, 2), 4))];
  if (round) painter.circle([x, y], 2 * half, { stroke: colour, dash: [3, 2] });
  else painter.line([[x - half, y + half], [x, y - half], [x + half, y + half], [x - half, y + half]], { stroke: colour, width: 1 });
  if (painter.camera.scale < REASONS_FROM) return;
  // The count of a full spawner says all that its reason would.
  const detail = refusal !== "full" && reason;
  painter.label(label, [x, y], { key: `${round ? "set" : "spawner"} ${name}`, colour, priority: PRIORITY.minor, place: "below", gap: round ? 10 : 7, detail, detailPriority: PRIORITY.place });
}

function drawView(painter, [x, y], heading, { range, angle }) {
  painter.paint({ fill: "#f4f7fb09", stroke: "#f4f7fb28", width: 1 }, (path) => {
    path.moveTo(x, y);
    path.arc(x, y, range, (heading - angle / 2) * RADIANS, (heading + angle / 2) * RADIANS);
    path.lineTo(x, y);
  });
}

const spawnsByView = ({ population, spawners }) => Boolean(population && (spawners.length || population.ambient));

export const POPULATION_OVERLAYS = [
  {
    name: "Spawners, sets and pits",
    on: true,
    offered: ({ spawning: { spawners, population } }) => spawners.length > 0 || hasAny(population?.sets) || hasAny(population?.pits),
    byFloor: true,
    draw({ painter, here, spawning: { spawners, population } }) {
      for (const spawner of spawners) if (here(spawner.at)) drawPlace(painter, spawner.at, spawner.name, `${spawner.name} (${spawner.filled} of ${spawner.max})`, spawner, false);
      for (const [name, set] of Object.entries(population?.sets ?? {})) if (set.at && here(set.at)) drawPlace(painter, set.at, name, name, set, true);
      for (const { at, radius } of Object.values(population?.pits ?? {})) if (here(at)) painter.circle(at, radius, { stroke: "#e8b04b60", dash: [6, 4] });
    },
  },
  {
    name: "Bands and their places",
    on: true,
    offered: ({ spawning }) => spawning.bands.length > 0,
    draw({ painter, mirror, now, here, spawning }) {
      for (const { leader, members } of spawning.bands.filter((band) => mirror.actors.has(band.leader) && here(mirror.actors.get(band.leader))).slice(0, MAX_DRAWN)) {
        const { x, y, heading } = mirror.pose(mirror.actors.get(leader), now);
        const [across, down] = [Math.cos(heading * RADIANS), Math.sin(heading * RADIANS)];
        for (const { actor, place: [behind, right] } of members) {
          if (!mirror.actors.has(actor) || mirror.actors.get(actor).target) continue;
          const [own, place] = [mirror.pose(mirror.actors.get(actor), now), [x - across * behind - down * right, y - down * behind + across * right]];
          painter.circle(place, 0.4, { stroke: "#d99bff70", width: 1 });
          painter.line([[own.x, own.y], place], { stroke: "#d99bff40", width: 1 });
        }
      }
    },
  },
  {
    name: "Players' views and cameras",
    on: true,
    offered: ({ spawning }) => spawnsByView(spawning),
    draw({ painter, mirror, types, now, here, spawning, spawning: { population } }) {
      if (!spawnsByView(spawning)) return;
      const players = new Set(Object.keys(types ?? {}).filter((name) => types[name].player));
      const views = population.cameras.map((camera) => [camera.at, camera.heading, camera]);
      for (const actor of mirror.actors.values()) {
        if (!players.has(actor.type) || !here(actor) || views.length > MAX_DRAWN) continue;
        const { x, y, look } = mirror.pose(actor, now);
        views.push([[x, y], look, population.view]);
      }
      for (const view of views) drawView(painter, ...view);
    },
  },
];
