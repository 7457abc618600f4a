// Which spawners want to spawn. Those that no player is near are passed over here.
#pragma once

#include "core/tuning.h"

// [python]
enum Verdict { VERDICT_PASSES, VERDICT_OUT_OF_RANGE, VERDICT_ON_SCREEN, VERDICT_NO_LINE };

typedef struct {
    u8 verdict;
    f64 weight; // of the best band that passes, from 0 to 1; 0 if none does
} PredicateResult;

// They are numbered from 1.
bool gar_predicate_set(World *w, u32 index, const Predicate *predicate);
// Makes the answer the weight of the best band that passes.
PredicateResult gar_predicate_verdict(World *w, u32 index, f64 x, f64 y);
bool gar_spawner_add(World *w, f64 x, f64 y, u32 kind, u32 most, u32 predicate, bool enabled);
// Looks at one, which is then not due again for `ticks`. While `unseen`, nothing is on screen.
bool gar_spawner_due(World *w, u32 row, u32 ticks, bool unseen);
// Looks at the next so many, going round, and stops once it has listed `room`.
u32 gar_spawners_due(World *w, u32 count, u32 room, u32 ticks, bool unseen);
// [/python]
