// Finds actors again after a load, which takes ids back and gives them out anew.

import { orNull } from "./survey.js";

export const PLAYER = { type: "player", side: "players" };

// Whether an actor is such as the Play tool spawns. Its side may have changed since.
export const isPlayable = (actor) => actor?.type === PLAYER.type && actor.name === null;

// The id of an actor in the loaded world, or null. One with no name must have its id and its type.
export async function findAgain(client, { id, name, type }) {
  const found = await client.query("actor", { actor: name ?? id }).catch(orNull);
  return found && found.name === name && (name !== null || found.type === type) ? found.id : null;
}

// The ids of the players that this tab has spawned in this world, the latest first. They outlast a
// reload of the page.
export const playedIds = (client) => [JSON.parse(sessionStorage.getItem(client.welcome.world)) ?? []].flat();

export function rememberPlayer(client, id) {
  sessionStorage.setItem(client.welcome.world, JSON.stringify([...new Set([id, ...playedIds(client)])]));
}

// The latest of those players that the world has, or null.
export async function findPlayer(client) {
  for (const id of playedIds(client)) {
    if (isPlayable(await client.query("actor", { actor: id }).catch(orNull))) return id;
  }
  return null;
}
