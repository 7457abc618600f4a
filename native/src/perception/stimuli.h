// The interpreters: which of the things that an NPC senses are worth Python's attention.
#pragma once

#include "core/world.h"

// Whether it is fighting one whom it is sure of, and so past being disturbed.
static inline bool is_engaged(const World *w, u32 slot) {
    return (w->signals[slot].conditions & (IS_HAS_TARGET | IS_TARGET_LOST)) == IS_HAS_TARGET;
}

// The same, or it has a place in the ranks to keep.
static inline bool is_engaged_or_in_group(const World *w, u32 slot) {
    return is_engaged(w, slot) | ((w->signals[slot].conditions & IS_IN_GROUP) != 0);
}

// Keeps the most pressing until its alert is next tested. Returns whether this is it.
bool notice(World *w, u32 slot, enum Stimulus stimulus, Handle who, Vec at);
// Counts a faint sign, and returns whether such signs have kept up for long enough.
bool count_faint_stimulus(World *w, u32 slot);
// For a sign of an enemy, or of nobody known: at once or when it keeps up, as its sensors have it.
bool notice_enemy(World *w, u32 slot, enum Stimulus stimulus, Handle who, Vec at);
// The same for one that lasts as long as the enemy stays: a glimpse, a smell or a trail. Once the
// enemy has proved out of reach, it comes up only now and then, and never in place of another.
bool notice_presence(World *w, u32 slot, enum Stimulus stimulus, const Fact *fact, Vec at);
