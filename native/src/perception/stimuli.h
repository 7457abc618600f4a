// The interpreters: which stimuli disturb an NPC, and so are passed to Python.
#pragma once

#include "core/world.h"

// Whether the NPC has a target that it has not lost. Stimuli do not disturb such an NPC.
static inline bool is_engaged(const World *w, u32 slot) {
    return (w->signals[slot].conditions & (IS_HAS_TARGET | IS_TARGET_LOST)) == IS_HAS_TARGET;
}

// Whether the NPC is engaged, or is a figure in a battle group.
static inline bool is_engaged_or_in_group(const World *w, u32 slot) {
    return is_engaged(w, slot) | ((w->signals[slot].conditions & IS_IN_GROUP) != 0);
}

// Offers a stimulus from `who`, which may be 0, at `at`. The NPC keeps only the most urgent until
// its alert is next decided. Returns whether it kept this one.
bool notice(World *w, u32 slot, enum Stimulus stimulus, Handle who, Spot at);
// Counts a faint stimulus. Returns whether these have gone on for the NPC's patience.
bool count_faint_stimulus(World *w, u32 slot);
// As notice, for a stimulus from an enemy or an unknown source. The NPC's interpreters say whether
// it counts at once, or only when it goes on.
bool notice_enemy(World *w, u32 slot, enum Stimulus stimulus, Handle who, Spot at);
// As notice_enemy, for a stimulus that lasts while the enemy stays: a glimpse, a smell or a trail.
// If the enemy is out of reach, it counts only every `recheck_ticks`, and never replaces another.
bool notice_presence(World *w, u32 slot, enum Stimulus stimulus, const Fact *fact, Spot at);
