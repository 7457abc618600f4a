// The line under the timeline, which says what is shown, and why it is paused.

import { byId, make, percent, render, seconds } from "../dom.js";

function pauseText({ status: { pause, recording }, link }) {
  if (pause.why === "end" && link.past) return "this is where you left the live world";
  // Winding pauses too, and that needs no explaining.
  if (link.past && ["client", "start"].includes(pause.why)) return null;
  return recording && pause.why === "client" ? "the recording was wound or played to here" : pause.text;
}

function describe(viewer, indexed) {
  const { status, liveStatus, link, client: { welcome } } = viewer;
  if (link.wanted !== null) return ["Winding", `to ${seconds(link.wanted, welcome.rate)}…`];
  const paused = status.pause && pauseText(viewer);
  if (link.past) return ["The past", `${paused ? `paused: ${paused}. ` : ""}The live world ${liveStatus.paused ? "is paused" : "runs on"}, at ${seconds(liveStatus.clock, welcome.rate)}.`];
  const reading = indexed < 1 ? ` Reading the recording: ${percent(indexed)}.` : "";
  const watching = welcome.role === "viewer" && !status.recording ? " This token can only watch." : "";
  if (paused) return ["Paused", `${paused}.${reading}${watching}`];
  if (status.recording) return ["Playing", `a recording.${reading}`];
  return ["Live", `${status.history ? "Drag the timeline to look back; the game goes on." : status.no_history}${watching}`];
}

export function showState(viewer, indexed) {
  const [state, text] = describe(viewer, indexed);
  const sentence = text.replace(/\.\.(?= |$)/, ".");
  byId("state").title = sentence;
  render(byId("state"), [state, sentence], () => [make("strong", {}, state), ` · ${sentence}`]);
}
