// The time that each system takes in a tick.

import { bar, byId, humanize, render, row, setText } from "../dom.js";

export function showTimings(tickMs) {
  const total = Object.values(tickMs).reduce((sum, part) => sum + part, 0);
  setText(byId("tick-total"), `${total.toFixed(2)} ms`);
  render(byId("timings"), tickMs, () => Object.entries(tickMs).map(([name, ms]) => row(humanize(name), bar(`${ms.toFixed(3)} ms`, ms / total || 0))));
}
