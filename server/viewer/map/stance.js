// An actor's posture: its word, the height of its eyes, and its mark on the map.

import { RADIANS } from "./geometry.js";

const WORDS = { crouch: "crouching", prone: "prone" };
const HOLLOW = "#12161c";

// Null for an actor that stands.
export const postureOf = ({ unconscious, stance }) => (unconscious ? "unconscious" : (WORDS[stance] ?? null));

export const eyeHeight = ({ stance }, { body }) => body.eye * (body[stance] ?? 1);

export const isLying = ({ unconscious, stance }) => unconscious || stance === "prone";

// An actor that lies is a long oval, which is hollow if it is unconscious.
export function drawLying({ painter, sides }, figures) {
  for (const { actor, x, y, heading, radius } of figures) {
    const { colour } = sides.style(actor.side);
    painter.paint(actor.unconscious ? { fill: HOLLOW, stroke: colour } : { fill: colour }, (path) => {
      path.ellipse(x, y, radius * 1.9, radius * 0.7, heading * RADIANS, 0, 2 * Math.PI);
    });
  }
}

// An actor that crouches keeps its side's shape, with a hole in it.
export function drawCrouching({ painter }, figures) {
  for (const { x, y, radius } of figures) painter.circle([x, y], radius * 0.55, { fill: HOLLOW });
}
