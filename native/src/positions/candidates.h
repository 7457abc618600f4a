// Makes the candidates of a position query: round a point, at cover, in hiding places or at nodes.
#pragma once

#include "positions/context.h"

// Adds the candidates of one set to World.candidates, for as long as there is room. `index` is the
// set's place in its query.
void candidates_add(QueryContext *c, const CandidateSet *set, u8 index);
