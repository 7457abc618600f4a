// Being shot at. An NPC that can do nothing about it gets IS_PINNED, and its tree finds shelter.
#pragma once

#include "core/world.h"

// [python]
// Clears IS_PINNED. For the next `ticks` the actor is not pinned again, and it may leave its
// pursuit area for its shooter. False if it is not alive.
bool gar_unpin(World *w, Handle actor, u32 ticks);
// [/python]

static inline bool is_under_fire(const World *w, u32 slot) {
    return w->clock.tick < w->under_fire[slot].until;
}

// A shot, a blast or a beam from `from` has hit the actor.
void under_fire_hit(World *w, u32 slot, Handle shooter, Spot from);
// A shot has passed close to the actor, by the point `passed`, which has its true height.
void under_fire_near_miss(World *w, u32 slot, Handle shooter, Spot from, Spot passed);
// A shot has landed at `at`, and has hit nobody.
void under_fire_impact(World *w, Handle shooter, Spot at);
// An ally beside the actor has been shot from about `from`.
void under_fire_warn(World *w, u32 slot, Handle shooter, Spot from);
// Sets or clears IS_PINNED for an NPC whose `UnderFire.until` is not 0. It writes only that NPC's
// rows, and returns whether it has just been pinned by a hit.
bool under_fire_review(World *w, u32 slot);
// Warns the allies near an NPC that has just been pinned.
void under_fire_warn_allies(World *w, u32 slot);
// Whether the NPC may go for this enemy at `at`, although that is outside its pursuit area.
bool under_fire_lets_sally(const World *w, u32 slot, Handle enemy, Spot at);
