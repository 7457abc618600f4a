// The timeline: a slider that seeks to any tick of a recording.

import { byId } from "../dom.js";

export class Timeline {
  #wanted = null;
  #held = false;

  constructor(viewer) {
    this.viewer = viewer;
    const [slider, box] = [byId("scrub"), byId("seek")];
    slider.oninput = () => this.#seek(slider.valueAsNumber);
    slider.onpointerdown = () => (this.#held = true);
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => (this.#held = false));
    box.onchange = () => {
      if (box.value) this.#seek(Math.min(Math.max(Math.round(box.valueAsNumber), Number(box.min)), Number(box.max)));
      box.blur();
    };
  }

  // Sends one seek at a time. A drag asks for more than the server can replay; only the last
  // matters.
  async #seek(tick) {
    const { viewer, viewer: { client } } = this;
    const busy = this.#wanted !== null;
    this.#wanted = tick;
    if (busy) return;
    await viewer.attempt(async () => {
      await client.pause();
      do await client.request({ op: "seek", tick: (tick = this.#wanted) });
      while (tick !== this.#wanted);
    });
    this.#wanted = null;
  }

  show(recording, tick, rate) {
    byId("timeline").hidden = !recording;
    if (!recording) return;
    const { first, last, exactly } = recording;
    for (const input of [byId("scrub"), byId("seek")]) {
      Object.assign(input, { min: first, max: last });
      const typing = input.type === "number" && input === document.activeElement;
      if (!typing && !this.#held) input.value = this.#wanted ?? tick;
    }
    byId("length").textContent = `of ${last} (${(last / rate).toFixed(1)} s)`;
    byId("inexact").hidden = exactly;
  }
}
