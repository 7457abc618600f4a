// Draws actors, doors, blows and arrows. Each kind is one path, however many there are.

import { RADIANS, trace } from "./pen.js";

const DOOR_COLOURS = { open: "#c9954a40", closed: "#c9954a", locked: "#b5533c" };
const LEAST_RADIUS = 2.2; // pixels
// Pixels to a metre from which there is room for each.
const DETAIL_FROM = 5;
const LABELS_FROM = 13;
const MOST_LABELS = 80;
const MANY = 500;
const PLAIN_ACTIONS = ["idle", "move"];

function drawThings({ pen, mirror, now }) {
  const [arrows, drops] = [[], []];
  for (const thing of mirror.things.values()) {
    if (thing.kind === "projectile") arrows.push(mirror.pose(thing, now));
    if (thing.kind === "drop" && pen.camera.scale >= DETAIL_FROM) drops.push(thing);
    if (thing.kind !== "door") continue;
    const { x, y, width, height, state } = thing;
    pen.paint({ fill: DOOR_COLOURS[state], stroke: "#c9954a", width: 1 }, (path) => {
      path.rect(x - width / 2, y - height / 2, width, height);
    });
    if (state === "locked") pen.circle([x, y], Math.min(width, height) / 6, { fill: "#12161c" });
  }
  pen.paint({ stroke: "#c9954a", width: 2 }, (path) => {
    for (const { x, y, item } of drops) {
      if (item) path.rect(x - 0.12, y - 0.12, 0.24, 0.24);
      else path.moveTo(x - 0.25, y + 0.12), path.lineTo(x + 0.25, y - 0.12);
    }
  });
  const length = Math.max(0.8, pen.pixels(4));
  pen.paint({ stroke: "#fff3cf" }, (path) => {
    for (const { x, y, heading } of arrows) {
      path.moveTo(x, y);
      path.lineTo(x - Math.cos(heading * RADIANS) * length, y - Math.sin(heading * RADIANS) * length);
    }
  });
}

// A type's attacking moves, by the action that each is streamed as.
function blowsOf(type) {
  const moves = () => Object.values(type.melee.techniques).flatMap((technique) => technique.moves);
  type.blows ??= new Map(moves().filter(({ kind }) => kind === "attack").map((move) => [move.action ?? "strike", move]));
  return type.blows;
}

function drawDetail({ pen, mirror, security, rate }, figures) {
  pen.paint({ stroke: "#f4f7fb", width: 2 }, (path) => {
    for (const { pose, radius } of figures) {
      const [across, down] = [Math.cos(pose.heading * RADIANS), Math.sin(pose.heading * RADIANS)];
      path.moveTo(pose.x + across * radius * 0.4, pose.y + down * radius * 0.4);
      path.lineTo(pose.x + across * radius * 1.9, pose.y + down * radius * 1.9);
    }
  });
  pen.paint({ stroke: "#fff3cfd0", width: 2.5 }, (path) => {
    for (const { actor, pose, type } of figures) {
      const [weapon, move] = [security.weapons[actor.weapon], blowsOf(type).get(actor.action)];
      if (!weapon || !move) continue;
      const swung = Math.min((mirror.tick - actor.action_tick + 1) / rate / (move.wind_up ?? weapon.wind_up), 1);
      const from = (pose.heading - weapon.arc / 2) * RADIANS;
      const reach = weapon.reach * 0.8;
      path.moveTo(pose.x + Math.cos(from) * reach, pose.y + Math.sin(from) * reach);
      path.arc(pose.x, pose.y, reach, from, from + weapon.arc * RADIANS * swung);
    }
  });
  const hurt = figures.filter(({ actor, type }) => actor.health < type.health);
  for (const [fill, whole] of [["#5a2622", true], ["#7fd6a0", false]]) {
    pen.paint({ fill }, (path) => {
      for (const { actor, pose, type, radius } of hurt) {
        const width = radius * 3;
        const share = whole ? 1 : actor.health / type.health;
        path.rect(pose.x - width / 2, pose.y + radius * 1.7, width * share, pen.pixels(3));
      }
    });
  }
}

// The selected one comes first, and a label that would cover another is left out.
function drawLabels({ pen, selected }, figures) {
  const taken = [];
  for (const { actor, pose, radius } of figures.toSorted((a, b) => (b.actor.id === selected) - (a.actor.id === selected))) {
    const action = PLAIN_ACTIONS.includes(actor.action) ? "" : actor.action;
    const label = [actor.name, actor.hidden && "hidden", action].filter(Boolean).join(" · ");
    const [x, y, half] = [pose.x, pose.y - radius * 1.6, pen.pixels(label.length * 3.2)];
    const covers = ([atX, atY, reach]) => Math.abs(atX - x) < reach + half && Math.abs(atY - y) < pen.pixels(12);
    if (!label || taken.some(covers)) continue;
    pen.text(label, [x, y], "#dfe5ee", -3);
    if (taken.push([x, y, half]) === MOST_LABELS) return;
  }
}

export function drawFigures(scene) {
  const { pen, mirror, sides, types, now, selected, player } = scene;
  const [x0, y0, x1, y1] = pen.camera.area(0.02);
  const least = pen.pixels(pen.camera.scale >= DETAIL_FROM ? 2.2 * LEAST_RADIUS : LEAST_RADIUS);
  const living = new Map();
  const corpses = [];
  const mounts = [];
  const figures = [];
  for (const actor of mirror.actors.values()) {
    if (actor.x < x0 || actor.x > x1 || actor.y < y0 || actor.y > y1) continue;
    const type = types[actor.type];
    const figure = { actor, type, pose: mirror.pose(actor, now), radius: Math.max(type.body.radius, least) };
    if (actor.id === selected || actor.id === player) {
      const stroke = actor.id === selected ? "#e8b04b" : "#f4f7fb";
      pen.circle([figure.pose.x, figure.pose.y], figure.radius * 1.4 + pen.pixels(4), { stroke, width: 2 });
    }
    if (actor.attachment === "ridden") mounts.push(figure);
    if (!living.has(actor.side)) living.set(actor.side, []);
    if (!actor.alive) corpses.push(figure);
    else if (actor.attachment !== "ridden") living.get(actor.side).push(figure), figures.push(figure);
  }

  pen.paint({ stroke: "#93a0b4a0" }, (path) => {
    for (const { pose: { x, y }, radius } of corpses) {
      for (const slope of [radius, -radius]) path.moveTo(x - radius, y - slope), path.lineTo(x + radius, y + slope);
    }
  });
  drawThings(scene);
  pen.paint({ fill: "#8a6a48" }, (path) => {
    for (const { pose: { x, y, heading }, radius } of mounts) {
      path.moveTo(x, y);
      path.ellipse(x, y, radius * 2.2, radius, heading * RADIANS, 0, 2 * Math.PI);
    }
  });
  for (const [side, members] of living) {
    const style = sides.style(side);
    pen.paint({ fill: style.colour }, (path) => {
      // A circle a few pixels wide looks much like a square, which is far quicker to draw.
      const speck = !style.corners.length && members.length > MANY && pen.camera.scale < DETAIL_FROM;
      for (const { pose: { x, y }, radius } of members) {
        if (speck) path.rect(x - radius * 0.8, y - radius * 0.8, radius * 1.6, radius * 1.6);
        else trace(path, style, x, y, radius);
      }
    });
  }
  if (pen.camera.scale >= DETAIL_FROM) drawDetail(scene, figures);
  if (pen.camera.scale >= LABELS_FROM) drawLabels(scene, figures);
}
