// Draws shapes on the canvas. Positions are in metres; line widths and text are in pixels.

import { Labels } from "./labels.js";
import { RADIANS } from "./geometry.js";
import { make } from "../dom.js";

const COLOURS = new Map(Object.entries({ blue: "#5ab0ff", red: "#ff7d6e", green: "#7fd6a0", purple: "#d99bff", yellow: "#ffd166", cyan: "#5fe0dc", pink: "#ff9ecb" }));
// Each side has a shape as well as a colour: its number of corners, and the first one's angle.
const SHAPES = [[0, 0], [4, 0], [3, -90], [4, 45], [5, -90], [3, 90]];

export class SideStyles {
  #styles = new Map();
  #spare = [...COLOURS.values()];
  #unnamed = 0;

  // A side that is named after a colour gets it. The other sides share the remaining colours.
  register(sides) {
    const taken = sides.map((side) => COLOURS.get(side.toLowerCase()));
    const spare = this.#spare.filter((colour) => !taken.includes(colour));
    if (spare.length) this.#spare = spare;
    for (const side of sides) this.style(side);
  }

  style(side) {
    if (!this.#styles.has(side)) {
      const index = this.#styles.size;
      const [count, first] = SHAPES[index % SHAPES.length];
      const reach = 1 + 1.2 / count;
      const corners = Array.from({ length: count }, (_, corner) => {
        const angle = (first + (360 * corner) / count) * RADIANS;
        return [reach * Math.cos(angle), reach * Math.sin(angle)];
      });
      const colour = COLOURS.get(side.toLowerCase()) ?? this.#spare[this.#unnamed++ % this.#spare.length];
      this.#styles.set(side, { colour, corners });
    }
    return this.#styles.get(side);
  }

  get names() {
    return [...this.#styles.keys()];
  }

  icon(side) {
    const canvas = make("canvas", { width: 28, height: 28 });
    const context = canvas.getContext("2d");
    traceShape(context, this.style(side), 14, 14, 10);
    context.fillStyle = this.style(side).colour;
    context.fill();
    return canvas;
  }
}

export function traceShape(context, { corners }, x, y, radius) {
  const count = corners.length;
  if (!count) {
    context.moveTo(x + radius, y);
    context.arc(x, y, radius, 0, 2 * Math.PI);
    return;
  }
  // The path is only ever filled, which closes it.
  context.moveTo(x + corners[0][0] * radius, y + corners[0][1] * radius);
  for (let i = 1; i < count; i++) context.lineTo(x + corners[i][0] * radius, y + corners[i][1] * radius);
}

export class Painter {
  // True while what is on the other floors is drawn. That is faint, and has no text.
  faint = false;

  constructor(context, camera) {
    this.context = context;
    this.camera = camera;
    this.labels = new Labels(context, camera);
  }

  // Runs `draw` with its opacity multiplied by `share`.
  faded(share, draw) {
    const { context } = this;
    const alpha = context.globalAlpha;
    context.globalAlpha *= share;
    try {
      draw();
    } finally {
      context.globalAlpha = alpha;
    }
  }

  pixels(count) {
    return count / this.camera.scale;
  }

  // Runs `build` on a new path, and then fills it, strokes it or both.
  paint({ fill, stroke, width = 1.5, dash = [] }, build) {
    const { context } = this;
    context.beginPath();
    build(context);
    if (fill) {
      context.fillStyle = fill;
      context.fill();
    }
    if (stroke) {
      context.strokeStyle = stroke;
      context.lineWidth = this.pixels(width);
      context.setLineDash(dash.map((length) => this.pixels(length)));
      context.stroke();
    }
  }

  line(points, style) {
    this.paint(style, (path) => points.forEach(([x, y]) => path.lineTo(x, y)));
  }

  circle([x, y], radius, style) {
    this.paint(style, (path) => path.arc(x, y, radius, 0, 2 * Math.PI));
  }

  // Asks for text at a point. `Labels.add` has the options.
  label(text, at, options) {
    if (!this.faint) this.labels.add(text, at, options);
  }
}
