// The button that names the world shown, and the list of worlds that it opens.

import { byId, counted, make, render, setText } from "../dom.js";
import { addressOf, nameWorld } from "../link/address.js";

const COLUMNS = ["name", "server", "state", "actors", "clients"];

export class WorldList {
  // The rows, by name. They are kept, so that a refresh takes no focus and loses no click.
  #rows = new Map();

  constructor(viewer) {
    this.viewer = viewer;
    byId("worlds").ontoggle = ({ newState }) => {
      if (newState !== "open") return;
      viewer.directory.expire();
      this.show();
      byId("world-rows").querySelector("[aria-current=page]")?.scrollIntoView({ block: "nearest" });
    };
    byId("world-filter").oninput = () => this.show();
    // With no list, a name can still be typed.
    byId("world-search").onsubmit = (event) => {
      event.preventDefault();
      const typed = byId("world-filter").value.trim();
      if (typed) location.assign(addressOf((viewer.directory.find(typed) ?? this.#matching[0])?.name ?? typed));
    };
  }

  get isOpen() {
    return byId("worlds").matches(":popover-open");
  }

  open() {
    byId("worlds").showPopover();
  }

  get #matching() {
    const words = byId("world-filter").value.toLowerCase().split(/\s+/);
    return this.viewer.directory.worlds.filter(({ name, server, state }) => words.every((word) => `${name} ${server} ${state}`.toLowerCase().includes(word)));
  }

  #row(world) {
    if (!this.#rows.has(world.name)) this.#rows.set(world.name, make("a", { href: addressOf(world.name) }, ...COLUMNS.map(() => make("span"))));
    const row = this.#rows.get(world.name);
    COLUMNS.forEach((column, at) => setText(row.children[at], (world[column] ?? "").toLocaleString("en")));
    return Object.assign(row, { className: `world ${world.state}`, title: world.error ?? world.scenario ?? "", ariaCurrent: world.name === this.viewer.link.world ? "page" : null });
  }

  show() {
    const { directory, link: { world } } = this.viewer;
    if (directory.several && world !== undefined && byId("world-name").textContent !== world) {
      Object.assign(byId("world-name"), { textContent: world, title: `${world}: choose another world`, hidden: false });
      document.title = `${world} · Garrison`;
      nameWorld(world);
    }
    if (!this.isOpen) return;
    const { worlds, error } = directory;
    const rows = this.#matching.map((one) => this.#row(one));
    render(byId("world-rows"), rows.map(({ href }) => href), () => rows);
    for (const [name, row] of this.#rows) if (!row.isConnected) this.#rows.delete(name);
    const count = `${rows.length < worlds.length ? `${rows.length} of ` : ""}${counted(worlds.length, "world")}${error ? ", as last heard" : ""}`;
    setText(byId("world-count"), worlds.length ? count : "No list yet. Type a name, and press Enter.");
  }
}
