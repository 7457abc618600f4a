// The overlays for sieges: walls, engines and each side's tactics, drawn from the `sieges` query.

import { localToWorld, groupsOf } from "./battles.js";
import { humanize } from "../dom.js";

const ENTRY_COLOURS = { open: "#7fd6a0", started: "#ffd166" };
const ENGINE_COLOURS = { ram: "#a06a3a", tower: "#c9954a", ladder: "#f0d9a0" };
const INFLUENCES = {
  threat: "Threat", capture: "Value to capture", defend: "Value to defend",
  exposure: "Exposure to missiles", friendly: "Attacker's strength", enemy: "Defender's strength",
};
const HINT = "#6fc2b0";
const BOX_MARGIN = 3; // metres

const piecesOf = (mirror) => [...mirror.things.values()].filter((thing) => "full_health" in thing);

const cornersOf = (thing) => [[1, 1], [1, -1], [-1, -1], [-1, 1], [1, 1]].map(([ahead, right]) => localToWorld(thing, (ahead * thing.depth) / 2, (right * thing.width) / 2));

function drawPieces({ painter, mirror }) {
  for (const piece of piecesOf(mirror).filter(({ kind }) => !(kind in ENGINE_COLOURS))) {
    const worn = Math.round(200 * (1 - piece.health / piece.full_health)).toString(16).padStart(2, "0");
    if (piece.state === "standing") painter.line(cornersOf(piece), { fill: `#ff5040${worn}`, stroke: "#00000050", width: 1 });
    else painter.line(cornersOf(piece), { stroke: "#93a0b480", width: 1, dash: [2, 3] });
  }
}

function drawEngines({ painter, mirror }) {
  for (const engine of piecesOf(mirror).filter(({ kind }) => kind in ENGINE_COLOURS)) {
    painter.line(cornersOf(engine), { fill: `${ENGINE_COLOURS[engine.kind]}d0`, stroke: ENGINE_COLOURS[engine.kind], width: 2 });
  }
}

function drawBox(painter, groups, label, stroke) {
  const corners = groups.flatMap(cornersOf);
  if (!corners.length) return;
  const [x0, y0] = [0, 1].map((axis) => Math.min(...corners.map((corner) => corner[axis])) - BOX_MARGIN);
  const [x1, y1] = [0, 1].map((axis) => Math.max(...corners.map((corner) => corner[axis])) + BOX_MARGIN);
  painter.paint({ stroke, width: 1, dash: [6, 3] }, (path) => path.rect(x0, y0, x1 - x0, y1 - y0));
  painter.text(label, [(x0 + x1) / 2, y0], stroke, -4);
}

function drawTactics({ painter, mirror, sieges }) {
  const byNumber = new Map(groupsOf(mirror).map((group) => [group.group, group]));
  const present = (numbers) => numbers.map((number) => byNumber.get(number)).filter(Boolean);
  for (const { assaults, entries, sides } of sieges) {
    const defenders = [...byNumber.values()].filter(({ side, tactic }) => side === sides.defender && tactic);
    for (const tactic of new Set(defenders.map((group) => group.tactic))) {
      drawBox(painter, defenders.filter((group) => group.tactic === tactic), `defence: ${humanize(tactic)}`, "#d99bff");
    }
    for (const { tactic, state, groups, leader } of assaults) {
      drawBox(painter, present(groups), `${humanize(tactic)}: ${state}`, "#ffd166");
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

export const SIEGE_OVERLAYS = [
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
          painter.text(Object.entries(scores).map(([way, score]) => `${way} ${score.toFixed(1)}`).join(" "), at, `${HINT}b0`, -4);
        }
      }
    },
  },
  {
    name: "Entry points",
    on: true,
    above: true,
    draw({ painter, sieges }) {
      for (const { at, entry, state, progress, groups, capacity } of sieges.flatMap(({ entries }) => entries)) {
        painter.circle(at, 4, { stroke: ENTRY_COLOURS[state], width: 2 });
        painter.text(`${entry} ${state === "open" ? "" : `${Math.round(100 * progress)}% `}${groups.length}/${capacity}`, [at[0], at[1] - 4], ENTRY_COLOURS[state], -4);
      }
    },
  },
  { name: "Siege tactics", on: true, above: true, draw: drawTactics },
  ...Object.entries(INFLUENCES).map(([key, name]) => ({ name: `Influence: ${name.toLowerCase()}`, on: false, draw: (scene) => drawInfluence(scene, key) })),
];
