// The map: draws one floor from a cached image with one pixel for each cell, and casts rays across it.
//
// A floor is a range of heights. Each column shows its highest surface under the floor's cut. That
// surface is faint if it belongs to another floor.

import { make } from "../dom.js";
import { RADIANS } from "./geometry.js";

const FLOOR = [38, 47, 54];
const HIGH_GROUND = [150, 135, 100];
// On a level with floors, open ground is lighter, so that it stands out from the floors below.
const OWN_FLOOR = [52, 63, 72];
// How far the highest ground is mixed toward HIGH_GROUND, and the lowest away from it.
const HIGHEST_SHARE = 0.6;
const LOWEST_SHARE = 0.25;
// Metres. On a level with floors, a smaller rise does not use the whole range of shades.
const MIN_SHADED = 3;
const OVERHEAD = [120, 150, 200];
const OVERHEAD_SHARE = 0.1;
const FAINT_ALPHA = 80;
const GRID_FROM = 14; // pixels to a cell
// What is this many metres under a floor's range still counts as on it, as on the last stairs.
const BELOW_FLOOR = 0.75;
const MAX_IMAGES = 4;
// The glyph of the cells where a mesh is solid. Its triangles stop sight, and these stand in for them.
const MESH_WALL = "█";
const MESH_WALL_HEIGHT = 2.5; // metres

function colourOf(terrain, floor) {
  if (terrain.blocked) return terrain.opaque ? [112, 124, 143] : [52, 86, 116];
  if (terrain.harm) return [168, 76, 44];
  if (terrain.opaque) return [84, 86, 98];
  if (terrain.hiding) return [44, 88, 60];
  if (terrain.edge) return [104, 92, 44];
  return terrain.cost > 1 ? [74, 64, 50] : floor;
}

const heightIn = (layer, index) => (layer.heights ? layer.heights[index] : 0);

let lastVersion = 0;

export class WorldMap {
  floor = 0;
  // It changes whenever a cell does, and no two maps share one.
  version = ++lastVersion;
  // By floor, the one last drawn at the end: its canvas, and the heights that it is shaded between.
  #images = new Map();
  // The list of floors that those images are of, as JSON.
  #floors;

  // `map` is the client's mirror of the map.
  constructor(map) {
    this.map = map;
    this.layout = map.layout;
    this.#floors = JSON.stringify(map.floors);
    Object.assign(this, map.places);
    // Pairs of a name and an area that leads to another world.
    this.exitAreas = Object.entries(this.areas).filter(([, area]) => area.exits);
    const [x, y] = map.origin;
    this.box = [x, y, x + map.width * map.cell, y + map.height * map.cell];
    // By the codes in a layer, where 0 is no floor.
    this.terrains = [null, ...map.glyphs.map((glyph) => (map.mesh && glyph === MESH_WALL ? { ...map.legend[glyph], opaque: true } : map.legend[glyph]))];
    // Whether points have a z.
    this.hasDepth = map.mesh || map.layers.length > 1;
  }

  #range(floor) {
    const { floors } = this.map;
    return [floors[floor - 1]?.cut ?? -Infinity, floors[floor]?.cut ?? Infinity];
  }

  isOnFloor(z, floor = this.floor) {
    const [bottom, cut] = this.#range(floor);
    return z >= bottom - BELOW_FLOOR && z < cut;
  }

  // The height of [x, y] or [x, y, z]. A point with no z is on the lowest surface.
  heightOf([x, y, z]) {
    return z ?? this.map.surfaces(x, y)[0]?.z ?? 0;
  }

  // Whether a point, an actor, a thing or an area is on the floor shown. A thing with no z, or an
  // area with no `heights`, is on them all.
  shows(what) {
    if (this.map.floors.length === 1) return true;
    if (what.heights) return what.heights[0] < this.#range(this.floor)[1] && what.heights[1] >= this.#range(this.floor)[0];
    const z = Array.isArray(what) ? this.heightOf(what) : what.z;
    return z === undefined || this.isOnFloor(z);
  }

  // The point that a click means: on the surface that is drawn there.
  pointAt([x, y]) {
    const [surfaces, [, cut]] = [this.hasDepth ? this.map.surfaces(x, y) : [], this.#range(this.floor)];
    const surface = surfaces.findLast(({ z }) => z < cut) ?? surfaces[0];
    return surface ? [x, y, surface.z] : [x, y];
  }

  // The layer with a column's highest surface under a height, or else with its lowest, or null.
  #layerUnder(index, cut) {
    let [found, best] = [null, 0];
    for (const layer of this.map.layers) {
      if (!layer.terrains[index]) continue;
      const z = heightIn(layer, index);
      if (!found || (z < cut ? z > best || best >= cut : z < best)) (found = layer), (best = z);
    }
    return found;
  }

  // The lowest and highest surface of a floor, within a rectangle of cells.
  #extremes(floor, [left, top, columns, rows]) {
    const [bottom, cut] = this.#range(floor);
    let [lowest, highest] = this.hasDepth ? [Infinity, -Infinity] : [0, -Infinity];
    for (const layer of this.map.layers) {
      for (let row = top; row < top + rows; row++) {
        for (let index = row * this.map.width + left, end = index + columns; index < end; index++) {
          const z = heightIn(layer, index);
          if (!layer.terrains[index] || z < bottom || z >= cut) continue;
          lowest = Math.min(lowest, z);
          highest = Math.max(highest, z);
        }
      }
    }
    return [lowest, highest];
  }

  #paint(floor, { canvas, lowest, highest }, [left, top, columns, rows]) {
    const [bottom, cut] = this.#range(floor);
    const colours = this.terrains.map((terrain) => terrain && colourOf(terrain, this.hasDepth ? OWN_FLOOR : FLOOR));
    // On a level with floors, ground is shaded from the floor's own height, and is darker below it.
    const base = this.hasDepth ? this.map.floors[floor].height : lowest;
    const [up, down] = [highest - base, base - lowest].map((span) => Math.max(span, this.hasDepth ? MIN_SHADED : 1));
    const image = new ImageData(columns, rows);
    const { data } = image;
    for (let row = top, at = 0; row < top + rows; row++) {
      for (let index = row * this.map.width + left, end = index + columns; index < end; index++, at += 4) {
        const layer = this.#layerUnder(index, cut);
        if (!layer) continue;
        const z = heightIn(layer, index);
        const colour = colours[layer.terrains[index]];
        const own = z >= bottom && z < cut;
        // Among several floors, a wall that was shaded would look like high ground.
        const plain = !own || (this.hasDepth && this.terrains[layer.terrains[index]].blocked);
        const share = plain ? 0 : (z - base) * (z < base ? LOWEST_SHARE / down : HIGHEST_SHARE / up);
        const tint = cut < Infinity && this.#layerUnder(index, Infinity) !== layer ? OVERHEAD_SHARE : 0;
        for (let channel = 0; channel < 3; channel++) {
          const shaded = colour[channel] * (1 - share) + HIGH_GROUND[channel] * share;
          data[at + channel] = shaded * (1 - tint) + OVERHEAD[channel] * tint;
        }
        data[at + 3] = own ? 255 : FAINT_ALPHA;
      }
    }
    canvas.getContext("2d").putImageData(image, left, top);
  }

  #image() {
    const { floor, map: { width, height } } = this;
    let image = this.#images.get(floor);
    if (!image) {
      const [lowest, highest] = this.#extremes(floor, [0, 0, width, height]);
      image = { canvas: make("canvas", { width, height }), lowest, highest };
      this.#paint(floor, image, [0, 0, width, height]);
    }
    this.#images.delete(floor);
    this.#images.set(floor, image);
    if (this.#images.size > MAX_IMAGES) this.#images.delete(this.#images.keys().next().value);
    return image.canvas;
  }

  // Paints some rectangles of cells again. An image whose shades no longer fit is dropped.
  update(changed) {
    this.version = ++lastVersion;
    this.floor = Math.min(this.floor, this.map.floors.length - 1);
    if (this.#floors !== JSON.stringify(this.map.floors)) this.#images.clear();
    this.#floors = JSON.stringify(this.map.floors);
    for (const cells of changed.filter(([, , columns, rows]) => columns && rows)) {
      for (const [floor, image] of this.#images) {
        const [lowest, highest] = this.#extremes(floor, cells);
        if (lowest < image.lowest || highest > image.highest) this.#images.delete(floor);
        else this.#paint(floor, image, cells);
      }
    }
  }

  draw(painter) {
    const { context, camera } = painter;
    const { cell } = this.map;
    const [x0, y0, x1, y1] = this.box;
    context.imageSmoothingEnabled = camera.scale * cell < 1;
    context.drawImage(this.#image(), x0, y0, x1 - x0, y1 - y0);
    if (camera.scale * cell < GRID_FROM) return;
    const [left, top, right, bottom] = camera.area();
    const first = (edge, start) => start + Math.max(Math.ceil((edge - start) / cell), 0) * cell;
    painter.paint({ stroke: "#00000024", width: 1 }, (path) => {
      for (let x = first(left, x0); x < Math.min(right, x1); x += cell) path.moveTo(x, y0), path.lineTo(x, y1);
      for (let y = first(top, y0); y < Math.min(bottom, y1); y += cell) path.moveTo(x0, y), path.lineTo(x1, y);
    });
  }

  // Whether a column stops a level ray at this height.
  #stopsSight(index, eye) {
    const layer = this.#layerUnder(index, eye);
    if (!layer) return false;
    const [z, terrain] = [heightIn(layer, index), this.terrains[layer.terrains[index]]];
    // Nothing says how tall a mesh's wall is. One that starts well under the eye is taken to be on another floor.
    if (this.map.mesh && z < eye - MESH_WALL_HEIGHT) return false;
    return z + (terrain.opaque ? (terrain.tall ?? Infinity) : 0) > eye;
  }

  // The things that stop sight: shut doors and obstacles.
  screens(mirror) {
    return [...mirror.things.values()].filter(({ kind, state }) => kind === "obstacle" || (kind === "door" && state !== "open"));
  }

  // Those of `screens` that are within range of a pose, and as high as an eye that is `eye` above it.
  screensNear(screens, { x, y, z }, eye, range) {
    return screens.filter((screen) => {
      const isDoor = screen.kind === "door";
      const level = isDoor ? !this.hasDepth || Math.abs(screen.z - z) < eye : screen.z <= z + eye && z + eye < screen.z + screen.height;
      return level && Math.hypot(screen.x - x, screen.y - y) < range + screen.width + (isDoor ? screen.height : screen.length);
    });
  }

  // How far an eye at this height can see along an angle. It is approximate, and only for drawing.
  sightDistance([x, y], eye, angle, range, screens) {
    const { cell, width, height } = this.map;
    const step = Math.max(cell / 5, range / 400);
    const [across, down] = [Math.cos(angle), Math.sin(angle)];
    const stopped = (away) => {
      const [atX, atY] = [x + across * away, y + down * away];
      const [column, row] = [Math.floor((atX - this.box[0]) / cell), Math.floor((atY - this.box[1]) / cell)];
      if (column < 0 || row < 0 || column >= width || row >= height) return true;
      return this.#stopsSight(row * width + column, eye) || screens.some((screen) => (screen.kind === "door" ? doorContains : obstacleContains)(screen, atX, atY));
    };
    for (let away = step; away < range; away += step) {
      if (!stopped(away)) continue;
      // Close in on the edge, or a straight wall would look ragged.
      for (let back = step / 2; back > step / 20; back /= 2) if (stopped(away - back)) away -= back;
      return away;
    }
    return range;
  }
}

export const doorContains = (door, x, y) => 2 * Math.abs(x - door.x) <= door.width && 2 * Math.abs(y - door.y) <= door.height;

function obstacleContains({ x, y, heading, length, width }, atX, atY) {
  const [across, down] = [Math.cos(heading * RADIANS), Math.sin(heading * RADIANS)];
  return 2 * Math.abs((atX - x) * across + (atY - y) * down) <= length && 2 * Math.abs((atY - y) * across - (atX - x) * down) <= width;
}

export const outline = ({ rect, polygon }) => polygon ?? [[0, 1], [2, 1], [2, 3], [0, 3]].map((axes) => axes.map((axis) => rect[axis]));
