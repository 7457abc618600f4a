// The panel of a battle group.

import { bar, byId, humanize, make, render, row } from "../dom.js";

export function showGroup(why) {
  byId("group").hidden = !why;
  if (!why) return;
  const scored = (entries, label) => entries.sort((a, b) => b[1] - a[1]).map(([name, score]) => row(label(name), bar(score.toFixed(2), Math.min(Math.max(score, 0), 1))));
  render(byId("group"), { ...why, timers: null }, () => [
    make("h2", {}, `Group ${why.name ?? why.group}`),
    row("Figures", String(why.members.length)),
    row("Led by", humanize(why.led_by)),
    row("Objective", why.objective ?? "none"),
    row("Tactic", humanize([why.tactic ?? "none", why.state.phase].filter(Boolean).join(", "))),
    row(`Order: ${humanize(why.order)}${why.target ? ` group ${why.target}` : ""}`, why.reason),
    ...scored(Object.entries(why.bids), (tactic) => (why.tactic === "reserves" ? `priority of ${tactic}` : `bid of ${humanize(tactic)}`)),
    ...scored(why.outcomes.map(({ group, outcome }) => [group, outcome]), (group) => `against group ${group}`),
  ]);
}
