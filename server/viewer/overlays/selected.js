// The overlays for the selected NPC: what it sees, where it is going, what it believes, and why.

import { PRIORITY } from "../map/labels.js";
import { always } from "./offers.js";
import { drawCones } from "./stealth.js";
import { drawWay } from "./places.js";

const AWARENESS_COLOURS = { definite: "#ff7d6e", strong: "#ffb066", weak: "#ffe08a", forgotten: "#93a0b4" };
const CAUSE = "#ff9ecb";
// In pixels: the room that an arrow leaves at each end, and the length of its head.
const ARROW_GAP = 11;
const ARROW_HEAD = 9;

function drawCause({ painter, mirror, now, here, selection: { actor, pose, why: { cause } } }) {
  const source = mirror.actors.get(cause?.actor);
  if (!source || source.id === actor.id || !(here(source) || here(actor))) return;
  const from = mirror.pose(source, now);
  const length = Math.hypot(pose.x - from.x, pose.y - from.y);
  if (!length) return;
  const [across, down] = [(pose.x - from.x) / length, (pose.y - from.y) / length];
  const along = (far, aside = 0) => [from.x + across * far - down * aside, from.y + down * far + across * aside];
  const [gap, head] = [ARROW_GAP, ARROW_HEAD].map((pixels) => Math.min(painter.pixels(pixels), length / 3));
  const neck = length - gap - head;
  painter.line([along(gap), along(neck)], { stroke: CAUSE, width: 2 });
  painter.line([along(length - gap), along(neck, head / 2), along(neck, -head / 2)], { fill: CAUSE });
  painter.label(cause.text, along(length / 2), { key: "cause", colour: CAUSE, priority: PRIORITY.player, gap: 10 });
}

export const SELECTED_OVERLAYS = [
  { name: "Who caused its step", on: true, ofSelected: true, above: true, offered: always, draw: drawCause },
  {
    name: "Its sight",
    on: true,
    ofSelected: true,
    offered: always,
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
    offered: always,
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
    offered: always,
    byFloor: true,
    draw({ painter, here, selection: { why } }) {
      for (const { at, awareness, visible } of why.facts.filter(({ at, relation }) => relation === "hostile" && at && here(at))) {
        const stroke = AWARENESS_COLOURS[awareness];
        painter.circle(at, Math.max(0.7, painter.pixels(9)), { stroke, dash: visible ? [] : [3, 3] });
        if (!visible) painter.label("?", at, { key: `belief ${at}`, colour: stroke, priority: PRIORITY.selectionDetail, place: "centre" });
      }
    },
  },
];
