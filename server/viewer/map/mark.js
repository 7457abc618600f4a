// Draws the place that a search or an event has led to: rings close in on it, and then it fades.

import { PRIORITY } from "./labels.js";

const COLOUR = "#ffffff";
const LASTS_MS = 5000;
const FADES_MS = 1000;
const PULSE_MS = 900;
// In pixels.
const RADIUS = 15;
const PULSE_FROM = 50;

const stillness = matchMedia("(prefers-reduced-motion: reduce)");

export const isMarkShown = (marked, now) => Boolean(marked) && now - marked.when < LASTS_MS;

export function drawMark(painter, marked, now) {
  if (!isMarkShown(marked, now)) return;
  const age = Math.max(now - marked.when, 0);
  painter.faded(Math.min((LASTS_MS - age) / FADES_MS, 1), () => {
    painter.circle(marked.at, painter.pixels(RADIUS), { stroke: "#12161c", width: 5 });
    painter.circle(marked.at, painter.pixels(RADIUS), { stroke: COLOUR, width: 2.5 });
    if (stillness.matches) return;
    const share = (age % PULSE_MS) / PULSE_MS;
    painter.faded(share, () => painter.circle(marked.at, painter.pixels(PULSE_FROM + (RADIUS - PULSE_FROM) * share), { stroke: COLOUR, width: 2 }));
  });
  painter.label(marked.label, marked.at, { key: "marked", colour: COLOUR, priority: PRIORITY.marked, gap: RADIUS + 5, plate: true, bold: true });
}
