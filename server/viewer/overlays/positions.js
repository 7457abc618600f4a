// The overlay of a position query: each candidate, with its score or the test that it failed.

import { PRIORITY } from "../map/labels.js";
import { always } from "./offers.js";

const FAILED = "#93a0b4a0";
const BEST = "#ffffff";
// Pixels to a metre, from which scores are written, and from which the failed tests are.
const SCORES_FROM = 20;
const REASONS_FROM = 60;

function drawCandidate(painter, { at, score, failed }, lowest, highest) {
  const { scale } = painter.camera;
  if (score === null) {
    painter.circle(at, painter.pixels(2), { fill: FAILED });
    if (scale >= REASONS_FROM) painter.label(failed, at, { key: `candidate ${at}`, colour: FAILED, priority: PRIORITY.score, place: "below", gap: 3 });
    return;
  }
  const share = highest > lowest ? (score - lowest) / (highest - lowest) : 1;
  const colour = `hsl(${130 * share} 80% 62%)`;
  painter.circle(at, Math.min(painter.pixels(4.5), 0.35), { fill: colour });
  if (scale >= SCORES_FROM) painter.label(score.toFixed(1), at, { key: `candidate ${at}`, colour, priority: share === 1 ? PRIORITY.selectionDetail : PRIORITY.place, gap: 5 });
}

export const POSITION_OVERLAY = {
  name: "Its position query",
  on: true,
  offered: always,
  ofSelected: true,
  byFloor: true,
  draw({ painter, here, selection: { position } }) {
    if (!position) return;
    const scores = position.candidates.map(({ score }) => score).filter((score) => score !== null);
    const [lowest, highest] = [Math.min(...scores), Math.max(...scores)];
    // There may not be room to label them all, so the best come first.
    const ranked = position.candidates.toSorted((a, b) => (b.score ?? lowest - 1) - (a.score ?? lowest - 1));
    for (const candidate of ranked) if (here(candidate.at)) drawCandidate(painter, candidate, lowest, highest);
    if (!position.at || !here(position.at)) return;
    painter.circle(position.at, painter.pixels(8), { stroke: BEST, width: 2 });
    painter.line([position.at, position.fire_from], { stroke: BEST });
  },
};
