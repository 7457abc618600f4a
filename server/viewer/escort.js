// Follows one actor from world to world.
//
// The server carries a connection along with the actor that its subscription follows. So the viewer
// follows only the one that the user is with, and is never carried off by another.

import { byId, titleOf } from "./dom.js";
import { rememberPlayer } from "./link/identity.js";

export class Escort {
  // The id of the actor to follow. It stays while that actor is between two worlds.
  actor = null;

  constructor(viewer) {
    this.viewer = viewer;
  }

  reset() {
    this.actor = null;
  }

  // An actor must be seen in the live world first, or one that left earlier would take the viewer away.
  choose() {
    const { client, directory, following, player, selected, selection, tools } = this.viewer;
    const ifSeen = (id) => (id === this.actor || client.mirror.actors.has(id) || id === selection?.actor.id ? id : null);
    const [played, watched] = [ifSeen(player), following && directory.several ? ifSeen(selected) : null];
    this.actor = tools.current === "Play" && !tools.playerDied ? (played ?? watched) : (watched ?? played);
    return this.actor;
  }

  // Follows the selected actor, which has left already. The server knows for a while where it went.
  catchUp() {
    const { directory, interest, selected, tools } = this.viewer;
    if (tools.current === "Play") tools.choose("Inspect");
    [this.actor, byId("follow").checked, directory.several] = [selected, true, true];
    interest.reset();
  }

  // The server has no actor with the followed id, and does not know of one that has left.
  lose() {
    const { feed, selected } = this.viewer;
    if (this.actor === selected && feed.stream.departureOf(selected)) this.viewer.notify("It left too long ago to be followed.");
    this.actor = null;
  }

  // What to tell the user of a move. Call it while the feed is still the old world's.
  describe({ from, to, ids }) {
    const { feed: { stream }, lastKnown, player } = this.viewer;
    const who = ids.has(player) ? "your player" : ids.has(lastKnown?.id) ? titleOf(lastKnown) : "the actor";
    if (from !== to) return `Followed ${who} from ${from} to ${to}.`;
    const failure = stream.events.find(({ kind, was }) => kind === "transfer_failed" && ids.has(was));
    return failure ? `The transfer of ${who} to ${failure.world} failed, and it is back: ${failure.error}` : `The transfer of ${who} failed, and it is back.`;
  }

  // Gives the player and the selection their new ids. The second argument has what they were.
  renumber(ids, { player, selected, lastKnown } = this.viewer) {
    const { viewer } = this;
    if (ids.has(player)) rememberPlayer(viewer.link.live, (viewer.player = ids.get(player)));
    if (ids.has(selected)) viewer.select(ids.get(selected), { name: lastKnown.name, type: lastKnown.type });
  }
}
