// The label layer. Everything that is written on the map asks for a label, and at the end of the
// frame the labels are placed in order of priority, each where it overprints no other.

import { humanize } from "../dom.js";

// The first is placed first.
export const PRIORITY = Object.fromEntries(
  ["marked", "selection", "player", "icon", "group", "alarm", "talk", "selectionDetail", "name", "tactic", "minor", "place", "score"].map((name, rank) => [name, rank]),
);

const FONTS = { plain: "11px system-ui, sans-serif", bold: "bold 11px system-ui, sans-serif" };
const DARK = "#12161c";
// All in pixels.
const HEIGHT = 14;
const METER_HEIGHT = 3;
const PADDING = 2;
const SPACING = 1;
const MAX_WIDTH = 260;
const CELL = 6;
// The share of the canvas's width that one label may take, and of its area that all may.
const MAX_WIDTH_SHARE = 0.6;
const MAX_AREA_SHARE = 0.13;
const MAX_LABELS = 160;
const MAX_MEASURED = 4000;
// A label keeps its place at least this long, unless it is pushed out.
const SETTLE_MS = 1200;
// The places round an anchor, as steps across and down, by the one that is preferred.
const AROUND = [[1, -1], [-1, -1], [1, 1], [-1, 1]];
const PLACES = {
  above: [[0, -1], [0, 1], [1, 0], [-1, 0], ...AROUND],
  below: [[0, 1], [0, -1], [1, 0], [-1, 0], ...AROUND],
  right: [[1, 0], [-1, 0], [0, -1], [0, 1], ...AROUND],
  beside: [[1, 0], [-1, 0], [0, 1], [0, -1]],
  under: [[0, 1], [1, 0], [0, -1], [-1, 0]],
  around: [[0, -1], [0, 1], [1, 0], [-1, 0], [0, -2], [0, 2], [2, 0], [-2, 0], [0, 0]],
  centre: [[0, 0]],
};

const overlap = (a, b) => a[0] < b[0] + b[2] + SPACING && b[0] < a[0] + a[2] + SPACING && a[1] < b[1] + b[3] + SPACING && b[1] < a[1] + a[3] + SPACING;

export class Labels {
  // The last frame's labels, each with its `text` and its `box`: x, y, width and height in pixels.
  placed = [];
  #asked = [];
  // By key: the `place` that a label had in the last frame, and `since` when.
  #before = new Map();
  #measured = new Map();
  // A coarse grid over the canvas, with a 1 where there is a figure.
  #busy = new Uint8Array();
  #columns = 0;
  #maxWidth = MAX_WIDTH;

  constructor(context, camera) {
    this.context = context;
    this.camera = camera;
  }

  begin() {
    const { width, height } = this.camera;
    this.#asked = [];
    this.#columns = Math.ceil(width / CELL) + 1;
    const cells = this.#columns * (Math.ceil(height / CELL) + 1);
    this.#busy = this.#busy.length === cells ? this.#busy.fill(0) : new Uint8Array(cells);
    const maxWidth = Math.min(MAX_WIDTH, width * MAX_WIDTH_SHARE);
    if (maxWidth !== this.#maxWidth || this.#measured.size > MAX_MEASURED) this.#measured.clear();
    this.#maxWidth = maxWidth;
  }

  // Has labels keep off these things where they can. Each has an x, a y and perhaps a radius.
  avoid(things) {
    const [left, top] = this.camera.area();
    const [cells, columns, busy] = [this.camera.scale / CELL, this.#columns, this.#busy];
    for (const { x, y, radius = 0 } of things) {
      const half = radius * 0.7;
      const lastColumn = Math.min((x + half - left) * cells, columns - 1);
      for (let row = Math.max(Math.floor((y - half - top) * cells), 0); row <= (y + half - top) * cells && row * columns < busy.length; row++) {
        for (let column = Math.max(Math.floor((x - half - left) * cells), 0); column <= lastColumn; column++) busy[row * columns + column] = 1;
      }
    }
  }

  // Asks for a label at a point in metres, with a `colour` and one of PRIORITY. It may also have:
  //   key       what the label is of, so that it keeps its place while its text changes
  //   place     one of PLACES
  //   gap       pixels from the point: one number, or [across, down]
  //   short     a text to fall back on, where the whole one does not fit
  //   detail    a second text, with `detailPriority`, which is put beside the first if there is room
  //   plate     whether it has a dark background, which a `meter` from 0 to 1 runs under
  //   tether    whether a line joins it to the point
  //   shy       whether it is left out rather than laid over figures, as all are from `minor` on
  //   group     the group that a click on it selects
  add(text, at, { colour, priority, key = text, place = "above", gap = 6, detail, detailPriority = PRIORITY.minor, shy = priority >= PRIORITY.minor, ...look }) {
    const [x, y] = this.camera.toScreen(at);
    if (!text || !(x >= 0 && y >= 0 && x <= this.camera.width && y <= this.camera.height)) return;
    const [across, down] = Array.isArray(gap) ? gap : [gap, gap];
    const label = { text, x, y, across, down, colour, priority, shy, key, places: PLACES[place], look, parent: null, box: null };
    this.#asked.push(label);
    if (!detail) return;
    const second = { text: detail, key: `${key} detail`, priority: Math.max(detailPriority, priority), shy: detailPriority >= PRIORITY.minor };
    this.#asked.push({ ...label, ...second, places: place === "around" ? PLACES.beside : PLACES.under, look: {}, parent: label });
  }

  // The label at a pixel, or undefined.
  at([x, y]) {
    return this.placed.find(({ box }) => x >= box[0] && x <= box[0] + box[2] && y >= box[1] && y <= box[1] + box[3]);
  }

  // A text as it is written, with its width.
  #measure(text, font) {
    const key = font + text;
    if (!this.#measured.has(key)) {
      this.context.font = FONTS[font];
      const widthOf = (words) => Math.ceil(this.context.measureText(words).width) + 2 * PADDING;
      const letters = [...humanize(text).replace(/\s+/g, " ")];
      let written = letters.join("");
      for (let kept = letters.length, width; (width = widthOf(written)) > this.#maxWidth && kept > 1; ) {
        kept = Math.max(Math.min(kept - 1, Math.floor((kept * this.#maxWidth) / width)), 1);
        written = `${letters.slice(0, kept).join("").trimEnd()}…${text.endsWith("”") ? "”" : ""}`;
      }
      this.#measured.set(key, { written, width: widthOf(written) });
    }
    return this.#measured.get(key);
  }

  #figuresUnder([x, y, width, height]) {
    let count = 0;
    for (let row = Math.floor(y / CELL); row * CELL < y + height; row++) {
      for (let column = Math.floor(x / CELL); column * CELL < x + width; column++) count += this.#busy[row * this.#columns + column];
    }
    return count;
  }

  // The box of a label at one of its places, moved inside the canvas, or null if that is taken.
  #boxAt(label, place, width, taken) {
    const height = HEIGHT + (label.look.meter === undefined ? 0 : METER_HEIGHT);
    const [right, down] = label.places[place];
    const corner = right && down ? 0.7 : 1;
    const x = label.x + right * (label.across * corner + width / 2) - width / 2;
    const y = label.y + down * (label.down * corner + height / 2) - height / 2;
    const [lastX, lastY] = [this.camera.width - width, this.camera.height - height];
    if (lastX < 0 || lastY < 0) return null;
    const box = [Math.min(Math.max(x, 0), lastX), Math.min(Math.max(y, 0), lastY), width, height];
    return taken.some((other) => overlap(box, other)) ? null : box;
  }

  // The free place with the fewest figures under it, or null.
  #choose(label, width, taken, now) {
    const before = this.#before.get(label.key);
    const kept = before && before.place < label.places.length && this.#boxAt(label, before.place, width, taken);
    if (kept && now - before.since < SETTLE_MS) return { place: before.place, since: before.since, box: kept };
    let best = null;
    for (let place = 0; place < label.places.length && best?.cost !== 0; place++) {
      const box = this.#boxAt(label, place, width, taken);
      const cost = box && this.#figuresUnder(box);
      if (box && (!best || cost < best.cost)) best = { place, since: now, box, cost };
    }
    // One figure that passes under a label does not move it.
    if (kept && this.#figuresUnder(kept) <= (label.shy ? 0 : best.cost) + 1) return { place: before.place, since: now, box: kept };
    return best?.cost && label.shy ? null : best;
  }

  #place(label, taken, now) {
    if (label.parent) {
      if (!label.parent.box) return null;
      const [x, y, width, height] = label.parent.box;
      Object.assign(label, { x: x + width / 2, y: y + height / 2, across: width / 2 + 2 * SPACING, down: height / 2 + 2 * SPACING });
    }
    for (const text of [label.text, label.look.short]) {
      const measured = text && this.#measure(text, label.look.bold ? "bold" : "plain");
      const chosen = measured && this.#choose(label, measured.width, taken, now);
      if (chosen) return { ...chosen, text: measured.written };
    }
    return null;
  }

  // Places this frame's labels, clear of the `reserved` boxes, and draws them.
  finish(reserved, now) {
    const [taken, places] = [[...reserved], new Map()];
    // Among equals, a label that is showing keeps its room.
    for (const label of this.#asked) label.rank = 2 * label.priority + (this.#before.has(label.key) && !label.parent ? 0 : 1);
    let room = MAX_AREA_SHARE * this.camera.width * this.camera.height;
    this.placed = [];
    for (const label of this.#asked.sort((a, b) => a.rank - b.rank)) {
      if (room < 0 || this.placed.length === MAX_LABELS) break;
      const found = !places.has(label.key) && this.#place(label, taken, now);
      if (!found) continue;
      const { text, box } = found;
      places.set(label.key, found);
      taken.push((label.box = box));
      room -= box[2] * box[3];
      this.placed.push({ text, box, anchor: [label.x, label.y], colour: label.colour, ...label.look });
    }
    this.#before = places;
    this.#draw();
  }

  #drawTethers() {
    const { context } = this;
    for (const { anchor, box: [x, y, width, height], colour, tether } of this.placed) {
      if (!tether) continue;
      context.beginPath();
      context.moveTo(...anchor);
      context.lineTo(x + width / 2, y + height / 2);
      Object.assign(context, { strokeStyle: colour, lineWidth: 1 }).stroke();
    }
  }

  #draw() {
    const { context } = this;
    context.save();
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.setLineDash([]);
    this.#drawTethers();
    Object.assign(context, { textAlign: "left", textBaseline: "alphabetic", lineWidth: 3, lineJoin: "round", strokeStyle: `${DARK}f0` });
    let font;
    for (const { text, box, colour, bold, plate, meter } of this.placed) {
      // Whole pixels keep the text sharp.
      const [x, y, width] = [Math.round(box[0]), Math.round(box[1]), box[2]];
      const wanted = bold ? FONTS.bold : FONTS.plain;
      if (font !== wanted) context.font = font = wanted;
      context.fillStyle = `${DARK}e0`;
      if (plate) context.fillRect(x, y, width, box[3]);
      else context.strokeText(text, x + PADDING, y + HEIGHT - 3);
      if (meter !== undefined) {
        context.fillStyle = meter < 0.4 ? "#ff7d6e" : "#7fd6a0";
        context.fillRect(x + 1, y + HEIGHT, (width - 2) * meter, METER_HEIGHT - 1);
      }
      context.fillStyle = colour;
      context.fillText(text, x + PADDING, y + HEIGHT - 3);
    }
    context.restore();
  }
}
