// The timeline's lanes: the marks of deaths, alarms and results, and the selected NPC's tracks.

import { byId, humanize, make, render, seconds } from "../dom.js";
import { wordsFor } from "../events/wording.js";

// In order of importance: where marks would overlap, the first is drawn.
const GLYPHS = { result: "◆", alarm: "▲", turn: "◇", change: "■", death: "✕" };
const MARK_PIXELS = 11;
const ALERT_COLOURS = { lull: "#2f4052", low: "#6b6a2c", medium: "#8a6424", high: "#a3502a", combat: "#a8372e" };
// About the width of a letter of a track, and the least width of a span that is drawn.
const LETTER_PIXELS = 6.2;
const MIN_PIXELS = 2;

// A step has the same colour wherever it is shown.
const stepColour = (step) => `hsl(${[...step].reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) % 360, 7)} 32% 36%)`;

// Pixels would leave the page when it narrows, until the lanes were next drawn.
const percent = (x, pixels) => `${(100 * x) / (pixels || 1)}%`;

export function showMarks({ navigation }, marks, { share, min, max, rate, pixels }) {
  const rank = (mark) => Object.keys(GLYPHS).indexOf(mark.class);
  const drawn = [];
  for (const mark of marks.filter(({ clock }) => clock >= min && clock <= max).sort((a, b) => rank(a) - rank(b) || a.clock - b.clock)) {
    const x = Math.round(share(mark.clock) * pixels);
    const over = drawn.find((other) => Math.abs(other.x - x) < MARK_PIXELS);
    if (over) over.count += mark.count;
    else drawn.push({ ...mark, x });
  }
  render(byId("marks"), drawn.map(({ x, count, event }) => [x, pixels, count, event.seq]), () =>
    drawn.map(({ class: className, clock, count, event, x }) => {
      const title = `${seconds(clock, rate)}: ${wordsFor(event)}${count > 1 ? `, and ${count - 1} more` : ""}`;
      const mark = make("button", { className, title, ariaLabel: title, onclick: () => navigation.toEvent(event, true) }, GLYPHS[className]);
      mark.style.left = percent(x, pixels);
      return mark;
    }),
  );
}

// The spans of a track, in pixels. One that is too thin to see is covered by the one before it.
function spansOf(changes, end, { share, pixels }) {
  const spans = [];
  changes.forEach(([clock, value], at) => {
    const [left, right] = [clock, changes[at + 1]?.[0] ?? end].map((edge) => Math.round(share(edge) * pixels));
    const last = spans.at(-1);
    if (last && last.right - last.left < MIN_PIXELS && right - left < MIN_PIXELS) last.right = right;
    else spans.push({ clock, value, left, right, pixels });
  });
  return spans.filter(({ value }) => value !== null);
}

function showTrack({ timeline }, id, spans, colourOf, rate, empty) {
  render(byId(id), [spans, empty], () => {
    if (!spans.length) return [make("p", {}, empty)];
    return spans.map(({ clock, value, left, right, pixels }) => {
      const fits = value.length * LETTER_PIXELS + 4 < right - left;
      const span = make("span", { title: `${value}, from ${seconds(clock, rate)}`, onclick: () => timeline.wind(clock) }, fits ? humanize(value) : "");
      Object.assign(span.style, { left: percent(left, pixels), width: percent(right - left, pixels), background: colourOf(value) });
      return span;
    });
  });
}

export function showTracks(viewer, track, scale) {
  const spans = (key) => (track ? spansOf(track[key], viewer.timeline.isLive && !viewer.absent ? scale.max : track.to, scale) : []);
  const empty = (what) => (viewer.selected === null ? `The selected NPC's ${what}` : "");
  showTrack(viewer, "step-track", spans("steps"), stepColour, scale.rate, empty("steps"));
  showTrack(viewer, "alert-track", spans("alerts"), (alert) => ALERT_COLOURS[alert], scale.rate, empty("alert"));
}
