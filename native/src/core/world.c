#include "core/world.h"

bool gar_world_out_of_memory(const World *w) { return w->out_of_memory; }

void gar_sides_relate(World *w, u8 a, u8 b, u8 relation) {
    w->relations[a][b] = w->relations[b][a] = relation;
}

void gar_side_set_link_rules(World *w, u8 side, u64 rules) { w->side_link_rules[side] = rules; }

const u32 *gar_listed_slots(const World *w) { return w->listed_slots; }
const u32 *gar_listed_reasons(const World *w) { return w->listed_reasons; }
