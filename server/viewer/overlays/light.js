// Draws the night, and the light of lamps and torches in it.

import { make } from "../dom.js";
import { eyeHeight } from "../map/stance.js";
import { typeOf } from "../map/figures.js";

const NIGHT = "#020620";
const FLAME = "#ffc46e";
// The opacity of utter darkness, and of a flame's colour in it.
const DARKEST = 0.66;
const WARMEST = 0.3;
// The light is drawn at this share of the view's size, which also softens its shadows.
const RESOLUTION = 0.5;
const RAYS = 180;
// A light with a smaller radius than this, in pixels, casts no shadows.
const SHADOWS_FROM = 8;
// The most lights whose shadows are worked out in one frame. The others wait their turn.
const MAX_CASTS = 12;
const MIN_HEIGHT = 0.1; // metres
// The share of a light's radius, and the share of its brightness that is left there.
const FALLOFF = [0, 0.25, 0.5, 0.75, 1].map((away) => [away, 1 - away ** 2]);

const DISC = new Path2D();
DISC.arc(0, 0, 1, 0, 2 * Math.PI);

// The veil is laid over the map. It is painted again only when its key changes.
const [levels, veil] = [0, 1].map(() => make("canvas").getContext("2d"));
let veilKey = null;
// By the record of a lamp or a bearer: the `outline` that it lights, the `key` that this was worked
// out for, and `when`.
const shadows = new WeakMap();

// The lit lamps and the torches on this floor whose light may reach the view.
function glowsInView({ painter, mirror, types, now, here }) {
  const [x0, y0, x1, y1] = painter.camera.area();
  const glows = [];
  const add = (source, radius, height, brightness) => {
    const { x, y, z } = mirror.pose(source, now);
    const inView = x + radius > x0 && x - radius < x1 && y + radius > y0 && y - radius < y1;
    if (inView && here(source)) glows.push({ source, x, y, z, radius, height: Math.max(height, MIN_HEIGHT), brightness });
  };
  for (const thing of mirror.things.values()) {
    if (thing.kind === "light" && thing.on) add(thing, thing.radius, thing.height, thing.brightness);
  }
  for (const actor of mirror.actors.values()) {
    if (actor.torch) add(actor, actor.torch, eyeHeight(actor, typeOf(types, actor)), 1);
  }
  return glows;
}

function castShadows({ worldMap, mirror, now }, glows) {
  const screens = worldMap.screens(mirror);
  const waited = ({ source }) => shadows.get(source)?.when ?? 0;
  let left = MAX_CASTS;
  for (const glow of glows.toSorted((a, b) => waited(a) - waited(b))) {
    const { source, x, y, z, radius, height } = glow;
    const near = worldMap.screensNear(screens, glow, height, radius);
    const key = [x, y, z, radius, height, worldMap.version, near.map((screen) => [screen.id, screen.x, screen.y, screen.heading, screen.length, screen.width])].join();
    if (shadows.get(source)?.key === key) continue;
    const outline = new Path2D();
    for (let ray = 0; ray < RAYS; ray++) {
      const angle = (2 * Math.PI * ray) / RAYS;
      const share = worldMap.sightDistance([x, y], z + height, angle, radius, near) / radius;
      outline.lineTo(Math.cos(angle) * share, Math.sin(angle) * share);
    }
    shadows.set(source, { outline, key, when: now });
    if (--left === 0) return;
  }
}

// Sizes and clears a buffer, and sets it to draw in metres.
function begin(buffer, [x, y, across, down], scale) {
  const [width, height] = [across, down].map((side) => Math.max(Math.round(side * scale * RESOLUTION), 1));
  if (buffer.canvas.width !== width || buffer.canvas.height !== height) Object.assign(buffer.canvas, { width, height });
  buffer.setTransform(width / across, 0, 0, height / down, (-x * width) / across, (-y * height) / down);
  buffer.clearRect(x, y, across, down);
}

// Adds up the glows in the alpha of `levels`, as the server adds up light.
function addGlows(glows) {
  const falloff = levels.createRadialGradient(0, 0, 0, 0, 0, 1);
  for (const [away, share] of FALLOFF) falloff.addColorStop(away, `rgb(0 0 0 / ${share})`);
  Object.assign(levels, { globalCompositeOperation: "lighter", fillStyle: falloff });
  for (const { x, y, radius, brightness, outline } of glows) {
    levels.save();
    levels.transform(radius, 0, 0, radius, x, y);
    levels.globalAlpha = brightness;
    levels.fill(outline);
    levels.restore();
  }
}

function paintVeil(view, scale, ambient, glows) {
  for (const buffer of [levels, veil]) begin(buffer, view, scale);
  const cover = (globalCompositeOperation, fillStyle) => Object.assign(levels, { globalCompositeOperation, fillStyle }).fillRect(...view);
  const lay = (globalAlpha) => Object.assign(veil, { globalAlpha }).drawImage(levels.canvas, ...view);
  addGlows(glows);
  cover("source-in", FLAME);
  lay(WARMEST * (1 - ambient));
  cover("lighter", `rgb(0 0 0 / ${ambient})`);
  // This leaves the colour of night wherever light is lacking.
  cover("source-out", NIGHT);
  lay(DARKEST);
}

function drawLight(scene) {
  const { painter: { camera, context }, ambient } = scene;
  if (ambient >= 1) return;
  const [x0, y0, x1, y1] = camera.area();
  const view = [x0, y0, x1 - x0, y1 - y0];
  const glows = glowsInView(scene);
  const castsShadows = ({ radius }) => radius * camera.scale >= SHADOWS_FROM;
  castShadows(scene, glows.filter(castsShadows));
  const outlined = glows.map((glow) => ({ ...glow, ...(castsShadows(glow) ? shadows.get(glow.source) : { outline: DISC }) })).filter(({ outline }) => outline);
  const key = [view, camera.scale, ambient, outlined.map(({ x, y, radius, brightness, when }) => [x, y, radius, brightness, when])].join();
  if (key !== veilKey) paintVeil(view, camera.scale, ambient, outlined);
  veilKey = key;
  context.save();
  // Only the map is darkened, and not the page round it.
  Object.assign(context, { globalCompositeOperation: "source-atop", imageSmoothingEnabled: true });
  context.drawImage(veil.canvas, ...view);
  context.restore();
}

export const LIGHT_OVERLAY = { name: "Light and shadow", on: true, offered: ({ daylight }) => daylight.matters, draw: drawLight };
