// Everything round the map: puts the panels together, and shows them after each poll.

import { byId, options, render } from "../dom.js";
import { Banners } from "./banners.js";
import { showBattles } from "./battles.js";
import { Controls } from "./controls.js";
import { Find } from "./find.js";
import { showGroup } from "./group.js";
import { showKnowledge } from "./knowledge.js";
import { showLegend } from "./legend.js";
import { OverlayList } from "./overlay_list.js";
import { showPopulation } from "./population.js";
import { showState } from "./state.js";
import { showSummary } from "./summary.js";
import { Tabs } from "./tabs.js";
import { showTimings } from "./timings.js";
import { TreePanel } from "./tree.js";
import { WorldList } from "./world_list.js";

export class Page {
  tabs = new Tabs();
  #subject = null;

  constructor(viewer) {
    this.viewer = viewer;
    this.banners = new Banners(viewer);
    this.controls = new Controls(viewer);
    this.find = new Find(viewer);
    this.overlays = new OverlayList(viewer);
    this.tree = new TreePanel();
    this.worlds = new WorldList(viewer);
    const covering = [byId("legend"), document.querySelector("footer")];
    const measure = new ResizeObserver(() => (viewer.reserved = covering.map((box) => [box.offsetLeft, box.offsetTop, box.offsetWidth, box.offsetHeight])));
    for (const box of [...covering, byId("map")]) measure.observe(box);
  }

  reset() {
    this.overlays.reset();
  }

  showWorlds() {
    this.worlds.show();
    this.banners.showTrouble();
  }

  showStatus() {
    this.banners.showStatus();
    this.controls.show();
  }

  show() {
    const { viewer, tabs, viewer: { selection, selected, group, survey } } = this;
    const subject = selected ?? (group === null ? null : `group ${group}`);
    // On a small screen, a new selection comes to the front.
    if (subject !== null && subject !== this.#subject) tabs.showUpper();
    this.#subject = subject;
    tabs.offer({ state: subject !== null, tree: selected !== null, knows: selected !== null, battles: viewer.battles.length + viewer.sieges.length > 0 });

    showSummary(viewer);
    showState(viewer);
    showGroup(viewer);
    byId("position").hidden = byId("tree-controls").hidden = !selection;
    if (tabs.shows("tree")) this.tree.show(selection?.why);
    if (tabs.shows("knows")) showKnowledge(viewer);
    if (tabs.shows("battles")) showBattles(viewer);
    if (tabs.shows("world")) showPopulation(viewer), showTimings(viewer.status.tick_ms);

    showLegend(viewer);
    render(byId("sides"), viewer.sides.names, options);
    viewer.floors.show();
    viewer.daylight.show(viewer.client.mirror.actors.get(viewer.player));
    if (survey.isSlowPoll) this.overlays.show();
    this.controls.showTool();
    this.banners.showWorld();
  }
}
