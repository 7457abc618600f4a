// Follows the hour and the ambient light, and shows them and the player's light gem.

import { byId, clockTime, percent } from "../dom.js";

// Metres. In the dark, the viewer subscribes at least this far past the view.
const MIN_REACH = 12;

export class Daylight {
  hour = 0;
  ambient = 1;
  // Whether this world has been seen to have darkness or lamps.
  matters = false;
  #widest = MIN_REACH;

  // How far outside the view a lamp or a torch may be, and still light it.
  get reach() {
    return this.ambient < 1 ? this.#widest : 0;
  }

  async update(client) {
    const { hour, ambient } = await client.query("light");
    Object.assign(this, { hour, ambient });
    const lamps = [...client.mirror.things.values()].filter(({ kind }) => kind === "light");
    this.matters ||= ambient < 1 || lamps.length > 0;
    for (const { radius } of lamps) this.#widest = Math.max(this.#widest, radius);
  }

  show(player) {
    byId("hour").hidden = !this.matters;
    if (this.matters) byId("hour").textContent = `${clockTime(this.hour)} · light ${percent(this.ambient)}`;
    const gem = byId("gem");
    gem.hidden = !(player?.alive && (this.matters || player.exposure < 1));
    if (gem.hidden) return;
    gem.textContent = `Exposure ${percent(player.exposure)}`;
    gem.style.setProperty("--exposure", percent(player.exposure));
  }
}
