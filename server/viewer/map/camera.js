// The camera: which part of the world the canvas shows, and the gestures that pan and zoom it.

const MIN_SCALE = 0.05;
const MAX_SCALE = 120;
const CLICK_SLOP = 5;
// Pixels at the top that a fitted map leaves for the legend.
const HEADROOM = 24;

export class Camera {
  x = 0;
  y = 0;
  scale = 20; // pixels to a metre
  // The size of the canvas, in CSS pixels. It is kept, since to read it may force a layout.
  width = 0;
  height = 0;
  // Called when the size has changed, in time to draw before the browser paints.
  onResize = null;
  // The last box that was fitted, and the view that this gave.
  #fitted = null;

  constructor(canvas) {
    this.canvas = canvas;
    this.#measure();
    new ResizeObserver(() => (this.#measure(), this.onResize?.())).observe(canvas);
  }

  // Whether the view is as `fit` left it.
  get fitted() {
    return ["x", "y", "scale"].every((key) => this[key] === this.#fitted?.[key]);
  }

  #measure() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (width === this.width && height === this.height) return;
    Object.assign(this, { width, height });
    if (this.fitted) this.fit(this.#fitted.box);
  }

  // The visible area as x0, y0, x1, y1. `margin` widens each side by that share of the view.
  area(margin = 0) {
    const across = (this.width / this.scale) * (0.5 + margin);
    const down = (this.height / this.scale) * (0.5 + margin);
    return [this.x - across, this.y - down, this.x + across, this.y + down];
  }

  toWorld({ offsetX, offsetY }) {
    const [x0, y0] = this.area();
    return [x0 + offsetX / this.scale, y0 + offsetY / this.scale];
  }

  toScreen([x, y]) {
    return [(x - this.x) * this.scale + this.width / 2, (y - this.y) * this.scale + this.height / 2];
  }

  // Shows the whole of a box, and goes on doing so at any size until the view is moved.
  fit(box) {
    this.#measure();
    const [x0, y0, x1, y1] = box;
    this.scale = Math.max(MIN_SCALE, Math.min(this.width / (x1 - x0), (this.height - HEADROOM) / (y1 - y0), 64) * 0.96) || MIN_SCALE;
    [this.x, this.y] = [(x0 + x1) / 2, (y0 + y1 - HEADROOM / this.scale) / 2];
    this.#fitted = { box, x: this.x, y: this.y, scale: this.scale };
  }

  zoom(factor, [x, y] = [this.x, this.y]) {
    const scale = Math.min(Math.max(this.scale * factor, MIN_SCALE), MAX_SCALE);
    this.x = x + ((this.x - x) * this.scale) / scale;
    this.y = y + ((this.y - y) * this.scale) / scale;
    this.scale = scale;
  }

  // Starts a frame: sizes and clears the canvas, and sets its context to draw in metres.
  begin(context) {
    const { canvas } = this;
    const [width, height] = [this.width, this.height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.resetTransform();
    context.clearRect(0, 0, width, height);
    const [x0, y0] = this.area();
    const scale = this.scale * devicePixelRatio;
    context.setTransform(scale, 0, 0, scale, -x0 * scale, -y0 * scale);
  }

  listen({ clicked, panned }) {
    const { canvas } = this;
    const pointers = new Map();
    let travelled = 0;
    canvas.onpointerdown = (event) => {
      if (event.button) return;
      travelled = pointers.size ? Infinity : 0;
      pointers.set(event.pointerId, event);
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      const last = pointers.get(event.pointerId);
      if (!last) return;
      pointers.set(event.pointerId, event);
      const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
      travelled += apart(event, last);
      const other = [...pointers.values()].find((pointer) => pointer !== event);
      if (other) {
        this.zoom(apart(event, other) / (apart(last, other) || 1));
      } else if (travelled > CLICK_SLOP) {
        this.x -= (event.clientX - last.clientX) / this.scale;
        this.y -= (event.clientY - last.clientY) / this.scale;
        panned();
      }
    };
    canvas.onpointerup = (event) => {
      if (pointers.delete(event.pointerId) && travelled <= CLICK_SLOP) clicked(this.toWorld(event));
    };
    canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
    const wheel = (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      this.zoom(Math.exp(-pixels / 500), this.toWorld(event));
    };
    canvas.addEventListener("wheel", wheel, { passive: false });
  }
}
