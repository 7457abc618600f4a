// The overlays for combat: attack tokens, weapon spreads, morale, guards and ranges.

import { RADIANS } from "../map/draw.js";
import { actorsToMark } from "./stealth.js";

const ROLE_COLOURS = { turn: "#ff7d6e", waiting: "#ffe08a", standing_off: "#93a0b4" };
const RANGE_COLOURS = { short: "#ff7d6e", medium: "#ffb066", long: "#8fb8e8" };
const SHIELD = "#5fe0dc";

const toward = ({ x, y }, degrees, far) => [x + Math.cos(degrees * RADIANS) * far, y + Math.sin(degrees * RADIANS) * far];

export const COMBAT_OVERLAYS = [
  {
    name: "Rings and turns",
    on: true,
    draw(scene) {
      const { painter, mirror, types, security: { combat }, now } = scene;
      const rings = new Map();
      for (const [actor, pose] of actorsToMark(scene, ({ role, target }) => role && mirror.actors.has(target))) {
        const centre = mirror.pose(mirror.actors.get(actor.target), now);
        const stroke = ROLE_COLOURS[actor.role];
        painter.circle([pose.x, pose.y], types[actor.type].body.radius + painter.pixels(5), { stroke, width: 1 });
        if (actor.role === "turn") painter.line([[pose.x, pose.y], [centre.x, centre.y]], { stroke });
        else rings.set(actor.target, rings.get(actor.target) || actor.role === "standing_off");
      }
      for (const [id, overfull] of rings) {
        const target = mirror.actors.get(id);
        const [{ x, y }, radius] = [mirror.pose(target, now), combat.ring_radius + types[target.type].body.radius];
        painter.circle([x, y], radius, { stroke: `${ROLE_COLOURS.waiting}60`, width: 1, dash: [4, 4] });
        if (overfull) painter.circle([x, y], radius + combat.stand_off, { stroke: `${ROLE_COLOURS.standing_off}60`, width: 1, dash: [4, 4] });
      }
    },
  },
  {
    name: "Spreads and beams",
    on: true,
    draw(scene) {
      const { painter, mirror, security: { weapons }, now } = scene;
      for (const [actor, pose] of actorsToMark(scene, ({ action }) => action === "shoot" || action === "beam")) {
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
    above: true,
    draw(scene) {
      const { painter, types } = scene;
      for (const [actor, pose] of actorsToMark(scene, (one) => one.morale < 1 || one.guard || one.shielded || one.cloaked)) {
        const { body, morale } = types[actor.type];
        const [{ x, y, heading }, radius] = [pose, Math.max(body.radius, painter.pixels(5))];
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
  {
    name: "Its ranges",
    on: true,
    ofSelected: true,
    draw({ painter, here, selection: { pose, type, why } }) {
      if (!why.range || type.player || !here(pose)) return;
      for (const [name, colour] of Object.entries(RANGE_COLOURS)) {
        const [radius, holds] = [type.combat[`${name}_range`], why.range.startsWith(name)];
        painter.circle([pose.x, pose.y], radius, { stroke: colour + (holds ? "c0" : "40"), width: 1 });
        painter.text(holds ? why.behaviour : type.combat[name], [pose.x, pose.y - radius], colour, 12);
      }
      if (why.ring_place) painter.circle(why.ring_place, painter.pixels(3), { fill: ROLE_COLOURS.waiting });
    },
  },
];
