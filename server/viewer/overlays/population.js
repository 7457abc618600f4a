// The overlays for spawning. The scene's `spawning` has the answers to the queries
// `population`, `spawners` and `bands`.

import { RADIANS } from "../map/draw.js";

const READY = "#7fd6a0";
const HELD = "#93a0b4";
const REFUSAL_COLOURS = { full: "#5ab0ff", waiting: READY, budget: "#ffe08a", blocked: "#ff7d6e", setback: "#ff7d6e", no_template: "#ff7d6e" };
const REASONS_FROM = 9; // pixels to a metre
const MAX_DRAWN = 150;

function drawPlace(painter, [x, y], label, { refusal, reason }, round) {
  const [colour, half] = [refusal ? (REFUSAL_COLOURS[refusal] ?? HELD) : READY, painter.pixels(4)];
  if (round) painter.circle([x, y], 2 * half, { stroke: colour, dash: [3, 2] });
  else painter.line([[x - half, y + half], [x, y - half], [x + half, y + half], [x - half, y + half]], { stroke: colour });
  if (painter.camera.scale >= REASONS_FROM) painter.text(`${label}${reason ? `: ${reason}` : ""}`, [x, y], colour, round ? 32 : 20);
}

function drawView(painter, [x, y], heading, { range, angle }) {
  painter.paint({ fill: "#f4f7fb09", stroke: "#f4f7fb28", width: 1 }, (path) => {
    path.moveTo(x, y);
    path.arc(x, y, range, (heading - angle / 2) * RADIANS, (heading + angle / 2) * RADIANS);
    path.lineTo(x, y);
  });
}

export const POPULATION_OVERLAYS = [
  {
    name: "Spawners, sets and pits",
    on: true,
    byFloor: true,
    draw({ painter, here, spawning: { spawners, population } }) {
      for (const spawner of spawners) if (here(spawner.at)) drawPlace(painter, spawner.at, `${spawner.name} ${spawner.filled}/${spawner.max}`, spawner, false);
      for (const [name, set] of Object.entries(population?.sets ?? {})) if (here(set.at)) drawPlace(painter, set.at, name, set, true);
      for (const { at, radius } of Object.values(population?.pits ?? {})) if (here(at)) painter.circle(at, radius, { stroke: "#e8b04b60", dash: [6, 4] });
    },
  },
  {
    name: "Bands and their places",
    on: true,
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
    draw({ painter, mirror, types, now, here, spawning: { population, spawners } }) {
      if (!population || !(spawners.length || population.ambient)) return;
      for (const camera of population.cameras) drawView(painter, camera.at, camera.heading, camera);
      for (const actor of [...mirror.actors.values()].filter((one) => types[one.type].player && here(one)).slice(0, MAX_DRAWN)) {
        const { x, y, look } = mirror.pose(actor, now);
        drawView(painter, [x, y], look, population.view);
      }
    },
  },
];
