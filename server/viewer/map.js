// The map: draws its cells from a cached image with one pixel for each, and casts rays across it.

import { make } from "./dom.js";

const FLOOR = [38, 47, 54];
const HIGH_GROUND = [150, 135, 100];
const GRID_FROM = 14; // pixels to a cell

function colourOf(terrain) {
  if (terrain.blocked) return terrain.opaque ? [112, 124, 143] : [52, 86, 116];
  if (terrain.harm) return [168, 76, 44];
  if (terrain.opaque) return [84, 86, 98];
  if (terrain.hiding) return [44, 88, 60];
  if (terrain.edge) return [104, 92, 44];
  return terrain.cost > 1 ? [74, 64, 50] : FLOOR;
}

export class WorldMap {
  constructor(map) {
    Object.assign(this, map);
    const [x, y] = map.origin;
    this.box = [x, y, x + map.width * map.cell, y + map.height * map.cell];
    this.terrains = Object.values(map.legend);
    const codes = new Map(Object.keys(map.legend).map((glyph, code) => [glyph, code]));
    this.cells = new Uint8Array(map.width * map.height);
    let index = 0;
    for (const row of map.rows) for (const glyph of row) this.cells[index++] = codes.get(glyph);
    this.elevations = Float32Array.from(map.heights?.flat() ?? []);
    this.#paint();
  }

  #paint() {
    const { width, height, cells, elevations } = this;
    const lowest = elevations.reduce((a, b) => Math.min(a, b), 0);
    const span = elevations.reduce((a, b) => Math.max(a, b), lowest + 1) - lowest;
    const colours = this.terrains.map(colourOf);
    const image = new ImageData(width, height);
    cells.forEach((code, index) => {
      const share = (0.6 * ((elevations[index] ?? 0) - lowest)) / span;
      for (let channel = 0; channel < 3; channel++) {
        image.data[4 * index + channel] = colours[code][channel] * (1 - share) + HIGH_GROUND[channel] * share;
      }
      image.data[4 * index + 3] = 255;
    });
    this.image = make("canvas", { width, height });
    this.image.getContext("2d").putImageData(image, 0, 0);
  }

  draw(painter) {
    const { context, camera } = painter;
    const [x0, y0, x1, y1] = this.box;
    context.imageSmoothingEnabled = camera.scale * this.cell < 1;
    context.drawImage(this.image, x0, y0, x1 - x0, y1 - y0);
    if (camera.scale * this.cell < GRID_FROM) return;
    const [left, top, right, bottom] = camera.area();
    const first = (edge, start) => start + Math.max(Math.ceil((edge - start) / this.cell), 0) * this.cell;
    painter.paint({ stroke: "#00000024", width: 1 }, (path) => {
      for (let x = first(left, x0); x < Math.min(right, x1); x += this.cell) path.moveTo(x, y0), path.lineTo(x, y1);
      for (let y = first(top, y0); y < Math.min(bottom, y1); y += this.cell) path.moveTo(x0, y), path.lineTo(x1, y);
    });
  }

  // How far an eye at this height can see along an angle. It is approximate, and only for drawing.
  sightDistance([x, y], eye, angle, range, shutDoors) {
    const step = Math.max(this.cell / 5, range / 400);
    for (let away = step; away < range; away += step) {
      const [atX, atY] = [x + Math.cos(angle) * away, y + Math.sin(angle) * away];
      const [column, row] = [(atX - this.box[0]) / this.cell, (atY - this.box[1]) / this.cell].map(Math.floor);
      if (column < 0 || row < 0 || column >= this.width || row >= this.height) return away;
      const index = row * this.width + column;
      const terrain = this.terrains[this.cells[index]];
      const top = (this.elevations[index] ?? 0) + (terrain.opaque ? (terrain.tall ?? Infinity) : 0);
      if (top > eye || shutDoors.some((door) => doorContains(door, atX, atY))) return away;
    }
    return range;
  }
}

export const doorContains = (door, x, y) => 2 * Math.abs(x - door.x) <= door.width && 2 * Math.abs(y - door.y) <= door.height;

export const outline = ({ rect, polygon }) => polygon ?? [[0, 1], [2, 1], [2, 3], [0, 3]].map((axes) => axes.map((axis) => rect[axis]));
