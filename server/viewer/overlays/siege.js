// The overlays for sieges: walls, engines and each side's tactics, drawn from the `sieges` query.

import { PRIORITY } from "../map/labels.js";
import { boundsOf, cornersOf } from "../map/geometry.js";
import { labelBox } from "./places.js";

const ENTRY_COLOURS = { open: "#7fd6a0", started: "#ffd166" };
const ENGINE_COLOURS = { ram: "#a06a3a", tower: "#c9954a", ladder: "#f0d9a0" };
const INFLUENCES = {
  threat: "Threat", capture: "Value to capture", defend: "Value to defend",
  exposure: "Exposure to missiles", friendly: "Attacker's strength", enemy: "Defender's strength",
};
const HINT = "#6fc2b0";
const BOX_MARGIN = 3; // metres
const ENTRY_RADIUS = 4; // metres
// The zoom, in pixels to a metre, from which tactics and lanes are labelled.
const LABELS_FROM = 2;

function drawPieces({ painter, things }) {
  for (const piece of things("wall", "gate")) {
    const worn = Math.round(200 * (1 - piece.health / piece.full_health)).toString(16).padStart(2, "0");
    if (piece.state === "standing") painter.line(cornersOf(piece), { fill: `#ff5040${worn}`, stroke: "#00000050", width: 1 });
    else painter.line(cornersOf(piece), { stroke: "#93a0b480", width: 1, dash: [2, 3] });
  }
}

function drawEngines({ painter, things }) {
  painter.labels.avoid(things("gate", "ram", "tower", "ladder"));
  for (const engine of things("ram", "tower", "ladder")) {
    painter.line(cornersOf(engine), { fill: `${ENGINE_COLOURS[engine.kind]}d0`, stroke: ENGINE_COLOURS[engine.kind], width: 2 });
  }
}

function drawBox(painter, groups, label, colour) {
  if (!groups.length) return;
  const [x0, y0, x1, y1] = boundsOf(groups.flatMap(cornersOf)).map((edge, index) => edge + (index < 2 ? -BOX_MARGIN : BOX_MARGIN));
  painter.paint({ stroke: `${colour}70`, width: 1, dash: [6, 3] }, (path) => path.rect(x0, y0, x1 - x0, y1 - y0));
  if (painter.camera.scale >= LABELS_FROM) labelBox(painter, label, [x0, y0, x1, y1], { key: `tactic ${groups[0].group}`, colour, priority: PRIORITY.tactic, shy: true });
}

function drawTactics({ painter, things, sieges }) {
  const byNumber = new Map(things("group").map((group) => [group.group, group]));
  const present = (numbers) => numbers.map((number) => byNumber.get(number)).filter(Boolean);
  for (const { assaults, entries, sides } of sieges) {
    const defenders = [...byNumber.values()].filter(({ side, tactic }) => side === sides.defender && tactic);
    for (const tactic of new Set(defenders.map((group) => group.tactic))) {
      drawBox(painter, defenders.filter((group) => group.tactic === tactic), `defence: ${tactic}`, "#d99bff");
    }
    for (const { tactic, state, groups, leader } of assaults) {
      drawBox(painter, present(groups), `${tactic}: ${state}`, "#ffd166");
      for (const { x, y } of present([leader])) {
        painter.line([[x, y], [x, y - painter.pixels(22)]], { stroke: "#ffd166", width: 2 });
        painter.circle([x, y - painter.pixels(22)], painter.pixels(3.5), { fill: "#ffd166" });
      }
    }
    for (const { entry, groups } of entries.filter(({ state }) => state === "open")) drawBox(painter, present(groups), `storm: ${entry}`, "#7fd6a0");
  }
  for (const tactic of ["reserves", "flyers", "settlement"]) drawBox(painter, [...byNumber.values()].filter((group) => group.tactic === tactic), tactic, "#93a0b4");
}

function drawInfluence({ painter, sieges }, name) {
  for (const { nodes, edges, influence } of sieges) {
    const most = Math.max(...(influence[name] ?? []), 1e-6);
    for (const edge of edges) painter.line(edge.map((node) => nodes[node]), { stroke: `${HINT}50`, width: 1 });
    influence[name]?.forEach((value, node) => painter.circle(nodes[node], 0.5 + 5 * Math.sqrt(value / most), { fill: "#d99bff70" }));
  }
}

const OVERLAYS = [
  { name: "Wall pieces", on: true, draw: drawPieces },
  { name: "Siege engines", on: true, above: true, draw: drawEngines },
  {
    name: "Lanes and the victory point",
    on: true,
    draw({ painter, sieges }) {
      for (const { perimeter, lanes, victory, hold_radius: radius, held } of sieges) {
        painter.line([...perimeter, perimeter[0]], { stroke: `${HINT}50`, width: 1, dash: [3, 5] });
        painter.circle(victory, radius, { stroke: "#e8b04b", dash: [6, 4] });
        painter.circle(victory, radius * Math.min(held, 1), { fill: "#e8b04b40" });
        for (const { at, focus, scores } of lanes) {
          painter.line([at, focus], { stroke: `${HINT}60`, width: 1 });
          const text = Object.entries(scores).map(([way, score]) => `${way} ${score.toFixed(1)}`).join(", ");
          if (painter.camera.scale >= LABELS_FROM) painter.label(text, at, { key: `lane ${at}`, colour: `${HINT}b0`, priority: PRIORITY.score, gap: 3 });
        }
      }
    },
  },
  {
    name: "Entry points",
    on: true,
    above: true,
    draw({ painter, sieges }) {
      for (const { id, at, entry, state, progress, groups, capacity } of sieges.flatMap(({ entries }) => entries)) {
        const colour = ENTRY_COLOURS[state] ?? "#93a0b4";
        const text = `${entry} ${state === "started" ? `${Math.round(100 * progress)}%` : state}`;
        painter.circle(at, ENTRY_RADIUS, { stroke: colour, width: 2 });
        const gap = ENTRY_RADIUS * painter.camera.scale + 2;
        const detail = painter.camera.scale >= LABELS_FROM && `way ${id}, ${groups.length} of ${capacity} groups`;
        painter.label(text, at, { key: `entry ${at}`, colour, priority: PRIORITY.alarm, place: "right", gap, detail, shy: !detail });
      }
    },
  },
  { name: "Siege tactics", on: true, above: true, draw: drawTactics },
  ...Object.entries(INFLUENCES).map(([key, name]) => ({ name: `Influence: ${name.toLowerCase()}`, on: false, draw: (scene) => drawInfluence(scene, key) })),
];

export const SIEGE_OVERLAYS = OVERLAYS.map((overlay) => ({ ...overlay, offered: ({ sieges }) => sieges.length > 0 }));
