// Draws actors, doors, lamps, obstacles, attacks and projectiles. Each kind is batched into one canvas path.

import { localToWorld } from "../overlays/battles.js";
import { RADIANS, traceShape } from "./draw.js";
import { drawCrouching, drawLying, isLying, postureOf } from "./stance.js";

const DOOR_COLOURS = { open: "#c9954a40", closed: "#c9954a", locked: "#b5533c" };
const MIN_RADIUS = 2.2; // pixels
// The zoom, in pixels to a metre, from which details and labels are drawn.
const DETAIL_FROM = 5;
const LABELS_FROM = 13;
const MAX_LABELS = 80;
const MANY_ACTORS = 500;
const PLAIN_ACTIONS = ["idle", "move"];

function drawObstacle(painter, { length, width }, { x, y, heading }) {
  const corners = [[1, 1], [1, -1], [-1, -1], [-1, 1], [1, 1]].map(([ahead, right]) => localToWorld({ x, y, heading }, (ahead * length) / 2, (right * width) / 2));
  painter.line(corners, { fill: "#7a6248", stroke: "#c2a37c", width: 1 });
}

// A lit lamp is a yellow sun. One that is out is grey and hollow.
function drawLamps(painter, lamps) {
  const radius = Math.max(0.2, painter.pixels(painter.camera.scale >= DETAIL_FROM ? 3.5 : 1.5));
  for (const [lit, style] of [[true, { fill: "#ffe08a", stroke: "#ffe08a" }], [false, { fill: "#12161c", stroke: "#93a0b4" }]]) {
    painter.paint(style, (path) => {
      for (const { x, y } of lamps.filter(({ on }) => on === lit)) {
        path.moveTo(x + radius, y);
        path.arc(x, y, radius, 0, 2 * Math.PI);
        for (let angle = 0; painter.camera.scale >= DETAIL_FROM && angle < 360; angle += 45) {
          const [across, down] = [Math.cos(angle * RADIANS) * radius, Math.sin(angle * RADIANS) * radius];
          path.moveTo(x + across * 1.7, y + down * 1.7);
          path.lineTo(x + across * 2.4, y + down * 2.4);
        }
      }
    });
  }
}

function drawThings({ painter, mirror, now, here }) {
  const [projectiles, drops, lamps] = [[], [], []];
  for (const thing of mirror.things.values()) {
    if (!here(thing)) continue;
    if (thing.kind === "obstacle") drawObstacle(painter, thing, mirror.pose(thing, now));
    if (thing.kind === "projectile") projectiles.push(mirror.pose(thing, now));
    if (thing.kind === "drop" && painter.camera.scale >= DETAIL_FROM) drops.push(thing);
    if (thing.kind === "light") lamps.push(thing);
    if (thing.kind !== "door") continue;
    const { x, y, width, height, state } = thing;
    painter.paint({ fill: DOOR_COLOURS[state], stroke: "#c9954a", width: 1 }, (path) => {
      path.rect(x - width / 2, y - height / 2, width, height);
    });
    if (state === "locked") painter.circle([x, y], Math.min(width, height) / 6, { fill: "#12161c" });
  }
  if (lamps.length) drawLamps(painter, lamps);
  painter.paint({ stroke: "#c9954a", width: 2 }, (path) => {
    for (const { x, y, item } of drops) {
      if (item) path.rect(x - 0.12, y - 0.12, 0.24, 0.24);
      else path.moveTo(x - 0.25, y + 0.12), path.lineTo(x + 0.25, y - 0.12);
    }
  });
  const length = Math.max(0.8, painter.pixels(4));
  painter.paint({ stroke: "#fff3cf" }, (path) => {
    for (const { x, y, heading } of projectiles) {
      path.moveTo(x, y);
      path.lineTo(x - Math.cos(heading * RADIANS) * length, y - Math.sin(heading * RADIANS) * length);
    }
  });
}

// A type's attack moves, by the `action` that is streamed for each.
function attackMovesOf(type) {
  const moves = () => Object.values(type.melee.techniques).flatMap((technique) => technique.moves);
  type.attackMoves ??= new Map(moves().filter(({ kind }) => kind === "attack").map((move) => [move.action ?? "strike", move]));
  return type.attackMoves;
}

function drawDetail({ painter, mirror, security, rate }, sprites) {
  painter.paint({ stroke: "#f4f7fb", width: 2 }, (path) => {
    for (const { actor, pose, radius } of sprites) {
      if (actor.unconscious) continue;
      const [across, down] = [Math.cos(pose.heading * RADIANS), Math.sin(pose.heading * RADIANS)];
      path.moveTo(pose.x + across * radius * 0.4, pose.y + down * radius * 0.4);
      path.lineTo(pose.x + across * radius * 1.9, pose.y + down * radius * 1.9);
    }
  });
  painter.paint({ stroke: "#fff3cfd0", width: 2.5 }, (path) => {
    for (const { actor, pose, type } of sprites) {
      const [weapon, move] = [security.weapons[actor.weapon], attackMovesOf(type).get(actor.action)];
      if (!weapon || !move) continue;
      const swung = Math.min((mirror.tick - actor.action_tick + 1) / rate / (move.wind_up ?? weapon.wind_up), 1);
      const from = (pose.heading - weapon.arc / 2) * RADIANS;
      const reach = weapon.reach * 0.8;
      path.moveTo(pose.x + Math.cos(from) * reach, pose.y + Math.sin(from) * reach);
      path.arc(pose.x, pose.y, reach, from, from + weapon.arc * RADIANS * swung);
    }
  });
  const hurt = sprites.filter(({ actor, type }) => actor.health < type.health);
  for (const [fill, whole] of [["#5a2622", true], ["#7fd6a0", false]]) {
    painter.paint({ fill }, (path) => {
      for (const { actor, pose, type, radius } of hurt) {
        const width = radius * 3;
        const share = whole ? 1 : actor.health / type.health;
        path.rect(pose.x - width / 2, pose.y + radius * 1.7, width * share, painter.pixels(3));
      }
    });
  }
}

// The selected actor's label is drawn first. A label that would overlap another is skipped.
function drawLabels({ painter, selected }, sprites) {
  const taken = [];
  for (const { actor, pose, radius } of sprites.toSorted((a, b) => (b.actor.id === selected) - (a.actor.id === selected))) {
    const action = PLAIN_ACTIONS.includes(actor.action) ? "" : actor.action;
    const label = [...new Set([actor.name, actor.hidden && "hidden", postureOf(actor), action])].filter(Boolean).join(" · ");
    const [x, y, half] = [pose.x, pose.y - radius * 1.6, painter.pixels(label.length * 3.2)];
    const covers = ([atX, atY, reach]) => Math.abs(atX - x) < reach + half && Math.abs(atY - y) < painter.pixels(12);
    if (!label || taken.some(covers)) continue;
    painter.text(label, [x, y], "#dfe5ee", -3);
    if (taken.push([x, y, half]) === MAX_LABELS) return;
  }
}

export function drawActors(scene) {
  const { painter, mirror, sides, types, now, selected, player, here } = scene;
  const [x0, y0, x1, y1] = painter.camera.area(0.02);
  const minRadius = painter.pixels(painter.camera.scale >= DETAIL_FROM ? 2.2 * MIN_RADIUS : MIN_RADIUS);
  const living = new Map();
  const corpses = [];
  const mounts = [];
  const sprites = [];
  const [lying, crouching] = [[], []];
  for (const actor of mirror.actors.values()) {
    if (actor.x < x0 || actor.x > x1 || actor.y < y0 || actor.y > y1 || !here(actor)) continue;
    const type = types[actor.type];
    const sprite = { actor, type, pose: mirror.pose(actor, now), radius: Math.max(type.body.radius, minRadius) };
    if (actor.id === selected || actor.id === player) {
      const stroke = actor.id === selected ? "#e8b04b" : "#f4f7fb";
      painter.circle([sprite.pose.x, sprite.pose.y], sprite.radius * 1.4 + painter.pixels(4), { stroke, width: 2 });
    }
    if (actor.attachment === "ridden") mounts.push(sprite);
    if (!living.has(actor.side)) living.set(actor.side, []);
    if (!actor.alive) corpses.push(sprite);
    if (!actor.alive || actor.attachment === "ridden") continue;
    sprites.push(sprite);
    if (isLying(actor)) lying.push(sprite);
    else living.get(actor.side).push(sprite);
    if (actor.stance === "crouch" && !actor.unconscious) crouching.push(sprite);
  }

  painter.paint({ stroke: "#93a0b4a0" }, (path) => {
    for (const { pose: { x, y }, radius } of corpses) {
      for (const slope of [radius, -radius]) path.moveTo(x - radius, y - slope), path.lineTo(x + radius, y + slope);
    }
  });
  drawThings(scene);
  painter.paint({ fill: "#8a6a48" }, (path) => {
    for (const { pose: { x, y, heading }, radius } of mounts) {
      path.moveTo(x, y);
      path.ellipse(x, y, radius * 2.2, radius, heading * RADIANS, 0, 2 * Math.PI);
    }
  });
  drawLying(scene, lying);
  for (const [side, members] of living) {
    const style = sides.style(side);
    painter.paint({ fill: style.colour }, (path) => {
      // A circle a few pixels wide looks much like a square, which is far quicker to draw.
      const asSquare = !style.corners.length && members.length > MANY_ACTORS && painter.camera.scale < DETAIL_FROM;
      for (const { pose: { x, y }, radius } of members) {
        if (asSquare) path.rect(x - radius * 0.8, y - radius * 0.8, radius * 1.6, radius * 1.6);
        else traceShape(path, style, x, y, radius);
      }
    });
  }
  if (painter.camera.scale >= DETAIL_FROM) drawCrouching(scene, crouching), drawDetail(scene, sprites);
  if (painter.camera.scale >= LABELS_FROM) drawLabels(scene, sprites);
}
