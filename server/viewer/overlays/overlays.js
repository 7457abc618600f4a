// The overlays that can be drawn on the map. To add one, add an entry to a group's list:
//
//   name        what its checkbox says
//   on          whether it is drawn
//   offered     gets the viewer, and says whether the world has anything for it to draw just now
//   draw        gets the scene that map/scene.js builds, and draws in metres. It writes text with
//               `painter.label`, so that nothing is overprinted
//   ofSelected  it is drawn only while an actor is selected. The scene's `selection` then has that
//               actor's record, pose, type, `why` and `position`
//   above       it is drawn on top of the actors
//   byFloor     it is also called to draw the other floors faintly, and should draw only the scene's
//               `figures`, and the points and things that its `here` accepts

import { BATTLE_OVERLAYS } from "./battles.js";
import { COMBAT_OVERLAYS, RANGES_OVERLAY } from "./combat.js";
import { LIGHT_OVERLAY } from "./light.js";
import { PACK_OVERLAYS } from "./packs.js";
import { PLACE_OVERLAYS } from "./places.js";
import { POPULATION_OVERLAYS } from "./population.js";
import { POSITION_OVERLAY } from "./positions.js";
import { SELECTED_OVERLAYS } from "./selected.js";
import { SIEGE_OVERLAYS } from "./siege.js";
import { STEALTH_OVERLAYS } from "./stealth.js";

const GROUPS = {
  // Light is first, so that it darkens the ground and not the other overlays.
  Map: [LIGHT_OVERLAY, ...PLACE_OVERLAYS],
  "Selected NPC": [...SELECTED_OVERLAYS, RANGES_OVERLAY, POSITION_OVERLAY],
  Senses: STEALTH_OVERLAYS,
  Combat: COMBAT_OVERLAYS,
  Population: POPULATION_OVERLAYS,
  Battles: BATTLE_OVERLAYS,
  Sieges: SIEGE_OVERLAYS,
  Packs: PACK_OVERLAYS,
};

export const OVERLAYS = Object.entries(GROUPS).flatMap(([group, overlays]) => overlays.map((overlay) => ({ ...overlay, group })));
