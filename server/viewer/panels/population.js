// The panel of the ambient population.

import { bar, byId, clockTime, humanize, render, row } from "../dom.js";

export function showPopulation(population) {
  if (!population) return;
  const { ambient, requested, corpses, budget, hour, sets, sim_events: simEvents, variables } = population;
  byId("budget").textContent = `${ambient} of ${budget.ambient}`;
  const clock = clockTime(hour);
  render(byId("population"), { ...population, hour: clock }, () => [
    row("Ambient", bar(`${ambient}, and ${requested} requested`, Math.min(ambient / budget.ambient || 0, 1))),
    row("Corpses", `${corpses} of ${budget.corpses}`),
    row("Time of day", clock),
    ...Object.entries(variables).map(([name, value]) => row(name, String(value))),
    ...Object.entries(sets).map(([name, { reason }]) => row(`set ${name}`, reason ?? "could start")),
    ...Object.entries(simEvents).map(([name, { chance, fought_for: fought }]) =>
      row(humanize(name), fought === null ? `unwatched: ${Math.round(chance * 100)}% for the subject` : `fought for ${Math.floor(fought)} s`),
    ),
  ]);
}
