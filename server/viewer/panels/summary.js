// The top of the inspector: who is selected, what it is doing, and what caused that.

import { byId, faint, humanize, link, make, percent, render, seconds, setText, titleOf } from "../dom.js";
import { addressOf } from "../link/address.js";
import { sideIcon } from "./legend.js";

// A cause leads on to the actor that caused it, or else only to its moment.
export function causeLink({ navigation }, cause) {
  return link(cause.text, () => navigation.toCause(cause), { className: "link cause", title: cause.actor === null ? "Wind to that moment" : "Go to who caused this, at that moment" });
}

// The time of one of the world's ticks, which winds to it.
export function momentLink(viewer, tick) {
  const clock = viewer.clockOf(tick);
  if (clock === null) return make("span", { className: "moment faint", title: `At tick ${tick}, before the saved game that is loaded` }, "saved");
  return link(seconds(clock, viewer.client.welcome.rate), () => viewer.timeline.wind(clock), { className: "link moment", title: "Wind to this moment" });
}

function showActor(viewer) {
  const { selection: { actor, why }, sides } = viewer;
  const state = actor.alive ? `health ${Math.ceil(actor.health)} · morale ${percent(actor.morale)} · alert ${actor.alert} · ${humanize(actor.action)}` : "dead";
  const cause = actor.alive ? why.cause : null;
  // Transitions name the entry, and the track names the step.
  const steps = why.stack.filter((step) => step !== "priority");
  const stack = (why.entry && why.entry !== steps[0] ? [why.entry, ...steps] : steps).join(" › ");
  render(byId("actor-summary"), [actor.id, actor.type, actor.side, state, stack, cause], () => [
    make("h2", {}, sideIcon(sides, actor.side), make("span", { id: "title", title: titleOf(actor) }, titleOf(actor)), make("span", { className: "faint" }, `${actor.type} of ${actor.side}`)),
    faint(state),
    actor.alive ? make("p", {}, make("span", { id: "stack" }, stack || "nothing"), ...(cause ? [" · ", causeLink(viewer, cause)] : [])) : "",
  ]);
}

// For an actor that is selected, and has yet to spawn or has been removed.
function showAbsent({ lastKnown, timeline, clock, client }) {
  const { from = null, to = null } = timeline.track ?? {};
  const early = from !== null && clock < from;
  const moment = early ? from : to === null ? null : Math.max(to - 1, from);
  render(byId("actor-summary"), [lastKnown.id, early, moment], () => [
    make("h2", {}, make("span", { id: "title" }, titleOf(lastKnown))),
    make("p", { id: "absent" }, early ? "It has not spawned yet. " : "It is not in the world at this moment. ", moment === null ? "" : link(`Wind to ${seconds(moment, client.welcome.rate)}`, () => timeline.wind(moment))),
  ]);
}

function showDeparted({ lastKnown, escort }, { world }) {
  render(byId("actor-summary"), [lastKnown.id, world], () => [
    make("h2", {}, make("span", { id: "title" }, titleOf(lastKnown))),
    make("p", { id: "absent" }, "It has left for the world ", make("a", { href: addressOf(world) }, world), ". ", link("Follow it", () => escort.catchUp())),
  ]);
}

function showGroupTitle({ group, groupWhy, absent, client, sides }) {
  const record = [...client.mirror.things.values()].find((thing) => thing.kind === "group" && thing.group === group);
  render(byId("actor-summary"), [group, groupWhy?.name, record?.side, absent], () => [
    make("h2", {}, record ? sideIcon(sides, record.side) : "", make("span", { id: "title" }, `Group ${group}${groupWhy?.name ? `, ${groupWhy.name}` : ""}`), make("span", { className: "faint" }, record ? `${record.type} of ${record.side}` : "")),
    absent ? make("p", { id: "absent" }, "It is not in the world at this moment.") : "",
  ]);
}

export function showSummary(viewer) {
  const { selected, selection, group, absent, navigation: { trail } } = viewer;
  const nothing = selected === null && group === null;
  if (nothing) viewer.navigation.reset();
  [byId("no-selection").hidden, byId("subject").hidden, byId("actor-controls").hidden] = [!nothing, nothing, selected === null];
  byId("remove").disabled = !selection;
  byId("back").hidden = !trail.length;
  if (trail.length) setText(byId("back"), `← ${trail.at(-1).title}`);
  const departure = absent && viewer.timeline.isLive && viewer.feed.stream.departureOf(selected);
  if (selection) showActor(viewer);
  else if (group !== null) showGroupTitle(viewer);
  else if (departure) showDeparted(viewer, departure);
  else if (absent) showAbsent(viewer);
}
