#include "replication/map_columns.h"

#include "core/cells.h"

// The layer of the lowest surface above a height, or -1.
static int layer_above(const LayerStack *stack, u32 cell, f32 height) {
    int found = -1;
    for (u32 layer = 0; layer < stack->layers; layer++) {
        f32 own = stack->heights[layer][cell];
        if (own > height && (found < 0 || own < stack->heights[found][cell])) found = (int)layer;
    }
    return found;
}

void gar_lowest_surfaces(const LayerStack *stack, u8 nothing, u8 *terrains, f32 *heights) {
    for (u32 cell = 0; cell < stack->cells; cell++) {
        int layer = layer_above(stack, cell, NO_FLOOR);
        terrains[cell] = layer < 0 ? nothing : stack->terrains[layer][cell];
        heights[cell] = layer < 0 ? 0 : stack->heights[layer][cell];
    }
}

// The row of a hash table that has this pair, or else the empty row where it belongs.
static CoverCount *row_for(CoverCount *table, int level, int cover) {
    u32 slot = ((u32)level * 0x9E3779B1u + (u32)cover * 0x85EBCA6Bu) >> 16;
    for (;; slot++) {
        CoverCount *row = &table[slot % COVER_SLOTS];
        if (!row->cells || (row->level == level && row->cover == cover)) return row;
    }
}

static int in_steps(f32 height, f64 step) { return floor_int(height / step + 0.5); }

u32 gar_count_cover(const LayerStack *stack, const u8 *walkable, f64 step, CoverCount *out) {
    u32 used = 0;
    for (u32 layer = 0; layer < stack->layers; layer++)
        for (u32 cell = 0; cell < stack->cells; cell++) {
            f32 height = stack->heights[layer][cell];
            if (height == NO_FLOOR || !walkable[stack->terrains[layer][cell]]) continue;
            int above = layer_above(stack, cell, height);
            int level = in_steps(height, step);
            int cover = above < 0 ? OPEN_SKY : in_steps(stack->heights[above][cell], step);
            CoverCount *row = row_for(out, level, cover);
            if (!row->cells && used == COVER_SLOTS / 2) continue;
            used += !row->cells;
            *row = (CoverCount){level, cover, row->cells + 1};
        }
    for (u32 slot = 0, filled = 0; filled < used; slot++)
        if (out[slot].cells) out[filled++] = out[slot];
    return used;
}
