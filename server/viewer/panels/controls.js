// The buttons that run the clock, the keys of the page, and the list of those keys.

import { byId, heading, make, render, row, setText } from "../dom.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8];
const PAGE_KEYS = [
  ["Space", "Pause or resume"],
  [", and .", "Back or forward one tick"],
  ["End", "Back to the live world"],
  ["+, - and 0", "Zoom in, zoom out, see the whole map"],
  ["[ and ]", "The floor below, or above"],
  ["/", "Find"],
  ["Escape", "Clear the selection"],
  ["?", "This list"],
];

export class Controls {
  constructor(viewer) {
    this.viewer = viewer;
    byId("pause").onclick = () => viewer.attempt(async () => Object.assign(viewer.status, await (viewer.status.paused ? viewer.client.resume() : viewer.client.pause())));
    byId("step").onclick = () => viewer.attempt(() => Promise.all([viewer.client.pause(), viewer.client.step()]));
    byId("speed").onchange = ({ target }) => viewer.attempt(() => viewer.client.request({ op: "speed", speed: Number(target.value) }));
    byId("weather").onchange = ({ target }) => viewer.command({ do: "weather", weather: target.value });
    byId("break").onchange = () => viewer.setBreak();
    byId("remove").onclick = () => viewer.command({ do: "remove", actor: viewer.selected });
    byId("back").onclick = () => viewer.navigation.back();
    this.#returnFocusToMap();
    this.#bindKeys();
  }

  // A control that was used with the pointer gives up the focus, so that keys reach the map again.
  #returnFocusToMap() {
    let byPointer = false;
    addEventListener("pointerdown", () => (byPointer = true));
    addEventListener("keydown", () => (byPointer = false), { capture: true });
    addEventListener("change", ({ target }) => byPointer && target.matches("select") && target.blur());
    addEventListener("click", ({ target }) => byPointer && target.closest("button, [type=checkbox]")?.blur());
  }

  #bindKeys() {
    const { viewer, viewer: { camera, floors } } = this;
    const keys = {
      " ": () => byId("pause").click(),
      ".": () => byId("step").click(),
      ",": () => byId("step-back").click(),
      End: () => viewer.link.goLive(),
      "+": () => camera.zoom(1.3),
      "=": () => camera.zoom(1.3),
      "-": () => camera.zoom(1 / 1.3),
      0: () => camera.fit(viewer.worldMap.box),
      "]": () => floors.move(1),
      "[": () => floors.move(-1),
      PageUp: () => floors.move(1),
      PageDown: () => floors.move(-1),
      "/": () => byId("name").select(),
      "?": () => byId("keys").togglePopover(),
      Escape: () => viewer.select(null),
    };
    addEventListener("keydown", (event) => {
      const { target, key } = event;
      const sliding = target.matches("[type=range]") && /^(Arrow|Page|Home)/.test(key);
      const typing = target.matches("select, input:not([type=checkbox], [type=range])");
      const pressing = key === " " && target.matches("button, [type=checkbox]");
      const closing = key === "Escape" && document.querySelector(":popover-open");
      if (sliding || typing || pressing || closing || event.ctrlKey || event.metaKey || event.altKey || !viewer.worldMap || !viewer.types) return;
      if (viewer.tools.press(event) || (keys[key]?.(), key in keys)) event.preventDefault();
    });
  }

  show() {
    const { client, status, tools, link } = this.viewer;
    const [trusted, live] = [client.welcome.role !== "viewer", !status.recording && !link.past];
    for (const id of ["pause", "step", "speed", "break"]) byId(id).disabled = live && !trusted;
    byId("weather").disabled = byId("remove").hidden = !(trusted && live);
    tools.allow(trusted && live);
    setText(byId("pause"), status.paused ? "Resume" : "Pause");
    render(byId("speed"), status.speed, (speed) =>
      [...new Set([...SPEEDS, speed])].sort((a, b) => a - b).map((value) => make("option", { value, selected: value === speed }, `${value}×`)),
    );
  }

  showTool() {
    const { tools, security: { weather, weathers } } = this.viewer;
    render(byId("weather"), [weather, weathers], () => Object.keys(weathers).map((value) => make("option", { value, selected: value === weather }, value)));
    setText(byId("hint"), tools.hint);
    const rows = (keys) => keys.map(([key, does]) => row(make("kbd", {}, key), does));
    render(byId("keys"), [tools.current, tools.keys], ([name, keys]) => [...(keys.length ? [heading(name), ...rows(keys)] : []), heading("Anywhere"), ...rows(PAGE_KEYS)]);
  }
}
