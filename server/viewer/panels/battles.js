// The panel of battles and sieges: the sides, the result, and each way into a city.

import { bar, byId, faint, heading, humanize, link, make, percent, render, row } from "../dom.js";
import { groupLink } from "./group.js";
import { sideIcon } from "./legend.js";
import { momentLink } from "./summary.js";

const STANCES = { attack: "attacking", defend: "defending", routed: "routed" };
const WAYS = { gate: "the gate", breach: "a breach", tower: "a tower", ladder: "ladders" };

export const outcomeOf = ({ winner, reason }) => `${winner === null ? "A draw" : `${winner} won`}${reason ? `: ${reason}` : ""}`;

const groupList = (viewer, numbers) => (numbers.length ? [numbers.length > 1 ? "groups " : "group ", ...numbers.flatMap((number, at) => [make("span", { className: "unbroken" }, groupLink(viewer, number), at < numbers.length - 1 ? "," : ""), " "])] : ["no groups"]);

function allianceRows(viewer, { sides, stance, strength, mustered, objectives }, over) {
  const share = Math.min(strength / mustered || 0, 1);
  return [
    row(make("span", {}, sideIcon(viewer.sides, sides[0] ?? ""), sides.join(", ")), bar(`${over && stance !== "routed" ? "" : `${STANCES[stance]}, `}${percent(share)} of its strength`, share)),
    ...Object.entries(over ? {} : objectives).map(([objective, groups]) => row(faint(objective), make("span", {}, ...groupList(viewer, groups)))),
  ];
}

function wayRow(viewer, { id, entry, state = "closed", at, progress, groups }, assaults) {
  const assault = assaults.find((one) => one.groups.some((group) => groups?.includes(group)));
  const words = state === "started" ? `${assault ? humanize(assault.state) : "started"}, ${percent(progress)}` : state;
  const name = `Way ${id}, by ${WAYS[entry]}`;
  return row(link(name, () => viewer.navigation.toPlace(at, name, 6)), make("span", {}, make("span", { className: state }, words), ...(groups ? [" · ", ...groupList(viewer, groups)] : [])), "way");
}

function siegeRows(viewer, { city, held, seconds_left: left, entries, closed_entries: closed = [], assaults }, over) {
  const ways = [...entries, ...closed].map((entry) => wayRow(viewer, entry, assaults));
  return [
    heading("Ways into ", make("span", {}, city)),
    ...(ways.length ? ways : [faint("None yet.")]),
    row("Victory point", bar(`${percent(Math.min(held, 1))} taken`, Math.min(held, 1))),
    left === null || over ? "" : row("Time left", `${Math.ceil(left)} s`),
  ];
}

function battleRows(viewer, battle, sieges) {
  const { name, over, ended_at: ended, alliances } = battle;
  return [
    make("h2", {}, sieges.length ? `The siege of ${sieges.map(({ city }) => city).join(", ")}` : name === "battle" ? "The battle" : name),
    over ? make("p", { className: "outcome" }, `${outcomeOf(battle)}. `, ended ? momentLink(viewer, ended) : "") : faint("Under way."),
    ...alliances.flatMap((alliance) => allianceRows(viewer, alliance, over)),
    ...sieges.flatMap((siege) => siegeRows(viewer, siege, over)),
  ];
}

export function showBattles(viewer) {
  const sieges = viewer.sieges.map(({ nodes, edges, influence, lanes, ...shown }) => shown);
  const unattacked = sieges.filter(({ battle }) => !viewer.battles.some(({ name }) => name === battle));
  render(byId("battles-tab"), [viewer.battles, sieges], () => [
    ...viewer.battles.flatMap((battle) => battleRows(viewer, battle, sieges.filter((siege) => siege.battle === battle.name))),
    ...unattacked.flatMap((siege) => [make("h2", {}, siege.city), faint("Not under siege."), ...siegeRows(viewer, siege, true)]),
  ]);
}
