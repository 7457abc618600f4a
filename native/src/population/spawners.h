// Finds the spawners that want to spawn, so that Python never visits those far from every player.
#pragma once

#include "core/tuning.h"

// [python]
enum Verdict { VERDICT_PASSES, VERDICT_OUT_OF_RANGE, VERDICT_ON_SCREEN, VERDICT_NO_LINE };

typedef struct {
    u8 verdict;
    f64 weight; // of the best band that passes, from 0 to 1; 0 if none does
} PredicateResult;

// Defines a spawn predicate: the distances from a player at which spawning is allowed. `index` is
// from 1. False if it is out of range.
bool gar_predicate_set(World *w, u32 index, const Predicate *predicate);
// Tests a predicate at (x, y, z). Predicate 0 always passes, with weight 1.
PredicateResult gar_predicate_verdict(World *w, u32 index, f64 x, f64 y, f64 z);
// Adds a spawner in the next row. `kind` is its entry of [[spawners]], `most` its limit of living
// NPCs, and `predicate` 0 for none. False if the table is full.
bool gar_spawner_add(World *w, f64 x, f64 y, f64 z, u32 kind, u32 most, u32 predicate,
                     bool enabled);
// Whether a spawner wants to spawn now. After a check, it is not due again for `ticks`. With
// `unseen`, no point counts as on screen.
bool gar_spawner_due(World *w, u32 row, u32 ticks, bool unseen);
// Calls gar_spawner_due for the next `count` spawners, round robin. Lists the rows of those that
// want to spawn, and stops at `room` of them.
u32 gar_spawners_due(World *w, u32 count, u32 room, u32 ticks, bool unseen);
// [/python]
