// The inspector's first tab: the selected NPC's last transitions, its job and its data.

import { byId, faint, heading, humanize, link, make, percent, render, row, titleOf } from "../dom.js";
import { postureOf } from "../map/stance.js";
import { jobRows } from "./job.js";
import { causeLink, momentLink } from "./summary.js";

const section = (id, title, rows) => (rows.length ? [make("div", { id }, heading(title), ...rows)] : []);
// Values are shown as JSON, so that the text "1" differs from the number.
const valueRows = (values) => Object.entries(values).map(([key, value]) => row(key, JSON.stringify(value)));

function transitionRow(viewer, { tick, from, to, reason, cause }) {
  // "Gave way to" only repeats the line above it, and some reasons are their own cause.
  const words = cause && (reason.startsWith("gave way") || reason === cause.text) ? [] : [reason, cause ? " · " : ""];
  return row(momentLink(viewer, tick), make("div", {}, make("p", {}, `${from ?? "nothing"} → ${to ?? "nothing"}`), faint(...words, cause ? causeLink(viewer, cause) : "")));
}

// The actor's posture, the light on it, and the player that it is detecting.
function sneakingText(actor, why, lit) {
  const { detecting, detection, exposure, torch } = actor;
  const detected = detecting && titleOf({ id: detecting, name: why.facts.find((fact) => fact.actor === detecting)?.name });
  const parts = [postureOf(actor), (lit || exposure < 1) && `exposure ${percent(exposure)}`, torch && `torch ${torch} m`, detected && `detecting ${detected} (${percent(detection)})`];
  return actor.alive ? parts.filter(Boolean).join(" · ") : "";
}

function stateRows({ navigation }, actor, why, sneaking) {
  const { pack, disturbance, waiting, conditions, components, entries } = why;
  const stacked = (table) => Object.entries(table).map(([name, count]) => (count > 1 ? `${name} ×${count}` : name));
  const has = [actor.weapon, ...why.traits, ...stacked(why.items), ...stacked(why.buffs)].filter(Boolean);
  return [
    heading("Now"),
    sneaking ? make("p", { id: "sneaking" }, sneaking) : "",
    row("Alertness", humanize(actor.alertness)),
    ...(has.length ? [row("Has", has.join(", "))] : []),
    ...(pack ? [row(`Pack ${pack.name}`, pack.frozen ? "frozen" : `${pack.behaviour}: ${pack.reason}`)] : []),
    ...(disturbance ? [row("Following up", link(`${humanize(disturbance.cause)} at ${disturbance.at.map(Math.round).join(", ")}`, () => navigation.toPlace(disturbance.at)))] : []),
    ...(waiting.length ? [row("Yet to react to", humanize(waiting.join(", ")))] : []),
    ...section("conditions", "Conditions", conditions.length ? [make("p", {}, conditions.join(", "))] : []),
    ...jobRows(why),
    ...section("data", "Data", valueRows(why.data)),
    ...section("gates", "Kept out by a “when”", entries.filter(({ reason }) => reason?.startsWith("needs ")).map(({ entry, reason }) => row(entry, reason))),
    ...section("components", "Components", Object.entries(components).flatMap(([name, fields]) => [make("h4", {}, name), ...valueRows(fields)])),
  ];
}

export function showState(viewer) {
  const { actor, why } = viewer.selection ?? {};
  render(byId("transitions"), why ? [why.history, viewer.rewound, viewer.status.loaded_at] : null, () =>
    why ? [heading("Last transitions"), make("div", { id: "history" }, ...(why.history.length ? why.history.toReversed().map((one) => transitionRow(viewer, one)) : [faint("None yet.")]))] : [],
  );
  const sneaking = why && sneakingText(actor, why, viewer.daylight.matters);
  const shown = why && [sneaking, actor.alertness, actor.weapon, { ...why, path: null, ring_place: null, facts: null, threats: null, techniques: null }];
  render(byId("actor-state"), shown ?? null, () => (why ? stateRows(viewer, actor, why, sneaking) : []));
}
