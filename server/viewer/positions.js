// The overlay of a position query: each candidate, with its score or the test that it failed.

import { byId, humanize, make, render } from "./dom.js";

const FAILED = "#93a0b4a0";
const BEST = "#ffffff";
// Pixels to a metre, from which scores are written, and from which the failed tests are.
const SCORES_FROM = 20;
const REASONS_FROM = 60;

function drawCandidate(painter, { at, score, failed }, lowest, highest) {
  const { scale } = painter.camera;
  if (score === null) {
    painter.circle(at, painter.pixels(2), { fill: FAILED });
    if (scale >= REASONS_FROM) painter.text(humanize(failed), at, FAILED, 13);
    return;
  }
  const share = highest > lowest ? (score - lowest) / (highest - lowest) : 1;
  const colour = `hsl(${130 * share} 80% 62%)`;
  painter.circle(at, painter.pixels(4.5), { fill: colour });
  if (scale >= SCORES_FROM) painter.text(score.toFixed(1), at, colour, -8);
}

export const POSITION_OVERLAY = {
  name: "Its position query",
  on: true,
  ofSelected: true,
  byFloor: true,
  draw({ painter, here, selection: { position } }) {
    if (!position) return;
    const scores = position.candidates.map(({ score }) => score).filter((score) => score !== null);
    const [lowest, highest] = [Math.min(...scores), Math.max(...scores)];
    for (const candidate of position.candidates) if (here(candidate.at)) drawCandidate(painter, candidate, lowest, highest);
    if (!position.at || !here(position.at)) return;
    painter.circle(position.at, painter.pixels(8), { stroke: BEST, width: 2 });
    painter.line([position.at, position.fire_from], { stroke: BEST });
  },
};

export async function listPositionQueries(client) {
  const names = Object.keys(await client.query("position_queries")).sort();
  render(byId("position-query"), names, () => [make("option", { value: "" }, "Its last"), ...names.map((value) => make("option", { value }, value))]);
}

// Runs the chosen query for an NPC, and says in the panel how it went. `target` is the viewer's
// player, which stands in if the NPC has no target.
export async function fetchPosition(client, actor, target) {
  const query = byId("position-query").value || null;
  const typed = byId("position-distance").value;
  const distance = typed === "" ? null : Number(typed);
  const show = (text) => (byId("position-result").textContent = text);
  if (!POSITION_OVERLAY.on || !actor.alive) {
    show("");
    return null;
  }
  try {
    const position = await client.query("position", { actor: actor.id, query, distance, target: actor.target ? null : target, explain: true });
    const passed = position?.candidates.filter(({ score }) => score !== null).length;
    show(position ? `${position.query}: ${passed} of ${position.candidates.length} pass` : "none yet");
    return position;
  } catch (error) {
    if (error.code === "disconnected") throw error;
    show(error.message);
    return null;
  }
}
