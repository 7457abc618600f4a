// The overlay for dungeon packs, drawn from the `packs` query.

import { PRIORITY } from "../map/labels.js";
import { RADIANS } from "../map/geometry.js";

const COLOURS = { wander: "#b9c4d6", approach: "#ffd166", attack: "#ff7d6e", flee: "#d99bff", frozen: "#5fe0dc" };
// The top left corner of each quarter, from the centre of a square, in widths of the square.
const CORNERS = { north_west: [-0.5, -0.5], north_east: [0, -0.5], south_east: [0, 0], south_west: [-0.5, 0] };
const WORDS = { wander: "wandering", approach: "approaching", attack: "attacking", flee: "fleeing" };
const INSET = 0.03;
const LABELS_FROM = 7; // pixels to a metre
const MAX_DRAWN = 300;

function drawQuarters(painter, { at: [x, y], width }, quarters, colour) {
  const [lefts, tops] = [0, 1].map((axis) => quarters.map((name) => CORNERS[name][axis]));
  const [left, top] = [Math.min(...lefts) + INSET, Math.min(...tops) + INSET];
  const [right, bottom] = [Math.max(...lefts) + 0.5 - INSET, Math.max(...tops) + 0.5 - INSET];
  painter.paint({ fill: `${colour}38` }, (path) => path.rect(x + left * width, y + top * width, (right - left) * width, (bottom - top) * width));
}

function drawPack(painter, pack) {
  const { at, width, heading, party, frozen, behaviour } = pack;
  const [[x, y], half, colour] = [at, width / 2, COLOURS[frozen ? "frozen" : behaviour]];
  painter.paint({ stroke: colour, width: 1 }, (path) => path.rect(x - half, y - half, width, width));
  for (const { quarters } of pack.creatures) drawQuarters(painter, pack, quarters, colour);
  const [across, down] = [Math.cos(heading * RADIANS) * half, Math.sin(heading * RADIANS) * half];
  painter.line([[x + across - down, y + down + across], [x + across + down, y + down - across]], { stroke: colour, width: 3 });
  if (party) painter.paint({ stroke: `${colour}90`, width: 1, dash: [4, 4] }, (path) => path.rect(party[0] - half, party[1] - half, width, width));
}

export const PACK_OVERLAYS = [
  {
    name: "Packs in their quarters",
    on: true,
    offered: ({ packs }) => packs.length > 0,
    byFloor: true,
    draw({ painter, packs, here }) {
      const drawn = packs.filter(({ at }) => here(at)).slice(0, MAX_DRAWN);
      for (const pack of drawn) drawPack(painter, pack);
      for (const { name, at: [x, y], width, frozen, behaviour } of painter.camera.scale >= LABELS_FROM ? drawn : []) {
        const state = frozen ? "frozen" : behaviour;
        const gap = (width / 2) * painter.camera.scale + 2;
        painter.label(`${name}: ${WORDS[state] ?? state}`, [x, y], { key: `pack ${name}`, colour: COLOURS[state], priority: PRIORITY.alarm, place: "below", gap, short: name });
      }
    },
  },
];
