// The panel of the ambient population: where the budget has gone, and what holds each set back.

import { bar, byId, clockTime, link, percent, render, row, setText } from "../dom.js";

export function showPopulation({ spawning: { population }, navigation }) {
  if (!population) return;
  const { ambient, requested, room, corpses, budget, hour, sets, sim_events: simEvents, variables } = population;
  const share = (count) => Math.min(count / budget.ambient || 0, 1);
  const place = (name, at) => link(name, () => navigation.toPlace(at, name));
  setText(byId("budget"), `${ambient} of ${budget.ambient}${budget.reserved ? `; spawners stop at ${budget.ambient - budget.reserved}` : ""}`);
  const reserveUsed = Math.min(Math.max(ambient + requested - budget.ambient + budget.reserved, 0), budget.reserved);
  const clock = clockTime(hour);
  render(byId("population"), { ...population, hour: clock }, () => [
    row("Ambient NPCs", bar(String(ambient), share(ambient))),
    row("Requested", bar(String(requested), share(requested))),
    row("Reserved", bar(`${budget.reserved}, for sets, summons and urgent spawners; ${reserveUsed} in use`, share(budget.reserved))),
    row("Room for spawners", bar(String(Math.max(room, 0)), share(Math.max(room, 0)))),
    row("Corpses", `${corpses} of ${budget.corpses}`),
    row("Time of day", clock),
    ...Object.entries(variables).map(([name, value]) => row(name, String(value))),
    ...Object.entries(sets).map(([name, { at, reason }]) => row(place(`set ${name}`, at), reason ?? "could start")),
    ...Object.entries(simEvents).map(([name, { at, chance, fought_for: fought }]) =>
      row(place(name, at), fought === null ? `unwatched: ${percent(chance)} for the subject` : `fought for ${Math.floor(fought)} s`),
    ),
  ]);
}
