// The tabs of the side panel. A large screen has two panes, each with its own tabs. A small one
// has one row of tabs, and shows one pane at a time.

import { byId, make } from "../dom.js";

const PANES = {
  upper: { state: "State", tree: "Tree", knows: "Knows" },
  lower: { events: "Events", battles: "Battles", world: "World" },
};
const compact = matchMedia("(max-width: 760px), (max-height: 540px)");

export class Tabs {
  #chosen = { upper: "state", lower: sessionStorage.getItem("tab") ?? "events" };
  #front = "lower";
  #offered = { state: false, tree: false, knows: false, battles: false };
  #buttons = {};
  #enlarge = make("button", { id: "enlarge", title: "Make the panel larger or smaller", ariaLabel: "Make the panel larger or smaller", onclick: () => document.body.classList.toggle("enlarged") }, "⇕");

  constructor() {
    for (const [name, title] of Object.values(PANES).flatMap(Object.entries)) {
      this.#buttons[name] = make("button", { role: "tab", onclick: () => this.choose(name) }, title);
    }
    compact.onchange = () => this.#arrange();
    this.#arrange();
  }

  #arrange() {
    const buttons = (pane) => Object.keys(PANES[pane]).map((name) => this.#buttons[name]);
    document.body.classList.toggle("compact", compact.matches);
    byId("upper-tabs").replaceChildren(...buttons("upper"), ...(compact.matches ? [...buttons("lower"), this.#enlarge] : []));
    if (!compact.matches) byId("lower-tabs").replaceChildren(...buttons("lower"));
    byId("subject")[compact.matches ? "before" : "after"](byId("upper-tabs"));
    this.#show();
  }

  choose(name) {
    this.#front = name in PANES.upper ? "upper" : "lower";
    this.#chosen[this.#front] = name;
    sessionStorage.setItem("tab", this.#chosen.lower);
    this.#show();
  }

  // It leaves the lower pane in front if that is where the selection was made.
  showUpper() {
    if (!byId("world").matches(":hover, :focus-within")) this.#front = "upper";
  }

  // Says which tabs have anything to show. Those that are not named always do.
  offer(offered) {
    this.#offered = offered;
    this.#show();
  }

  #current(pane) {
    return [this.#chosen[pane], ...Object.keys(PANES[pane])].find((name) => this.#offered[name] ?? true);
  }

  get #frontPane() {
    return this.#current("upper") ? this.#front : "lower";
  }

  shows(name) {
    return Object.keys(PANES).some((pane) => this.#current(pane) === name && (!compact.matches || pane === this.#frontPane));
  }

  #show() {
    const aside = document.querySelector("aside");
    aside.classList.toggle("lower", this.#frontPane === "lower");
    aside.classList.toggle("empty", !this.#current("upper"));
    byId("upper-tabs").hidden = !compact.matches && !this.#current("upper");
    for (const [name, button] of Object.entries(this.#buttons)) {
      Object.assign(button, { hidden: !(this.#offered[name] ?? true), ariaSelected: this.shows(name) });
      byId(`${name}-tab`).hidden = !this.shows(name);
    }
  }
}
