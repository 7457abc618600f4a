// The list of overlays, by group. It offers only those that this world has anything for.

import { byId, heading, make, render } from "../dom.js";
import { OVERLAYS } from "../overlays/overlays.js";

const STORAGE_KEY = "overlays";

export class OverlayList {
  // Once offered, an overlay stays for as long as the world does, so the list does not flicker.
  #offered = new Set();

  constructor(viewer) {
    this.viewer = viewer;
    const chosen = new Map(JSON.parse(sessionStorage.getItem(STORAGE_KEY)));
    for (const overlay of OVERLAYS) overlay.on = chosen.get(overlay.name) ?? overlay.on;
  }

  reset() {
    this.#offered.clear();
  }

  #checkbox(overlay) {
    const onchange = ({ target }) => {
      overlay.on = target.checked;
      sessionStorage.setItem(STORAGE_KEY, JSON.stringify(OVERLAYS.map(({ name, on }) => [name, on])));
    };
    return make("label", {}, make("input", { type: "checkbox", checked: overlay.on, onchange }), ` ${overlay.name}`);
  }

  show() {
    for (const overlay of OVERLAYS) if (!this.#offered.has(overlay) && overlay.offered(this.viewer)) this.#offered.add(overlay);
    const offered = OVERLAYS.filter((overlay) => this.#offered.has(overlay));
    render(byId("overlays"), offered.map(({ name }) => name), () =>
      [...new Set(offered.map(({ group }) => group))].flatMap((name) => [heading(name), ...offered.filter(({ group }) => group === name).map((overlay) => this.#checkbox(overlay))]),
    );
  }
}
