// Fighting from cover: a standing order under which a gunman ducks, rises to fire, and ducks again.
// Python chooses the cover.
#pragma once

#include "core/world.h"

// [python]
// Runs to cover at (x, y, z), and fights its target from there. To fire it stands up at (fire_x,
// fire_y), which is the same place unless it must lean out. `flanking` has its allies keep the
// target's head down on the way. While the weapon is ready it signals as gar_engage does. It also
// signals WAKE_STUCK, WAKE_DISPLACED if the cover no longer serves, and WAKE_NO_LINE if it rises
// and has no shot. False if the actor has no target, or a number is not valid.
bool gar_take_cover(World *w, Handle actor, f64 x, f64 y, f64 z, f64 fire_x, f64 fire_y,
                    bool flanking);
// Clears IS_HAS_COVER, and keeps the actor from looking for cover for `ticks`.
bool gar_leave_cover(World *w, Handle actor, u32 ticks);
// Has the NPCs that sensed in this tick duck or rise. Lists those that want cover and have none.
u32 gar_update_cover(World *w);

// The allies within `radius` of an NPC's target that shoot at it, but for the NPC itself.
typedef struct {
    u32 holding, flanking;
    f64 spread; // degrees round the target between the outermost of the team, the NPC included
} FireTeam;
FireTeam gar_fire_team(World *w, Handle actor, f64 radius);
// [/python]

// Where the NPC's order takes it now.
static inline Spot cover_goal(const World *w, u32 slot) {
    const Cover *cover = &w->covers[slot];
    return spot(cover->phase == COVER_UP ? cover->fire_from : cover->at, cover->z);
}

// Whether an NPC in cover is up, or would rise if it had a turn.
bool cover_wants_turn(const World *w, u32 slot);
