// The map mirror: a client's copy of the map, updated by the `cells` events in frames.

const PLACES = ["links", "nodes", "areas", "routes"];

// Fills `into` with the values of a strip's runs. Over JSON, they come as base64.
function readRuns(packed, into) {
  const bytes = typeof packed === "string" ? Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0)) : packed;
  let [at, filled] = [0, 0];
  function varint() {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = bytes[at++];
      value |= (byte & 127) << shift;
      if (!(byte > 127)) return value;
    }
  }
  while (at < bytes.length) {
    const head = varint();
    if (head & 1) into.fill(head >> 1, filled, (filled += varint()));
    else into[filled++] = head >> 1;
  }
  if (filled !== into.length) throw new RangeError(`a strip of the map should have ${into.length} cells`);
  return into;
}

function readHeights(packed, width, into) {
  const changes = readRuns(packed, new Int32Array(into.length));
  const millimetres = new Int32Array(width);
  for (let start = 0; start < into.length; start += width) {
    for (let column = 0, rise = 0; column < width; column++) {
      const change = changes[start + column];
      rise += (change >> 1) ^ -(change & 1);
      into[start + column] = (millimetres[column] += rise) / 1000;
    }
  }
}

export class MapMirror {
  width = 0;
  height = 0;
  cell = 1;
  origin = [0, 0];
  mesh = false;
  legend = {};
  glyphs = [];
  layers = [];
  floors = [];
  places = {};
  layout = null;
  revision = 0;
  stale = true;
  #stripRows = 1;
  // For each strip. It is null once the strip has been changed here.
  #checksums = [];
  // While an answer is awaited: the changes that have overtaken it.
  #early = null;

  request() {
    this.stale = false;
    this.#early ??= [];
    const have = this.layers.length ? { have: [...this.#checksums], layout: this.layout } : {};
    return { op: "query", what: "map", compact: true, ...have };
  }

  load(answer) {
    // The first answer is whole, and so is the first since the map was edited.
    if ("layout" in answer) this.#allocate(answer);
    const changed = answer.strips.flatMap((sent, index) => (sent ? [this.#loadStrip(sent, index)] : []));
    const early = this.#early ?? [];
    [this.floors, this.revision, this.#early] = [answer.floors, answer.revision, null];
    return [...changed, ...this.#paintAll(early)];
  }

  #allocate(answer) {
    const { width, height, cell, origin, mesh, legend, glyphs, layout } = answer;
    Object.assign(this, { width, height, cell, origin, mesh, legend, glyphs, layout });
    this.places = Object.fromEntries(PLACES.map((key) => [key, answer[key]]));
    this.layers = Array.from({ length: answer.layers }, () => ({ terrains: new Uint16Array(width * height), heights: null }));
    this.#stripRows = answer.strip_rows;
    this.#checksums = [];
  }

  #heightsOf(layer) {
    return (layer.heights ??= new Float32Array(this.width * this.height));
  }

  #loadStrip({ terrains, heights, checksum }, index) {
    const { width, layers } = this;
    const [layer, first] = [layers[index % layers.length], Math.floor(index / layers.length) * this.#stripRows];
    const rows = Math.min(this.#stripRows, this.height - first);
    const span = [first * width, (first + rows) * width];
    readRuns(terrains, layer.terrains.subarray(...span));
    if (heights) readHeights(heights, width, this.#heightsOf(layer).subarray(...span));
    else layer.heights?.fill(0, ...span);
    this.#checksums[index] = checksum;
    return [0, first, width, rows];
  }

  apply(frame) {
    // A full frame that answers no request follows a gap, a reload, a load or a seek.
    if (frame.missed || (frame.full && frame.ref === undefined)) this.stale = true;
    const events = frame.events.filter(({ kind }) => kind === "cells");
    if (this.#early) {
      for (const event of events) this.#early.push(event);
      return [];
    }
    this.stale ||= frame.seq < this.revision;
    if (this.stale) return [];
    const changed = this.#paintAll(events);
    this.revision = frame.seq;
    return changed;
  }

  #paintAll(events) {
    const changed = [];
    for (const event of events) {
      if (event.seq <= this.revision) continue;
      if (event.refetch) {
        this.stale = true;
        break;
      }
      changed.push(this.#paint(event));
      this.revision = event.seq;
    }
    return changed;
  }

  #paint({ cells: [column, row, columns, rows], glyph, height, floor }) {
    const [left, right] = [Math.max(column, 0), Math.min(column + columns, this.width)];
    const [top, bottom] = [Math.max(row, 0), Math.min(row + rows, this.height)];
    const layer = this.layers[floor ?? 0];
    for (let y = top; y < bottom && left < right; y++) {
      const span = [y * this.width + left, y * this.width + right];
      if (glyph !== null) layer.terrains.fill(this.glyphs.indexOf(glyph) + 1, ...span);
      if (height !== null) this.#heightsOf(layer).fill(Math.round(height * 1000) / 1000, ...span);
      this.#checksums[Math.floor(y / this.#stripRows) * this.layers.length + (floor ?? 0)] = null;
    }
    return [left, top, Math.max(right - left, 0), Math.max(bottom - top, 0)];
  }

  surfaces(x, y) {
    const [column, row] = [x, y].map((along, axis) => Math.floor((along - this.origin[axis]) / this.cell));
    if (!(column >= 0 && row >= 0 && column < this.width && row < this.height)) return [];
    const index = row * this.width + column;
    const found = this.layers.flatMap(({ terrains, heights }, layer) =>
      terrains[index] ? [{ z: Math.round((heights?.[index] ?? 0) * 1000) / 1000, glyph: this.glyphs[terrains[index] - 1], layer }] : [],
    );
    return found.sort((a, b) => a.z - b.z);
  }

  floorAt(z) {
    return this.floors.findIndex(({ cut }) => cut === null || z < cut);
  }
}
