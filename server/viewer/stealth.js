// The overlays for senses, searches and alarms. `security` and `traces` are the queries of those names.

import { outline } from "./ground.js";
import { RADIANS } from "./pen.js";

const SOUND_COLOURS = { unimportant: "#8fb8e8", interesting: "#7fd6a0", danger: "#ffe08a", melee: "#ffb066", gunfire: "#ff7d6e" };
const ALARM_COLOURS = { low: "#ffe08a", high: "#ff9a5c", high_wave_2: "#ff7d6e", high_wave_3: "#ff4d6e" };
const CONSOLE_COLOURS = { active: "#7fd6a0", off: "#93a0b4", used: "#ff7d6e" };
const ICONS = {
  suspicious: ["?", "#ffe08a"], searching: ["?!", "#ffb066"], surprised: ["!", "#fff3cf"],
  alert: ["!!", "#ff7d6e"], alarm: ["△", "#ff9a5c"], afraid: ["…", "#8fb8e8"],
};
const PERIPHERAL_SHARE = 0.6;
const SOUND_SECONDS = 1;
const TALK_SECONDS = 2.5;
const MARKERS_FROM = 6; // pixels to a metre
const MOST_MARKERS = 150;

function drawCone({ pen, ground, mirror }, pose, eye, range, angle, style, degreesApart) {
  const near = (door) => Math.hypot(door.x - pose.x, door.y - pose.y) < range + door.width + door.height;
  const shut = [...mirror.things.values()].filter((thing) => thing.kind === "door" && thing.state !== "open" && near(thing));
  const rays = Math.ceil(angle / degreesApart);
  const rim = Array.from({ length: rays + 1 }, (_, ray) => {
    const way = (pose.look + angle * (ray / rays - 0.5)) * RADIANS;
    const away = ground.sees([pose.x, pose.y], pose.z + eye, way, range, shut);
    return [pose.x + Math.cos(way) * away, pose.y + Math.sin(way) * away];
  });
  pen.line([[pose.x, pose.y], ...rim, [pose.x, pose.y]], style);
}

// Central and peripheral vision, as its level, its side and the weather have them.
export function drawCones(scene, actor, pose, colour, degreesApart, edged = false) {
  const { weather, weathers, levels, sides } = scene.security;
  const { sight, body } = scene.types[actor.type];
  const level = levels[actor.alertness];
  const reach = weathers[weather].sight * level.senses.sight * (sides[actor.side]?.senses.sight ?? 1);
  const edge = edged ? { stroke: `${colour}55`, width: 1 } : {};
  if (level.peripheral) {
    const range = (sight.peripheral_range ?? sight.range * PERIPHERAL_SHARE) * reach;
    drawCone(scene, pose, body.eye, range, sight.peripheral_angle, { fill: `${colour}0e`, dash: [3, 4], ...edge }, degreesApart);
  }
  drawCone(scene, pose, body.eye, sight.range * reach, sight.angle, { fill: `${colour}1c`, ...edge }, degreesApart);
}

export function* marked({ pen, mirror, now }, wanted) {
  if (pen.camera.scale < MARKERS_FROM) return;
  let left = MOST_MARKERS;
  for (const actor of mirror.actors.values()) {
    if (actor.alive && wanted(actor) && left-- > 0) yield [actor, mirror.pose(actor, now)];
  }
}

export const STEALTH_OVERLAYS = [
  {
    name: "Alarms, consoles and lures",
    on: true,
    draw({ pen, ground, security }) {
      for (const [name, level] of Object.entries(security.alarms)) {
        const [corners, colour] = [outline(ground.areas[name]), ALARM_COLOURS[level]];
        if (!colour) continue;
        pen.line([...corners, corners[0]], { fill: `${colour}10`, stroke: colour, width: 2, dash: [10, 6] });
        pen.text(`${name}: ${level}`, [(corners[0][0] + corners[1][0]) / 2, corners[0][1]], colour, -6);
      }
      for (const [name, state] of Object.entries(security.consoles)) {
        const [[x, y], half] = [ground.nodes[name].at, Math.max(0.3, pen.pixels(4))];
        pen.paint({ fill: CONSOLE_COLOURS[state] }, (path) => path.rect(x - half, y - half, 2 * half, 2 * half));
      }
      for (const { at, what } of security.lures) {
        pen.circle(at, Math.max(0.2, pen.pixels(3)), { fill: "#ff9ecb" });
        pen.text(what, at, "#ff9ecb", 15);
      }
    },
  },
  {
    name: "Trails",
    on: true,
    draw({ pen, traces }) {
      for (const [x, y, freshness] of traces.trails) {
        pen.circle([x, y], pen.pixels(2.5), { fill: `rgb(217 155 255 / ${0.1 + 0.6 * freshness})` });
      }
    },
  },
  {
    name: "Sounds",
    on: true,
    draw({ pen, traces, mirror, rate }) {
      for (const sound of traces.sounds.slice(0, MOST_MARKERS)) {
        const left = 1 - (mirror.tick - sound.tick) / rate / SOUND_SECONDS;
        if (left <= 0) continue;
        pen.context.globalAlpha = Math.min(left, 1) * (sound.class === "unimportant" ? 0.15 : 0.45);
        pen.circle(sound.at, sound.radius, { stroke: SOUND_COLOURS[sound.class], width: 1 });
      }
      pen.context.globalAlpha = 1;
    },
  },
  {
    name: "Last known places",
    on: true,
    draw({ pen, traces, mirror, now }) {
      for (const { actor, at } of traces.disturbances.slice(0, MOST_MARKERS)) {
        if (!mirror.actors.has(actor)) continue;
        const { x, y } = mirror.pose(mirror.actors.get(actor), now);
        pen.line([[x, y], at], { stroke: "#ffb06650", width: 1, dash: [2, 4] });
        pen.circle(at, Math.max(0.4, pen.pixels(5)), { stroke: "#ffb066", dash: [3, 3] });
      }
    },
  },
  {
    name: "Icons and detection meters",
    on: true,
    above: true,
    draw(scene) {
      const { pen } = scene;
      for (const [actor, { x, y }] of marked(scene, ({ icon, detection }) => icon || detection)) {
        const [glyph, colour] = ICONS[actor.icon] ?? [actor.icon ?? "", "#ffe08a"];
        if (actor.detection > 0 && actor.detection < 1) {
          const radius = scene.types[actor.type].body.radius + pen.pixels(8);
          pen.paint({ stroke: "#ffe08a", width: 3 }, (path) => path.arc(x, y, radius, -Math.PI / 2, (2 * actor.detection - 0.5) * Math.PI));
        }
        pen.text(glyph, [x + pen.pixels(16), y], colour, 4);
      }
    },
  },
  {
    name: "Talk",
    on: true,
    above: true,
    draw(scene) {
      const { pen, said, mirror, rate } = scene;
      const speaking = ({ id }) => mirror.tick - said.get(id)?.tick < TALK_SECONDS * rate;
      for (const [{ id }, { x, y }] of marked(scene, speaking)) pen.text(`“${said.get(id).line}”`, [x, y], "#fff3cf", 26);
    },
  },
];
