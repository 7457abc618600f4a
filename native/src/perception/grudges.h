// Grudges: an NPC that a neutral attacks, and its allies, treat that one actor as an enemy for a
// while.
#pragma once

#include "core/world.h"
#include "perception/sight.h"

// If a neutral meant the hit, gives a grudge to the victim and to the allies that saw or heard it.
void grudges_on_hit(World *w, const Hit *hit);
// Looks at the actors that the NPC holds a grudge against, which no search by side finds.
void grudges_look(World *w, Eyes *eyes);

// False if the caller fights `enemy` out of a grudge that the ally would not take up.
bool grudge_is_shared(const World *w, u32 caller, u32 ally, Handle enemy);
// Passes on any grudge that the caller holds against `enemy`. It fades when the caller's does.
void grudge_share(World *w, u32 caller, u32 ally, Handle enemy);

// These leave the NPC's facts as they are: call facts_drop_stale afterwards.
void grudge_end(World *w, u32 slot, Handle against);
void grudges_end_against_side(World *w, u32 slot, u8 side);
// Ends those that have faded, or whose actor is dead. Returns whether there was any, and sets
// `any_left` if the NPC still holds one.
bool grudges_lapse(World *w, u32 slot, bool *any_left);
// For an NPC that dies or leaves. It raises no event.
void grudges_clear(World *w, u32 slot);
