// The overlays for combat: attack tokens, weapon spreads, morale, guards and ranges.

import { PRIORITY } from "../map/labels.js";
import { RADIANS } from "../map/geometry.js";
import { always, anyActor } from "./offers.js";
import { figuresToMark } from "./stealth.js";
import { typeOf } from "../map/figures.js";

const ROLE_COLOURS = { turn: "#ff7d6e", waiting: "#ffe08a", standing_off: "#93a0b4" };
const RANGE_COLOURS = { short: "#ff7d6e", medium: "#ffb066", long: "#8fb8e8" };
const RANGE_LABELS_FROM = 30; // pixels of radius
const SHIELD = "#5fe0dc";
// Below this zoom, the marks of the figures in a formation would run together.
const RANKED_MARKS_FROM = 24; // pixels to a metre

const isShooting = ({ action }) => action === "shoot" || action === "beam";
const hasMarks = (actor) => actor.morale < 1 || actor.guard || actor.shielded || actor.cloaked;
const standsOut = ({ painter, selected }, actor) => !actor.group || actor.id === selected || painter.camera.scale >= RANKED_MARKS_FROM;

const toward = ({ x, y }, degrees, far) => [x + Math.cos(degrees * RADIANS) * far, y + Math.sin(degrees * RADIANS) * far];

export const COMBAT_OVERLAYS = [
  {
    name: "Everyone's target",
    on: false,
    offered: always,
    byFloor: true,
    draw({ painter, mirror, now, figures }) {
      painter.paint({ stroke: "#ff7d6e70", width: 1 }, (path) => {
        for (const { actor, x, y } of figures) {
          if (!mirror.actors.has(actor.target)) continue;
          const to = mirror.pose(mirror.actors.get(actor.target), now);
          path.moveTo(x, y);
          path.lineTo(to.x, to.y);
        }
      });
    },
  },
  {
    name: "Rings and turns",
    on: true,
    offered: anyActor(({ role }) => role),
    draw(scene) {
      const { painter, mirror, types, security: { combat }, now } = scene;
      const rings = new Map();
      for (const pose of figuresToMark(scene, (actor) => actor.role && mirror.actors.has(actor.target) && standsOut(scene, actor))) {
        const { actor } = pose;
        const centre = mirror.pose(mirror.actors.get(actor.target), now);
        const stroke = ROLE_COLOURS[actor.role];
        painter.circle([pose.x, pose.y], pose.radius + painter.pixels(4), { stroke, width: 1 });
        if (actor.role === "turn") painter.line([[pose.x, pose.y], [centre.x, centre.y]], { stroke });
        else rings.set(actor.target, rings.get(actor.target) || actor.role === "standing_off");
      }
      for (const [id, overfull] of rings) {
        const target = mirror.actors.get(id);
        const [{ x, y }, radius] = [mirror.pose(target, now), combat.ring_radius + typeOf(types, target).body.radius];
        painter.circle([x, y], radius, { stroke: `${ROLE_COLOURS.waiting}60`, width: 1, dash: [4, 4] });
        if (overfull) painter.circle([x, y], radius + combat.stand_off, { stroke: `${ROLE_COLOURS.standing_off}60`, width: 1, dash: [4, 4] });
      }
    },
  },
  {
    name: "Spreads and beams",
    on: true,
    offered: anyActor(isShooting),
    draw(scene) {
      const { painter, mirror, security: { weapons }, now } = scene;
      for (const pose of figuresToMark(scene, (actor) => isShooting(actor) && standsOut(scene, actor))) {
        const { actor } = pose;
        const [weapon, target] = [weapons[actor.weapon], mirror.actors.get(actor.target)];
        const end = target && mirror.pose(target, now);
        if (actor.action === "beam" && end) painter.line([[pose.x, pose.y], [end.x, end.y]], { stroke: SHIELD, width: 3 });
        if (actor.action === "beam" || !weapon?.spread) continue;
        const far = end ? Math.hypot(end.x - pose.x, end.y - pose.y) + 1 : weapon.reach;
        painter.line([[pose.x, pose.y], toward(pose, pose.heading, far)], { stroke: "#ffb06614", width: weapon.spread * painter.camera.scale });
      }
    },
  },
  {
    name: "Morale, guards and shields",
    on: true,
    offered: anyActor(hasMarks),
    above: true,
    draw(scene) {
      const { painter } = scene;
      for (const { actor, type: { morale }, x, y, heading, radius } of figuresToMark(scene, (one) => hasMarks(one) && standsOut(scene, one))) {
        if (actor.morale < morale.resting) {
          const fill = actor.morale < morale.retreat_below ? "#ff9a5c" : "#8fb8e8";
          painter.paint({ fill }, (path) => path.rect(x - radius * 1.5, y + radius * 1.7 + painter.pixels(4), radius * 3 * actor.morale, painter.pixels(2)));
        }
        if (actor.shielded) painter.circle([x, y], radius * 1.8, { stroke: SHIELD, fill: `${SHIELD}22`, width: 2 });
        if (actor.cloaked) painter.circle([x, y], radius * 1.5, { stroke: "#d99bff", fill: "#12161cb0", dash: [2, 3] });
        if (actor.guard) {
          const style = { stroke: "#f4f7fb", width: 3, dash: actor.guard === "low" ? [3, 2] : [] };
          painter.paint(style, (path) => path.arc(x, y, radius * 1.6, (heading - 60) * RADIANS, (heading + 60) * RADIANS));
        }
      }
    },
  },
];

export const RANGES_OVERLAY = {
  name: "Its ranges",
  on: true,
  offered: always,
  ofSelected: true,
  draw({ painter, here, selection: { pose, type, why } }) {
    if (!why.range || type.player || type.unknown || !here(pose)) return;
    for (const [name, colour] of Object.entries(RANGE_COLOURS)) {
      const [radius, holds] = [type.combat[`${name}_range`], why.range.startsWith(name)];
      painter.circle([pose.x, pose.y], radius, { stroke: colour + (holds ? "c0" : "40"), width: 1 });
      if (holds && why.behaviour && radius > painter.pixels(RANGE_LABELS_FROM)) {
        painter.label(`${name} range: ${why.behaviour}`, [pose.x, pose.y - radius], { key: `range ${name}`, colour, priority: PRIORITY.selectionDetail, gap: 1 });
      }
    }
    if (why.ring_place) painter.circle(why.ring_place, painter.pixels(3), { fill: ROLE_COLOURS.waiting });
  },
};
