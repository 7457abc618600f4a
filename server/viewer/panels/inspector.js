// The inspector: the panel that shows the `why` query for the selected actor.

import { bar, byId, make, row, render, humanize, percent } from "../dom.js";
import { jobRows } from "./job.js";
import { postureOf } from "../map/stance.js";

const label = ({ actor, name }) => name ?? `#${actor}`;
const heading = (text) => make("h3", {}, text);
const orNone = (rows, text) => (rows.length ? rows : [make("p", { className: "faint" }, text)]);

function treeRows({ entries, entry: running }) {
  const rows = [];
  let open = [];
  let below = false;
  const add = (name, depth, reason, className) => {
    const left = make("span", {}, ...name.split(/(?<=_)/).flatMap((part) => [part, make("wbr", {})]));
    left.style.paddingLeft = `${depth * 14}px`;
    rows.push(row(left, reason, className));
  };
  for (const { entry, step, reason, within } of entries) {
    within.forEach((name, depth) => open[depth] !== name && add(name, depth, "", below ? "below" : ""));
    open = within;
    const isRunning = entry === running;
    add(entry, within.length, reason ?? (step === entry ? "running" : `running ${step}`), isRunning ? "running" : below ? "below" : "");
    below ||= isRunning;
  }
  return rows;
}

function combatRows({ range, behaviour, techniques, traits, items, buffs }) {
  const counted = (table) => Object.entries(table).map(([name, count]) => (count > 1 ? `${name} ×${count}` : name));
  const has = [...traits, ...counted(items), ...counted(buffs)];
  const highest = Math.max(...techniques.map(({ final }) => final));
  const weight = ({ final, weight }) => (final ? bar(`${final.toFixed(1)} of ${weight}`, final / highest) : "not offered");
  return [
    ...(has.length ? [row("Has", has.join(", "))] : []),
    ...(range ? [heading(`Fight: ${humanize(range)}, ${humanize(behaviour)}`)] : []),
    make("div", { id: "techniques" }, ...techniques.map((technique) => row(`${technique.name} (${technique.branch})`, weight(technique)))),
  ];
}

function conditionRows({ conditions = [] }) {
  if (!conditions.length) return [];
  return [make("div", { id: "conditions" }, heading("Conditions"), make("p", {}, conditions.join(", ")))];
}

// Values are shown as JSON, so that the text "1" differs from the number.
function dataRows({ data }) {
  const rows = Object.entries(data).map(([key, value]) => row(key, JSON.stringify(value)));
  return rows.length ? [make("div", { id: "data" }, heading("Data"), ...rows)] : [];
}

// The entries that a `when` keeps out. The tree has them too, among all the others.
function gateRows({ entries }) {
  const rows = entries.filter(({ reason }) => reason?.startsWith("needs ")).map(({ entry, reason }) => row(entry, reason));
  return rows.length ? [make("div", { id: "gates" }, heading("Kept out by a “when”"), ...rows)] : [];
}

// The components that plugins have given the actor.
function componentRows({ components = {} }) {
  const rows = Object.entries(components).flatMap(([name, fields]) => [
    make("h4", {}, name),
    ...Object.entries(fields).map(([field, value]) => row(field, JSON.stringify(value))),
  ]);
  return rows.length ? [make("div", { id: "components" }, heading("Components"), ...rows)] : [];
}

function whyRows(why, rate) {
  const highest = why.threats[0]?.score;
  const facts = why.facts.filter(({ awareness, relation }) => relation === "hostile" || awareness !== "forgotten").map((fact) => {
    const when = fact.visible ? "in sight" : `${fact.sense}, ${fact.age.toFixed(0)} s ago`;
    return row(label(fact), `${fact.relation}; ${fact.awareness}${fact.given_up ? ", given up" : ""}; ${when}`);
  });
  const history = why.history.toReversed().map(({ tick, from, to, reason }) => {
    return row(`${(tick / rate).toFixed(1)} s  ${from ?? "nothing"} → ${to ?? "nothing"}`, reason);
  });
  return [
    heading("Plan stack"),
    make("p", { id: "stack" }, why.stack.join(" › ") || "nothing"),
    ...(why.pack ? [row(`Pack ${why.pack.name}`, why.pack.frozen ? "frozen" : `${why.pack.behaviour}: ${why.pack.reason}`)] : []),
    ...(why.disturbance ? [row("Following up", `${humanize(why.disturbance.cause)} at ${why.disturbance.at.map(Math.round).join(", ")}`)] : []),
    ...(why.waiting.length ? [row("Waiting its turn", humanize(why.waiting.join(", ")))] : []),
    ...jobRows(why),
    ...dataRows(why),
    ...gateRows(why),
    ...conditionRows(why),
    ...componentRows(why),
    heading(why.select ? `Threats (target by ${humanize(why.select)})` : "Threats"),
    ...orNone(why.threats.map((threat) => row(label(threat), bar(threat.score.toFixed(0), threat.score / highest))), "None."),
    ...combatRows(why),
    heading("Knows"),
    ...orNone(facts, "Nobody."),
    heading("Last transitions"),
    make("div", { id: "history" }, ...orNone(history, "None yet.")),
    heading(`Tree: ${why.tree}`),
    make("div", { id: "tree" }, ...treeRows(why)),
  ];
}

// The actor's posture, the light on it, and the player that it is detecting.
function sneakingText(actor, why, lit) {
  const { detecting, detection, exposure, torch } = actor;
  const detected = detecting && label(why.facts.find((fact) => fact.actor === detecting) ?? { actor: detecting });
  const parts = [postureOf(actor), (lit || exposure < 1) && `exposure ${percent(exposure)}`, torch && `torch ${torch} m`, detected && `detecting ${detected} (${percent(detection)})`];
  return actor.alive ? parts.filter(Boolean).join(" · ") : "";
}

export function showSelection(selection, sides, rate, lit) {
  byId("no-selection").hidden = Boolean(selection);
  byId("selection").hidden = !selection;
  if (!selection) return;
  const { actor, why } = selection;
  const title = actor.name ?? `${actor.type} #${actor.id}`;
  const state = actor.alive ? `health ${Math.ceil(actor.health)} · morale ${actor.morale.toFixed(2)} · ${actor.weapon} · alert ${actor.alert} · ${humanize(actor.alertness)} · ${actor.action}` : "dead";
  const sneaking = sneakingText(actor, why, lit);
  render(byId("actor-summary"), [title, actor.type, actor.side, state, sneaking], () => [
    make("h2", {}, sides.icon(actor.side), title),
    make("p", { className: "faint" }, `${actor.type} of ${actor.side} · ${state}`),
    ...(sneaking ? [make("p", { id: "sneaking" }, sneaking)] : []),
  ]);
  render(byId("why"), { ...why, path: null, ring_place: null }, () => whyRows(why, rate));
}

export function showTimings(tickMs) {
  const total = Object.values(tickMs).reduce((sum, part) => sum + part, 0);
  byId("tick-total").textContent = `${total.toFixed(2)} ms`;
  render(byId("timings"), tickMs, () =>
    Object.entries(tickMs).map(([name, ms]) => row(humanize(name), bar(`${ms.toFixed(3)} ms`, ms / total || 0))),
  );
}
