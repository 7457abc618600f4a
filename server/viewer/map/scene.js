// Draws one frame of the map: the ground, the overlays and the actors.

import { Figures, typeOf } from "./figures.js";
import { OVERLAYS } from "../overlays/overlays.js";
import { drawActors } from "./actors.js";
import { drawMark, isMarkShown } from "./mark.js";

// The camera keeps a steered player at least this share of the view from each edge.
const PLAYER_MARGIN = 0.3;

// The opacity of what is on another floor.
const FAINT = 0.25;

// With no frame and no input for this long, nothing moves, and the map is drawn only now and then.
const AWAKE_MS = 1000;
const IDLE_FRAME_MS = 150;

// Returns a function that lists the things of some kinds.
function byKind(things) {
  const lists = new Map();
  for (const thing of things.values()) {
    if (!lists.has(thing.kind)) lists.set(thing.kind, []);
    lists.get(thing.kind).push(thing);
  }
  return (...kinds) => kinds.flatMap((kind) => lists.get(kind) ?? []);
}

export class Scene {
  #figures = new Figures();
  #failed = new Set();
  #awakeUntil = 0;
  #drawnAt = 0;

  constructor(viewer) {
    this.viewer = viewer;
    viewer.camera.onResize = () => this.draw();
  }

  start() {
    const onInput = ({ type, buttons }) => (type !== "pointermove" || buttons) && this.wake();
    for (const input of ["pointermove", "pointerup", "wheel", "keydown"]) addEventListener(input, onInput, { capture: true, passive: true });
    const frame = () => {
      requestAnimationFrame(frame);
      const now = performance.now();
      if (now < this.#awakeUntil || isMarkShown(this.viewer.marked, now) || now - this.#drawnAt > IDLE_FRAME_MS) this.draw();
    };
    frame();
  }

  wake() {
    this.#awakeUntil = performance.now() + AWAKE_MS;
  }

  // A crowd that is not interpolated needs drawing only once for each frame from the server.
  onFrame() {
    if (this.#figures.smooth || this.viewer.following || this.viewer.tools.steering) this.wake();
    else this.#drawnAt = -Infinity;
  }

  #moveCamera(selection, now) {
    const { camera, client: { mirror }, tools, player } = this.viewer;
    if (selection && this.viewer.following) {
      [camera.x, camera.y] = [selection.pose.x, selection.pose.y];
    } else if (tools.steering && mirror.actors.has(player)) {
      const { x, y } = mirror.pose(mirror.actors.get(player), now);
      const [x0, y0, x1, y1] = camera.area(PLAYER_MARGIN - 0.5);
      camera.x += Math.min(x - x0, 0) + Math.max(x - x1, 0);
      camera.y += Math.min(y - y0, 0) + Math.max(y - y1, 0);
    }
  }

  draw() {
    const { viewer } = this;
    const { client: { mirror, welcome }, camera, painter, worldMap, types, sides, selected, player, security, traces, spawning, lastTalk } = viewer;
    if (!worldMap || !security || !welcome || !camera.width || !camera.height) return;
    const now = (this.#drawnAt = performance.now());
    const actor = viewer.selection && (mirror.actors.get(selected) ?? viewer.selection.actor);
    const selection = actor && { ...viewer.selection, actor, pose: mirror.pose(actor, now), type: typeOf(types, actor) };
    this.#moveCamera(selection, now);
    const played = mirror.actors.get(player);
    viewer.floors.follow(viewer.tools.playing ? played : (actor ?? played));
    this.#figures.update(viewer, now);
    const { shown, elsewhere } = this.#figures;
    const { group, packs, sieges } = viewer;
    const things = byKind(mirror.things);
    const scene = { painter, worldMap, mirror, things, types, sides, selected, player, selection, security, traces, spawning, lastTalk, now, group, packs, sieges, rate: welcome.rate, ambient: viewer.daylight.ambient };
    camera.begin(painter.context);
    painter.labels.begin();
    worldMap.draw(painter);
    const overlays = OVERLAYS.filter(({ on, ofSelected }) => on && (selection || !ofSelected));
    if (worldMap.map.floors.length > 1) {
      painter.faint = true;
      painter.faded(FAINT, () => this.#drawPass({ ...scene, figures: elsewhere, here: (what) => !worldMap.shows(what) }, overlays.filter(({ byFloor }) => byFloor)));
      painter.faint = false;
    }
    this.#drawPass({ ...scene, figures: shown, here: (what) => worldMap.shows(what) }, overlays);
    drawMark(painter, viewer.marked, now);
    painter.labels.finish(viewer.reserved ?? [], now);
  }

  #drawPass(scene, overlays) {
    for (const overlay of overlays) if (!overlay.above) this.#drawOverlay(overlay, scene);
    drawActors(scene);
    for (const overlay of overlays) if (overlay.above) this.#drawOverlay(overlay, scene);
  }

  // A mistake in one overlay is logged once, and the rest of the map is still drawn.
  #drawOverlay(overlay, scene) {
    try {
      overlay.draw(scene);
    } catch (error) {
      if (!this.#failed.has(overlay)) console.error(`The overlay "${overlay.name}" failed:`, error);
      this.#failed.add(overlay);
    }
  }
}
