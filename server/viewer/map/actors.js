// Draws actors, doors, lamps, obstacles, attacks and projectiles. Each kind is batched into one canvas path.

import { PRIORITY } from "./labels.js";
import { RADIANS, cornersOf } from "./geometry.js";
import { traceShape } from "./draw.js";
import { drawCrouching, drawLying, isLying, postureOf } from "./stance.js";

const DOOR_COLOURS = { open: "#c9954a40", closed: "#c9954a", locked: "#b5533c" };
// The zoom, in pixels to a metre, from which details and labels are drawn.
const DETAIL_FROM = 5;
const RANKED_DETAIL_FROM = 10;
const LABELS_FROM = 9;
const ACTIONS_FROM = 13;
const PACK_NAMES_FROM = 24;
const RANKED_ACTIONS_FROM = 36;
const MAX_LABELS = 200;
// So few figures are named at any zoom.
const FEW_FIGURES = 30;
// With more figures in view than these, small ones are drawn as squares, and none has details.
const MANY_FIGURES = 1500;
const TOO_MANY_FOR_DETAIL = 2500;
const SMALL_RADIUS = 2.5; // pixels
const PLAIN_ACTIONS = ["idle", "move"];

function drawObstacle(painter, { length, width }, { x, y, heading }) {
  painter.line(cornersOf({ x, y, heading, depth: length, width }), { fill: "#7a6248", stroke: "#c2a37c", width: 1 });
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

function drawHeadings({ painter }, figures) {
  painter.paint({ stroke: "#f4f7fb", width: painter.camera.scale < ACTIONS_FROM ? 1.5 : 2 }, (path) => {
    for (const { actor, x, y, heading, radius } of figures) {
      if (actor.unconscious) continue;
      const across = Math.cos(heading * RADIANS) * radius;
      const down = Math.sin(heading * RADIANS) * radius;
      path.moveTo(x + across * 0.4, y + down * 0.4);
      path.lineTo(x + across * 1.9, y + down * 1.9);
    }
  });
}

function drawSwings({ painter, mirror, security, rate }, figures) {
  painter.paint({ stroke: "#fff3cfb0", width: Math.min(painter.camera.scale / 10, 2.5) }, (path) => {
    for (const { actor, x, y, heading, type } of figures) {
      const move = attackMovesOf(type).get(actor.action);
      const weapon = move && security.weapons[actor.weapon];
      if (!weapon) continue;
      const swung = Math.min((mirror.tick - actor.action_tick + 1) / rate / (move.wind_up ?? weapon.wind_up), 1);
      const from = (heading - weapon.arc / 2) * RADIANS;
      const reach = weapon.reach * 0.8;
      path.moveTo(x + Math.cos(from) * reach, y + Math.sin(from) * reach);
      path.arc(x, y, reach, from, from + weapon.arc * RADIANS * swung);
    }
  });
}

function drawHealth({ painter }, figures) {
  const hurt = figures.filter(({ actor, type }) => actor.health < type.health);
  for (const [fill, whole] of [["#5a2622", true], ["#7fd6a0", false]]) {
    painter.paint({ fill }, (path) => {
      for (const { actor, x, y, type, radius } of hurt) {
        const width = radius * (actor.group ? 2 : 3);
        const share = whole ? 1 : actor.health / type.health;
        path.rect(x - width / 2, y + radius * 1.7, width * share, painter.pixels(actor.group ? 2 : 3));
      }
    });
  }
}

function labelActor({ painter, selected, player, packs }, { actor, x, y, radius }) {
  const { scale } = painter.camera;
  const chosen = actor.id === selected || actor.id === player;
  const close = chosen || scale >= (actor.group ? RANKED_ACTIONS_FROM : ACTIONS_FROM);
  if (!actor.name && !close) return false;
  // From afar, a pack's label does for its creatures.
  if (!chosen && scale < PACK_NAMES_FROM && packs.some(({ name }) => actor.name?.startsWith(`${name}-`))) return false;
  const name = actor.name ?? (actor.id === player ? "you" : chosen ? `${actor.type} #${actor.id}` : null);
  const action = PLAIN_ACTIONS.includes(actor.action) ? null : actor.action;
  const states = !close ? [] : actor.alive ? [actor.hidden && "hidden", postureOf(actor), action] : ["dead"];
  const text = [...new Set([name, ...states])].filter(Boolean).join(" · ");
  if (!text) return false;
  const priority = actor.id === selected ? PRIORITY.selection : chosen ? PRIORITY.player : name ? PRIORITY.name : PRIORITY.minor;
  const gap = radius * scale * 1.5 + (chosen ? 5 : 2);
  painter.label(text, [x, y], { key: actor.id, colour: actor.id === selected ? "#f5cd7f" : "#dfe5ee", priority, gap, short: name, plate: chosen, shy: !chosen && (!name || scale < LABELS_FROM) });
  return true;
}

function fillShapes({ painter, sides }, side, figures, crowded) {
  const style = sides.style(side);
  // A shape a few pixels wide looks much like a square, which is far quicker to draw.
  const small = crowded ? painter.pixels(SMALL_RADIUS) : 0;
  const { context } = painter;
  painter.paint({ fill: style.colour }, (path) => {
    context.fillStyle = style.colour;
    for (const { x, y, radius } of figures) {
      if (radius < small) context.fillRect(x - radius * 0.8, y - radius * 0.8, radius * 1.6, radius * 1.6);
      else traceShape(path, style, x, y, radius);
    }
  });
}

// Sorts the figures by how they are drawn. `upright` is by side.
function sortFigures({ figures, selected, player }) {
  const sorted = { chosen: [], corpses: [], mounts: [], living: [], lying: [], crouching: [], upright: new Map() };
  for (const figure of figures) {
    const { actor } = figure;
    if (actor.id === selected || actor.id === player) sorted.chosen.push(figure);
    if (actor.attachment === "ridden") sorted.mounts.push(figure);
    if (!actor.alive) sorted.corpses.push(figure);
    if (!actor.alive || actor.attachment === "ridden") continue;
    sorted.living.push(figure);
    if (isLying(actor)) sorted.lying.push(figure);
    else if (!sorted.upright.get(actor.side)?.push(figure)) sorted.upright.set(actor.side, [figure]);
    if (actor.stance === "crouch" && !actor.unconscious) sorted.crouching.push(figure);
  }
  return sorted;
}

export function drawActors(scene) {
  const { painter, painter: { camera: { scale } }, figures, selected } = scene;
  const { chosen, corpses, mounts, living, lying, crouching, upright } = sortFigures(scene);
  painter.paint({ stroke: "#93a0b470", width: scale < DETAIL_FROM ? 1 : 1.5 }, (path) => {
    for (const { x, y, radius } of corpses) {
      path.moveTo(x - radius, y - radius), path.lineTo(x + radius, y + radius);
      path.moveTo(x - radius, y + radius), path.lineTo(x + radius, y - radius);
    }
  });
  drawThings(scene);
  painter.paint({ fill: "#8a6a48" }, (path) => {
    for (const { x, y, heading, radius } of mounts) {
      path.moveTo(x, y);
      path.ellipse(x, y, radius * 2.2, radius, heading * RADIANS, 0, 2 * Math.PI);
    }
  });
  drawLying(scene, lying);
  for (const [side, members] of upright) fillShapes(scene, side, members, figures.length > MANY_FIGURES);
  if (scale >= DETAIL_FROM && living.length < TOO_MANY_FOR_DETAIL) {
    const detailed = scale >= RANKED_DETAIL_FROM ? living : living.filter(({ actor }) => !actor.group);
    drawCrouching(scene, crouching);
    for (const draw of [drawHeadings, drawSwings, drawHealth]) draw(scene, detailed);
  }
  for (const figure of chosen) {
    const stroke = figure.actor.id === selected ? "#e8b04b" : "#f4f7fb";
    painter.circle([figure.x, figure.y], figure.radius * 1.4 + painter.pixels(4), { stroke, width: 2 });
    labelActor(scene, figure);
  }
  if (painter.faint) return;
  painter.labels.avoid(living);
  for (let i = 0, left = MAX_LABELS; (scale >= LABELS_FROM || living.length <= FEW_FIGURES) && i < living.length && left; i++) {
    if (!chosen.includes(living[i]) && labelActor(scene, living[i])) left--;
  }
}
