// The Spawn tool, with its choice of type and side.

import { byId, make } from "../dom.js";
import { recall, remember } from "./remembered.js";

const tidy = (name) => name.trim().replace(/\s+/g, " ");

export class SpawnTool {
  hint = "Click to spawn an actor of this type and side.";
  keys = [["Click", "Spawn an actor of the chosen type and side"]];

  constructor(viewer) {
    this.viewer = viewer;
    byId("spawn-side").value = recall("side") ?? byId("spawn-side").value;
    byId("spawn-side").addEventListener("input", ({ target }) => remember("side", target.value));
    byId("spawn-type").addEventListener("change", ({ target }) => remember("type", target.value));
  }

  showTypes(types) {
    const list = byId("spawn-type");
    const names = Object.keys(types ?? {}).sort((a, b) => types[a].player - types[b].player);
    const chosen = [recall("type"), list.value, names[0]].find((name) => names.includes(name));
    // Building the list again would close it under the user's pointer.
    if (String(names) !== String([...list.options].map(({ value }) => value))) {
      list.replaceChildren(...names.map((value) => make("option", { value }, value)));
    }
    list.value = chosen;
  }

  // The side that was typed, spelt as the world spells it. Any other spelling would be a new side,
  // hostile to the one that was meant.
  get #side() {
    const { client, sides, security } = this.viewer;
    const typed = tidy(byId("spawn-side").value);
    const known = [...client.welcome.sides, ...Object.keys(security?.sides ?? {}), ...sides.names];
    return known.includes(typed) ? typed : (known.find((side) => tidy(side).toLowerCase() === typed.toLowerCase()) ?? typed);
  }

  async click(at) {
    const [{ viewer }, side] = [this, this.#side];
    if (!side) return viewer.notify("Type a side to spawn on.");
    remember("side", (byId("spawn-side").value = side));
    const spawned = await viewer.command({ do: "spawn", type: byId("spawn-type").value, side, at });
    // The next click may come before a frame has the new side.
    if (spawned) viewer.sides.style(side);
  }
}
