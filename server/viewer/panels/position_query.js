// Runs the position query that is chosen in the inspector.

import { byId, make, render } from "../dom.js";
import { POSITION_OVERLAY } from "../overlays/positions.js";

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
