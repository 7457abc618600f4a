// The sighting matrix: a bounded row of facts for each perceiver, and the sight that feeds it.
#pragma once

#include "rows.h"

// [python]
// Refreshes those who are due, and those whom something has stirred. The passes for alert, threat
// and help then look at these alone.
void gar_sense(World *w);
// Keeps an actor told where another is, until told of someone else or of nobody.
bool gar_keep_told(World *w, Handle actor, Handle about);
// The row in the table of facts that holds what one knows of another, or -1.
i64 gar_fact_row(World *w, Handle actor, Handle about);
// The same for whoever it sensed last.
i64 gar_latest_fact_row(World *w, u32 slot);
// [/python]

// NULL if it knows nothing of the other.
Fact *senses_fact(World *w, u32 slot, Handle about);
Vec senses_place(const World *w, const Fact *fact);
// Makes it definitely aware of an enemy who stands at `at`.
void senses_learn(World *w, u32 slot, Handle about, enum Sense sense, Vec at, f64 damage);
// Drops the facts about those who have gone, or are no longer its business.
void senses_drop_void_facts(World *w, u32 slot);
void senses_forget_all(World *w, u32 slot);
// Brings its belief of where its target is into line with its facts.
void senses_track_target(World *w, u32 slot);
// Starts its facts and its focus on their way from memory.
void senses_fetch_row(World *w, u32 slot);
