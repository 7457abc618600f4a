// What each key that is tapped makes the player do. An action gets the viewer, the player, and the
// point under the pointer or null. It returns a command, or a sentence that says why there is none.

import { actorsNear, actorsNearClick, firstSeen, isEnemyOf, relation } from "./picking.js";

const REACH = 2; // metres
// A blow is aimed at an enemy this many metres away, or might land on a bystander.
const STRIKE_RANGE = 3.5;
// On a level with floors, the player's keys reach only what is within this many metres of its height.
const REACH_UP = 1.5;
const NO_ENEMY = "The player can see no enemy.";
const NO_AIM = "Point at the map to aim.";

export const PLAY_KEYS = [
  ["Click", "Move there, or attack the NPC that is there"],
  ["W A S D", "Move, as the arrows do"],
  ["Shift", "Run, while held"],
  ["C", "Creep, or walk again"],
  ["K, P", "Crouch or lie prone, or stand up again"],
  ["F", "Attack the nearest enemy in sight"],
  ["1–4", "Cut, sweep, strike overhead, throw"],
  ["G, V", "Block high or low, while held"],
  ["X", "Counter"],
  ["R", "Shoot at the pointer, with a gun that was picked up"],
  ["Z", "Dominate the nearest enemy, if it is within reach"],
  ["O", "Knock out an enemy within reach"],
  ["Q, B", "Throw a lure or bait to the pointer"],
  ["H", "Hide: everyone forgets the player at once. Again to stop"],
  ["E", "Use, pick up, talk, mount or dismount"],
  ["L", "Put out or light a lamp within reach"],
];

const isLevel = ({ worldMap }, player, { z }) => !worldMap.hasDepth || Math.abs(z - player.z) < REACH_UP;

const inReach = (viewer, player, metres, wanted) =>
  actorsNear(viewer, [player.x, player.y], metres, (actor) => actor.alive && actor.id !== player.id && isLevel(viewer, player, actor) && wanted(actor));

// An enemy on the player's own floor comes before any on another.
function nearestEnemy(viewer, player) {
  const enemies = actorsNear(viewer, [player.x, player.y], Infinity, (actor) => isEnemyOf(viewer, player, actor));
  return firstSeen(viewer, player, enemies.sort((a, b) => isLevel(viewer, player, b) - isLevel(viewer, player, a)));
}

const contextAction = (player, npc, action) => ({ do: "context_action", actor: player.id, target: npc.id, action });

async function attack(viewer, player) {
  const enemy = await nearestEnemy(viewer, player);
  return enemy ? { do: "attack", actor: player.id, target: enemy.id } : NO_ENEMY;
}

async function dominate(viewer, player) {
  const enemy = await nearestEnemy(viewer, player);
  return enemy ? contextAction(player, enemy, "dominate") : NO_ENEMY;
}

async function knockOut(viewer, player) {
  const enemy = await firstSeen(viewer, player, inReach(viewer, player, REACH, (actor) => isEnemyOf(viewer, player, actor) && !actor.unconscious));
  return enemy ? contextAction(player, enemy, "knock_out") : "There is no enemy within reach to knock out.";
}

const strike = (technique) => async (viewer, player) => {
  const near = inReach(viewer, player, STRIKE_RANGE, (actor) => isEnemyOf(viewer, player, actor) || relation(viewer, player.side, actor.side) !== "allied");
  const enemy = await firstSeen(viewer, player, near.filter((actor) => isEnemyOf(viewer, player, actor)));
  if (enemy) return { do: "strike", actor: player.id, technique, target: enemy.id };
  // The server aims a blow with no target at anyone near who is not an ally.
  if (near.length) return "There is no enemy within reach. Click an NPC to attack it anyway.";
  viewer.notify("There is no enemy within reach.");
  return { do: "strike", actor: player.id, technique };
};

// An enemy under the pointer gives the shot its height, so that the player can shoot at a balcony.
function shoot(viewer, player, aim) {
  if (!aim) return NO_AIM;
  const enemies = viewer.worldMap.hasDepth ? actorsNearClick(viewer, aim, (actor) => isEnemyOf(viewer, player, actor)) : [];
  const enemy = enemies.find((actor) => viewer.worldMap.shows(actor)) ?? enemies[0];
  return { do: "shoot", actor: player.id, at: enemy ? [aim[0], aim[1], enemy.z] : aim };
}

function nearestThing(viewer, player, kind) {
  const away = ({ x, y }) => Math.hypot(x - player.x, y - player.y);
  const near = (thing) => thing.kind === kind && away(thing) < REACH && isLevel(viewer, player, thing);
  return [...viewer.client.mirror.things.values()].filter(near).sort((a, b) => away(a) - away(b))[0];
}

function switchLamp(viewer, player) {
  const lamp = nearestThing(viewer, player, "light");
  return lamp ? { do: "light", light: lamp.name, on: !lamp.on, by: player.id } : "There is no lamp within reach.";
}

function nearestConsole(viewer, player) {
  const { worldMap, security } = viewer;
  const near = (at) => at && Math.hypot(at[0] - player.x, at[1] - player.y) < REACH && isLevel(viewer, player, { z: worldMap.heightOf(at) });
  return Object.keys(security?.consoles ?? {}).find((name) => near(worldMap.nodes[name]?.at));
}

// Uses what is in reach: first an NPC's context action, then a dropped item, then a console.
async function use(viewer, player) {
  if (player.attachment) return { do: "detach", actor: player.id };
  const npc = await firstSeen(viewer, player, inReach(viewer, player, REACH, ({ context }) => context.length > 0));
  if (npc?.context.includes("mount")) return contextAction(player, npc, "mount");
  if (npc && !isEnemyOf(viewer, player, npc)) return contextAction(player, npc, "talk");
  if (npc) return contextAction(player, npc, npc.context.find((offered) => offered !== "talk") ?? "stealth_kill");
  const drop = nearestThing(viewer, player, "drop");
  if (drop) return { do: "pick_up", actor: player.id, thing: drop.id };
  const console = nearestConsole(viewer, player);
  return console ? { do: "use_console", actor: player.id, console } : "There is nothing here to use.";
}

const throwing = (what) => (_viewer, _player, aim) => (aim ? { do: what, at: aim } : NO_AIM);
const toggling = (stance) => (_, player) => ({ do: "set", actor: player.id, stance: player.stance === stance ? "stand" : stance });

const ACTIONS = {
  KeyF: attack,
  KeyZ: dominate,
  KeyO: knockOut,
  KeyR: shoot,
  KeyE: use,
  KeyL: switchLamp,
  KeyQ: throwing("lure"),
  KeyB: throwing("bait"),
  KeyK: toggling("crouch"),
  KeyP: toggling("prone"),
  KeyX: (_, player) => ({ do: "counter", actor: player.id }),
  KeyH: (_, player) => ({ do: "hide", actor: player.id, hidden: !player.hidden }),
};

// The action of a key for a player of this type, or undefined.
export function actionOf(code, type) {
  const technique = Object.keys(type.melee.techniques)[code.match(/^Digit([1-9])$/)?.[1] - 1];
  return technique ? strike(technique) : ACTIONS[code];
}
