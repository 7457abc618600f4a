// The timeline: the controls that wind a recording, or the last minutes of a live world.

import { byId, make, render, seconds, setText } from "../dom.js";
import { showMarks, showTracks } from "./lanes.js";
import { showState } from "./state.js";

// The lengths of time, in seconds, that the timeline can be zoomed to.
const SPANS = [[Infinity, "All"], [300, "5 min"], [60, "1 min"], [10, "10 s"]];
const FETCH_AGAIN_MS = 600;
const PIXELS_A_MARK = 12;
const NO_LANES = { marks: [], track: null, indexed: 1 };

export class Timeline {
  #held = false;
  // Whether the box has something that the user has typed and not yet entered.
  #typed = false;
  // The clocks at the two ends of what is shown.
  #window = [0, 0];
  #lanes = NO_LANES;
  #asked = { key: null, when: 0, busy: false };

  constructor(viewer) {
    this.viewer = viewer;
    const [slider, box] = [byId("scrub"), byId("seek")];
    slider.oninput = () => this.wind(slider.valueAsNumber);
    slider.onpointerdown = () => (this.#held = true);
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => (this.#held = false));
    box.oninput = () => (this.#typed = true);
    box.onblur = () => (this.#typed = false);
    box.onchange = () => {
      this.#typed = false;
      if (box.value) this.wind(this.#within(Math.round(box.valueAsNumber * this.#rate)));
    };
    box.onkeydown = (event) => {
      const way = { ArrowUp: 1, ArrowDown: -1 }[event.key];
      if (!way) return;
      event.preventDefault();
      this.#typed = false;
      this.nudge(way * (event.shiftKey ? this.#rate : 1));
    };
    byId("span").append(...SPANS.map(([value, text]) => make("option", { value }, text)));
    byId("span").onchange = () => (this.#window = [0, 0]);
    byId("step-back").onclick = () => this.nudge(-1);
    byId("live").onclick = () => viewer.link.goLive();
  }

  reset() {
    [this.#lanes, this.#asked.key] = [NO_LANES, null];
  }

  get #rate() {
    return this.viewer.client.welcome.rate;
  }

  get isLive() {
    return !this.viewer.status.recording;
  }

  // The `first` and `last` clock that can be wound to, or null.
  get extent() {
    const { recording, history } = this.viewer.status;
    return recording ?? history ?? null;
  }

  get #position() {
    return this.viewer.link.wanted ?? this.viewer.clock;
  }

  #within(clock) {
    const { first = clock, last = clock } = this.extent ?? {};
    return Math.min(Math.max(clock, first), last);
  }

  nudge(ticks) {
    if (!this.isLive || ticks < 0) this.wind(this.#within(this.#position + ticks));
  }

  async wind(clock) {
    const { viewer, extent } = this;
    if (!extent) viewer.notify(`This world cannot be wound back. ${viewer.status.no_history}`);
    else if (clock < extent.first) viewer.notify(`That was before ${seconds(extent.first, this.#rate)}, which is the earliest moment that is kept.`);
    else {
      const winding = viewer.attempt(() => viewer.link.wind(clock, !viewer.liveStatus.recording));
      this.show();
      await winding;
    }
  }

  // A zoomed window stays where it is until the playhead leaves it.
  #moveWindow({ first, last }, position) {
    const span = Number(byId("span").value) * this.#rate;
    const [from, to] = this.#window;
    if (span >= last - first) this.#window = [first, last];
    else if (this.isLive || to - from !== span || position < from || position > to) {
      const start = Math.min(Math.max(Math.round(position - span / 2), first), last - span);
      this.#window = [start, start + span];
    }
  }

  async #fetchLanes() {
    const { viewer, viewer: { client, link, selected } } = this;
    const [first, last] = this.#window;
    const buckets = Math.max(Math.floor(byId("lanes").clientWidth / PIXELS_A_MARK), 1);
    const request = { op: "timeline", actor: selected, first, last, buckets };
    // Commands add marks to a live world even while it is paused.
    const [key, asked] = [JSON.stringify([request, client.welcome.world]), this.#asked];
    const due = (key !== asked.key || this.isLive || this.#lanes.indexed < 1) && performance.now() - asked.when > FETCH_AGAIN_MS;
    if (asked.busy || link.wanted !== null || !(due || asked.selected !== selected)) return;
    Object.assign(asked, { key, selected, busy: true });
    const lanes = await viewer.attempt(async () => {
      const own = await client.request(request);
      // The live world knows its marks and tracks at once, while the past has to replay them.
      return own.indexed < 1 && link.past ? { ...(await link.live.request(request)), indexed: own.indexed } : own;
    });
    Object.assign(asked, { busy: false, when: performance.now() });
    this.#lanes = { ...(lanes ?? NO_LANES), selected };
  }

  // What is known of the selected actor's time in the world, or null.
  get track() {
    return this.#lanes.selected === this.viewer.selected ? this.#lanes.track : null;
  }

  show() {
    const { viewer, extent } = this;
    const [rate, position] = [this.#rate, this.#position];
    const [slider, box] = [byId("scrub"), byId("seek")];
    for (const id of ["scrub", "seek", "step-back", "span"]) byId(id).disabled = !extent;
    // The box stands still while it has the focus in a running world, so that it can be typed in.
    if (!viewer.link.past && !byId("live").hidden) box.blur();
    byId("live").hidden = !viewer.link.past;
    if (!this.#typed && !(box === document.activeElement && this.isLive && !viewer.status.paused)) {
      const text = (position / rate).toFixed(2);
      if (box.value !== text) box.value = text;
    }
    setText(byId("clock"), `tick ${viewer.client.mirror.tick}`);
    setText(byId("length"), viewer.status.recording ? `of ${seconds(extent.last, rate)}` : "");
    showState(viewer, this.#lanes.indexed);
    byId("playhead").hidden = !extent;
    if (!extent) {
      for (const id of ["marks", "step-track", "alert-track"]) render(byId(id), null, () => []);
      return;
    }
    // The scale must not slide under a drag.
    if (!this.#held) this.#moveWindow(extent, position);
    const [min, max] = this.#window;
    if (!this.#held) Object.assign(slider, { min, max, value: this.isLive && viewer.link.wanted === null ? max : position });
    const share = (clock) => Math.min(Math.max((clock - min) / (max - min || 1), 0), 1);
    byId("playhead").style.left = `${100 * share(slider.valueAsNumber)}%`;
    this.#fetchLanes();
    const scale = { share, min, max, rate, pixels: byId("lanes").clientWidth };
    showMarks(viewer, this.#lanes.marks, scale);
    showTracks(viewer, this.track, scale);
  }
}
