// The panel of the selected battle group, or of the group that the selected NPC is in.

import { bar, byId, heading, humanize, link, make, render, row } from "../dom.js";

export const groupLink = ({ navigation }, number, text = String(number)) => link(text, () => navigation.toGroup(number), { title: `Go to group ${number}` });

export function showGroup(viewer) {
  const why = viewer.groupWhy;
  byId("group").hidden = !why;
  if (!why) return;
  const scored = (entries, label) => entries.sort((a, b) => b[1] - a[1]).map(([name, score]) => row(label(name), bar(score.toFixed(2), Math.min(Math.max(score, 0), 1))));
  render(byId("group"), [{ ...why, timers: null }, viewer.group], () => [
    viewer.group === null ? heading("In ", groupLink(viewer, why.group, `group ${why.group}`)) : heading("The group"),
    row("Figures", String(why.members.length)),
    row("Led by", humanize(why.led_by)),
    row("Objective", why.objective ?? "none"),
    row("Tactic", humanize([why.tactic ?? "none", why.state.phase].filter(Boolean).join(", "))),
    row(make("span", {}, `Order: ${humanize(why.order)} `, why.target === null ? "" : groupLink(viewer, why.target, `group ${why.target}`)), why.reason),
    ...scored(Object.entries(why.bids), (tactic) => (why.tactic === "reserves" ? `priority of ${tactic}` : `bid of ${humanize(tactic)}`)),
    ...scored(why.outcomes.map(({ group, outcome }) => [group, outcome]), (group) => make("span", {}, "against ", groupLink(viewer, group, `group ${group}`))),
  ]);
}
