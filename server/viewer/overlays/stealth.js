// The overlays for senses, searches and alarms, drawn from the `security` and `traces` queries.

import { PRIORITY } from "../map/labels.js";
import { RADIANS, boundsOf } from "../map/geometry.js";
import { always, anyActor, hasAny } from "./offers.js";
import { eyeHeight } from "../map/stance.js";
import { labelBox } from "./places.js";
import { outline } from "../map/world_map.js";
import { typeOf } from "../map/figures.js";

const SOUND_COLOURS = { unimportant: "#8fb8e8", interesting: "#7fd6a0", danger: "#ffe08a", melee: "#ffb066", gunfire: "#ff7d6e" };
const ALARM_COLOURS = { low: "#ffe08a", high: "#ff9a5c", high_wave_2: "#ff7d6e", high_wave_3: "#ff4d6e" };
const ALARM_WORDS = { low: "low alarm", high: "high alarm", high_wave_2: "high alarm, second wave", high_wave_3: "high alarm, third wave" };
const CONSOLE_COLOURS = { active: "#7fd6a0", off: "#93a0b4", used: "#ff7d6e" };
const ICONS = {
  suspicious: ["?", "#ffe08a"], searching: ["?!", "#ffb066"], surprised: ["!", "#fff3cf"],
  alert: ["!!", "#ff7d6e"], alarm: ["△", "#ff9a5c"], afraid: ["…", "#8fb8e8"],
};
const PERIPHERAL_SHARE = 0.6;
const SOUND_SECONDS = 1;
const TALK_SECONDS = 2.5;
const MARKERS_FROM = 6; // pixels to a metre
const MAX_MARKERS = 150;
const MAX_CONES = 60;
// With more sounds than this, each is fainter.
const FEW_SOUNDS = 8;

function drawCone({ painter, worldMap, mirror }, pose, eye, range, angle, style, degreesApart) {
  const screens = worldMap.screensNear(worldMap.screens(mirror), pose, eye, range);
  const rays = Math.ceil(angle / degreesApart);
  const edgePoints = Array.from({ length: rays + 1 }, (_, ray) => {
    const way = (pose.look + angle * (ray / rays - 0.5)) * RADIANS;
    const away = worldMap.sightDistance([pose.x, pose.y], pose.z + eye, way, range, screens);
    return [pose.x + Math.cos(way) * away, pose.y + Math.sin(way) * away];
  });
  painter.line([[pose.x, pose.y], ...edgePoints, [pose.x, pose.y]], style);
}

// Draws central and peripheral vision, scaled by the NPC's alertness, its side and the weather.
export function drawCones(scene, actor, pose, colour, degreesApart, edged = false) {
  if (actor.unconscious) return;
  const { weather, weathers, levels, sides } = scene.security;
  const type = typeOf(scene.types, actor);
  const [{ sight }, eye] = [type, eyeHeight(actor, type)];
  const level = levels[actor.alertness];
  if (type.unknown || !level || !weathers[weather]) return;
  const reach = weathers[weather].sight * level.senses.sight * (sides[actor.side]?.senses.sight ?? 1);
  const edge = edged ? { stroke: `${colour}55`, width: 1 } : {};
  if (level.peripheral) {
    const range = (sight.peripheral_range ?? sight.range * PERIPHERAL_SHARE) * reach;
    drawCone(scene, pose, eye, range, sight.peripheral_angle, { fill: `${colour}0e`, dash: [3, 4], ...edge }, degreesApart);
  }
  drawCone(scene, pose, eye, sight.range * reach, sight.angle, { fill: `${colour}1c`, ...edge }, degreesApart);
}

// The living figures that are `wanted`, if the zoom leaves room for markers.
export function figuresToMark({ painter, figures }, wanted) {
  const found = [];
  for (let i = 0; painter.camera.scale >= MARKERS_FROM && i < figures.length && found.length < MAX_MARKERS; i++) {
    if (figures[i].actor.alive && wanted(figures[i].actor)) found.push(figures[i]);
  }
  return found;
}

export const STEALTH_OVERLAYS = [
  {
    name: "Everyone's sight",
    on: false,
    offered: always,
    draw(scene) {
      const watchers = scene.figures.filter(({ actor, type }) => actor.alive && !type.player);
      for (const figure of watchers.slice(0, MAX_CONES)) drawCones(scene, figure.actor, figure, scene.sides.style(figure.actor.side).colour, 3);
    },
  },
  {
    name: "Alarms, consoles and lures",
    on: true,
    offered: ({ security }) => hasAny(security?.alarms) || hasAny(security?.consoles) || security?.lures.length > 0,
    byFloor: true,
    draw({ painter, worldMap, security, here }) {
      for (const [name, level] of Object.entries(security.alarms)) {
        // After a reload, the map and the alarms arrive one after the other.
        const [area, colour] = [worldMap.areas[name], ALARM_COLOURS[level]];
        if (!area || !colour || !here(area)) continue;
        const corners = outline(area);
        painter.line([...corners, corners[0]], { fill: `${colour}10`, stroke: colour, width: 2, dash: [10, 6] });
        labelBox(painter, `${name}: ${ALARM_WORDS[level]}`, boundsOf(corners), { key: `alarm ${name}`, colour, priority: PRIORITY.alarm });
      }
      for (const [name, state] of Object.entries(security.consoles)) {
        if (!worldMap.nodes[name] || !here(worldMap.nodes[name].at)) continue;
        const [[x, y], half] = [worldMap.nodes[name].at, Math.max(0.3, painter.pixels(4))];
        painter.paint({ fill: CONSOLE_COLOURS[state] }, (path) => path.rect(x - half, y - half, 2 * half, 2 * half));
      }
      for (const { id, at, what } of security.lures.filter((lure) => here(lure.at))) {
        painter.circle(at, Math.max(0.2, painter.pixels(3)), { fill: "#ff9ecb" });
        painter.label(what, at, { key: `lure ${id}`, colour: "#ff9ecb", priority: PRIORITY.name, place: "below" });
      }
    },
  },
  {
    name: "Trails",
    on: true,
    offered: ({ traces }) => traces.trails.length > 0,
    draw({ painter, traces, here }) {
      for (const [x, y, freshness, z] of traces.trails) {
        if (!here([x, y, z])) continue;
        painter.circle([x, y], Math.min(painter.pixels(2.5), 0.22), { fill: `rgb(217 155 255 / ${0.1 + 0.6 * freshness})` });
      }
    },
  },
  {
    name: "Sounds",
    on: true,
    offered: always,
    byFloor: true,
    draw({ painter, traces, mirror, rate, here }) {
      const sounds = traces.sounds.slice(0, MAX_MARKERS);
      const share = Math.min((FEW_SOUNDS / sounds.length) ** 0.6, 1);
      for (const sound of sounds) {
        const left = 1 - (mirror.tick - sound.tick) / rate / SOUND_SECONDS;
        if (left <= 0 || !here(sound.at)) continue;
        const opacity = share * Math.min(left, 1) * (sound.class === "unimportant" ? 0.15 : 0.45);
        painter.faded(opacity, () => painter.circle(sound.at, sound.radius, { stroke: SOUND_COLOURS[sound.class], width: 1 }));
      }
    },
  },
  {
    name: "Last known places",
    on: true,
    offered: ({ traces }) => traces.disturbances.length > 0,
    byFloor: true,
    draw({ painter, traces, mirror, now, here }) {
      for (const { actor, at } of traces.disturbances.slice(0, MAX_MARKERS)) {
        if (!mirror.actors.has(actor) || !here(at)) continue;
        const { x, y } = mirror.pose(mirror.actors.get(actor), now);
        painter.line([[x, y], at], { stroke: "#ffb06650", width: 1, dash: [2, 4] });
        painter.circle(at, Math.max(0.4, painter.pixels(5)), { stroke: "#ffb066", dash: [3, 3] });
      }
    },
  },
  {
    name: "Icons and detection meters",
    on: true,
    offered: anyActor(({ icon, detection }) => icon || detection),
    above: true,
    draw(scene) {
      const { painter } = scene;
      // The marks of all of a group's figures would hide the formation.
      const marked = ({ id, group, icon, detection }) => (icon || detection) && (!group || id === scene.selected);
      for (const { actor, x, y, radius } of figuresToMark(scene, marked)) {
        const [glyph, colour] = ICONS[actor.icon] ?? [actor.icon ?? "", "#ffe08a"];
        if (actor.detection > 0 && actor.detection < 1) {
          painter.paint({ stroke: "#ffe08a", width: 2 }, (path) => path.arc(x, y, radius + painter.pixels(4), -Math.PI / 2, (2 * actor.detection - 0.5) * Math.PI));
        }
        const priority = scene.figures.length > MAX_CONES ? PRIORITY.minor : PRIORITY.icon;
        painter.label(glyph, [x, y], { key: `icon ${actor.id}`, colour, priority, place: "right", gap: radius * painter.camera.scale + 5, bold: true });
      }
    },
  },
  {
    name: "Talk",
    on: true,
    offered: ({ lastTalk }) => lastTalk.size > 0,
    above: true,
    draw(scene) {
      const { painter, lastTalk, mirror, rate } = scene;
      const speaking = ({ id }) => mirror.tick - lastTalk.get(id)?.tick < TALK_SECONDS * rate;
      for (const { actor: { id, group }, x, y, radius } of figuresToMark(scene, speaking)) {
        const priority = id === scene.selected ? PRIORITY.player : group ? PRIORITY.minor : PRIORITY.talk;
        painter.label(`“${lastTalk.get(id).line}”`, [x, y], { key: `talk ${id}`, colour: "#fff3cf", priority, place: "below", gap: radius * painter.camera.scale + 10 });
      }
    },
  },
];
