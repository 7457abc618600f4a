// Follows the pointer on the screen. Its place in the world changes whenever the camera moves.

export class Pointer {
  shift = false;
  #last = null;

  constructor(camera) {
    this.camera = camera;
    const note = (event) => ([this.#last, this.shift] = [event, event.shiftKey]);
    for (const kind of ["pointermove", "pointerdown"]) addEventListener(kind, note, { capture: true });
  }

  // The [x, y] that is under the pointer now, or null if the pointer is not over the map.
  get at() {
    if (!this.#last) return null;
    const { left, top, width, height } = this.camera.canvas.getBoundingClientRect();
    const [offsetX, offsetY] = [this.#last.clientX - left, this.#last.clientY - top];
    return offsetX < 0 || offsetY < 0 || offsetX > width || offsetY > height ? null : this.camera.toWorld({ offsetX, offsetY });
  }
}
