// The Play tool: drops a player into the world, and gives it the user's clicks and keys.

import { refusalInWords } from "../events/wording.js";
import { HeldKeys } from "./held_keys.js";
import { PLAYER, isPlayable, rememberPlayer } from "../link/identity.js";
import { PLAY_KEYS, actionOf } from "./play_keys.js";
import { actorsNearClick, firstSeen, isEnemyOf, isOnFigure } from "./picking.js";
import { recall, remember } from "./remembered.js";

export class PlayTool {
  #creeping = false;
  #spawning = false;
  #watched = new WeakSet();

  constructor(viewer, tools) {
    this.viewer = viewer;
    this.tools = tools;
    this.held = new HeldKeys(viewer);
  }

  // The living player, if it may be given orders.
  get player() {
    const { client, player, types } = this.viewer;
    const actor = client.mirror.actors.get(player);
    return this.tools.commands && actor?.alive && types?.[actor.type]?.player ? actor : null;
  }

  get #identity() {
    return `${this.viewer.client.welcome?.world} ${this.viewer.player}`;
  }

  get died() {
    const actor = this.viewer.client.mirror.actors.get(this.viewer.player);
    return actor ? !actor.alive : recall("died") === this.#identity;
  }

  // Notes a death as its frame arrives, since the corpse may be gone by the next.
  watchForDeath() {
    const { viewer, viewer: { client } } = this;
    if (this.#watched.has(client)) return;
    this.#watched.add(client);
    client.on("frame", ({ events }) => {
      if (client !== viewer.client || !this.tools.commands) return;
      const actor = client.mirror.actors.get(viewer.player);
      const dead = actor ? !actor.alive : events.some((event) => event.kind === "died" && event.actor === viewer.player);
      const known = recall("died") === this.#identity;
      if (dead && !known) remember("died", this.#identity);
      if (actor?.alive && known) remember("died", "");
    });
  }

  // The world that the player is on its way to, if the viewer is to follow it there.
  get #boundFor() {
    const { escort, feed, player } = this.viewer;
    return player !== null && escort.actor === player ? feed.stream.departureOf(player)?.world : undefined;
  }

  get #gait() {
    return this.tools.pointer.shift ? "run" : this.#creeping ? "creep" : "walk";
  }

  get hint() {
    if (this.player?.hidden) return "Hidden, and forgotten by all: WASD to move, H to come out.";
    if (this.player) return `WASD or click to ${this.#gait}; click an enemy, or F, to attack.`;
    if (this.#boundFor) return `The player is on its way to ${this.#boundFor}.`;
    return this.died ? "The player has died. Click to drop in again." : "Click to drop in as a player.";
  }

  get keys() {
    return this.player ? PLAY_KEYS : [["Click", "Drop in as a player"]];
  }

  async #dropIn(at) {
    const { viewer, viewer: { client } } = this;
    // The previous player may still be alive, but out of view or not yet in a frame.
    const found = viewer.player && (await client.query("actor", { actor: viewer.player }).catch(() => null));
    const last = isPlayable(found) ? found : null;
    if (!this.tools.commands) return;
    if (last?.alive) return client.command({ do: "move", actor: last.id, to: at, gait: this.#gait });
    viewer.player = (await client.command({ do: "spawn", ...PLAYER, at })).id;
    rememberPlayer(client, viewer.player);
    remember("died", "");
    // The corpse may have gone by itself in the meantime.
    if (last) await client.command({ do: "remove", actor: last.id }).catch(() => {});
  }

  // A click near an enemy in sight is meant for it. Anyone else has to be clicked on exactly.
  async #orderAt(player, at) {
    const { viewer } = this;
    const near = actorsNearClick(viewer, at, (actor) => actor.alive && actor.id !== player.id && actor.id !== player.attached_to && viewer.worldMap.shows(actor));
    const move = { do: "move", actor: player.id, to: at, gait: this.#gait };
    const target = near[0] && isOnFigure(viewer, at, near[0]) ? near[0] : await firstSeen(viewer, player, near.filter((actor) => isEnemyOf(viewer, player, actor)));
    return target ? { do: "attack", actor: player.id, target: target.id } : move;
  }

  async click(at) {
    const { player } = this;
    if (this.#spawning || this.#boundFor) return;
    if (player) return this.tools.order(() => this.#orderAt(player, at));
    this.#spawning = true;
    await this.viewer.attempt(() => this.#dropIn(at), refusalInWords);
    this.#spawning = false;
  }

  // Returns whether the key was the player's.
  press({ code, repeat }) {
    const { viewer, player, tools } = this;
    if (!player) return false;
    const action = actionOf(code, viewer.types[player.type]);
    if (action && !repeat) {
      const under = tools.pointer.at;
      tools.order(() => action(viewer, player, under && viewer.worldMap.pointAt(under)));
    }
    if (code === "KeyC" && !repeat) this.#creeping = !this.#creeping;
    const handled = this.held.press(code) || code === "KeyC" || Boolean(action);
    this.sendHeld();
    return handled;
  }

  sendHeld() {
    this.held.send(this.player, this.#gait);
  }
}
