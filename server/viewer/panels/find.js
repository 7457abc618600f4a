// The box that finds an actor, a group or a place anywhere in the world.

import { byId, faint, make } from "../dom.js";

const MAX_FOUND = 12;

const labelOf = ({ kind, name, id }) => (kind === "group" ? [id, name].filter((part) => part !== null).join(" ") : (name ?? `#${id}`));

export class Find {
  #found = [];
  #chosen = 0;
  // The search for what is in the box now.
  #searching = Promise.resolve();

  constructor(viewer) {
    this.viewer = viewer;
    const box = byId("name");
    box.oninput = box.onfocus = () => (this.#searching = this.#search(box.value));
    box.onblur = () => this.#close();
    box.onkeydown = (event) => {
      const way = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (event.key === "Escape") box.blur();
      if (!way || !this.#found.length) return;
      event.preventDefault();
      this.#chosen = (this.#chosen + way + this.#found.length) % this.#found.length;
      this.#list();
    };
    // The box keeps the focus, or the list would close before the click.
    byId("found").onmousedown = (event) => event.preventDefault();
    byId("find").onsubmit = async (event) => {
      event.preventDefault();
      await this.#searching;
      if (this.#found.length) this.#go(this.#found[this.#chosen]);
    };
  }

  async #search(typed) {
    const { viewer } = this;
    const text = typed.trim();
    const found = text ? await viewer.attempt(() => viewer.client.query("find", { text, limit: MAX_FOUND })) : undefined;
    if (typed !== byId("name").value) return;
    [this.#found, this.#chosen] = [found ?? [], 0];
    if (found && document.activeElement === byId("name")) this.#list();
    else this.#close();
  }

  #list() {
    const option = (found, at) =>
      make("button", { type: "button", role: "option", tabIndex: -1, ariaSelected: at === this.#chosen, onclick: () => this.#go(found) }, labelOf(found), make("span", { className: "faint" }, found.kind));
    byId("found").replaceChildren(...(this.#found.length ? this.#found.map(option) : [faint("Nothing has that name.")]));
    [byId("found").hidden, byId("name").ariaExpanded] = [false, true];
    byId("found").children[this.#chosen].scrollIntoView({ block: "nearest" });
  }

  #close() {
    [byId("found").hidden, byId("name").ariaExpanded] = [true, false];
  }

  #go(found) {
    byId("name").blur();
    this.viewer.navigation.toFound(found);
  }
}
