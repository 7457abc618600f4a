#include "replication/interest.h"

#include <stdlib.h>

#include "core/world.h"
#include "replication/perceiving.h"

// Views are sorted by Morton code. These are the metres of a square, and the bits for each axis.
enum { MORTON_SQUARE = 8, MORTON_BITS = 10 };
// Beyond so many rows, the processor's own prefetching has taken over.
enum { PREFETCHED_ROWS = 192 };
// A point that is off every map.
static const Vec NOWHERE = {-1e8, -1e8};

View *gar_view_new(const Published *state, u8 encoding) {
    View *view = encoding < ENCODINGS ? calloc(1, sizeof *view) : NULL;
    if (view) view->state = state, view->encoding = encoding, view->full = true;
    return view;
}

void gar_view_reset(View *view) {
    for (ViewTable *table = view->tables; table < view->tables + STREAMED_TABLES; table++) {
        free(table->items);
        table->items = NULL, table->count = table->room = 0;
    }
    memset(view->told_by_list, 0, sizeof view->told_by_list);
    view->words_told = view->slots = 0;
    view->free_slots.count = 0;
    view->full = true;
}

void gar_view_free(View *view) {
    if (!view) return;
    gar_view_reset(view);
    free(view->windows.items);
    free(view->free_slots.items);
    free(view->wanted.items);
    free(view->extra.items);
    free(view);
}

// From a mask of indexes to the mask that the view's encoding uses.
static FieldMask encoded_mask(const View *view, u8 number, FieldMask indexes) {
    const PublishedTable *table = &view->state->tables[number];
    mask_add(&indexes, 0, true); // the id
    indexes = mask_and(indexes, mask_first(table->count));
    FieldMask bits = {0};
    FOR_BITS(index, indexes) mask_add(&bits, table->fields[index].bit, true);
    return view->encoding == ENCODING_PLAIN ? indexes : bits;
}

void gar_view_set_fields(View *view, u8 table, FieldMask fields) {
    if (table < STREAMED_TABLES) view->tables[table].fields = encoded_mask(view, table, fields);
}

void gar_view_set_events(View *view, const char *wanted, u32 kinds, u64 seq) {
    view->wanted.count = 0;
    bytes_append(&view->wanted, wanted, kinds);
    view->out_of_memory |= view->wanted.out_of_memory;
    view->seq = seq;
}

void gar_view_limit(View *view) { view->limited = true; }

static bool add_window(View *view, Window window) {
    size_t count = view->windows.count;
    if (count > MAX_FOLLOWED) return false;
    // Not a LIST_PUSH, which would make room for 64 in each of thousands of views.
    Window *more = realloc(view->windows.items, (count + 1) * sizeof window);
    view->out_of_memory |= !more;
    if (more) view->windows.items = more, more[view->windows.count++] = window;
    return view->limited = true;
}

void gar_view_add_area(View *view, f64 x0, f64 y0, f64 x1, f64 y1) {
    add_window(view, (Window){vec(x0, y0), vec(x1, y1), 0, 0});
}

bool gar_view_follow(View *view, Handle actor, f64 x, f64 y, f64 radius) {
    return add_window(view, (Window){vec(x, y), vec(x, y), radius, actor});
}

void gar_view_set_player(View *view, const char *name, FieldMask fields, bool by_senses) {
    strncpy(view->player_name.text, name, NAME_BYTES - 1);
    view->player_fields = encoded_mask(view, TABLE_ACTORS, fields);
    view->by_senses = by_senses;
    view->limited = true;
}

void gar_view_set_budget(View *view, f64 per_tick) { view->per_tick = clamp(per_tick, 0, 1e12); }

void gar_view_add_keys(View *view, const char *packed, u32 size, u32 keys) {
    bytes_append(&view->extra, packed, size);
    view->out_of_memory |= view->extra.out_of_memory;
    view->extra_keys += keys;
}

// It wraps round on a very large map.
static u32 morton_code(Vec at) {
    u32 x = (u32)floor_int(clamp(at.x, -1e9, 1e9) / MORTON_SQUARE),
        y = (u32)floor_int(clamp(at.y, -1e9, 1e9) / MORTON_SQUARE), place = 0;
    for (int bit = 0; bit < MORTON_BITS; bit++)
        place |= (x & 1u << bit) << bit | (y & 1u << bit) << (bit + 1);
    return place;
}

static int ascending(const void *left, const void *right) {
    u64 a = *(const u64 *)left, b = *(const u64 *)right;
    return (a > b) - (a < b);
}

void gar_order_views(View **views, u32 count, u64 *order) {
    for (u32 i = 0; i < count; i++) {
        if (i + PREFETCH_AHEAD < count) prefetch(&views[i + PREFETCH_AHEAD]->morton_code);
        order[i] = (u64)views[i]->morton_code << 32 | i;
    }
    if (count) qsort(order, count, sizeof *order, ascending);
    for (u32 i = 0; i < count; i++) order[i] &= UINT32_MAX;
}

void view_prefetch(const View *view) {
    const ViewTable *actors = &view->tables[TABLE_ACTORS];
    size_t bytes = (size_t)min_int((int)actors->count, PREFETCHED_ROWS) * sizeof(Seen);
    for (size_t at = 0; at < bytes; at += CACHE_LINE) prefetch((const u8 *)actors->items + at);
    prefetch(view->windows.items);
    prefetch(view->wanted.items);
    prefetch(view->free_slots.items);
}

// If no player has the name, the view is empty. It keeps its last player's handle, so that it is
// still sent the event of that player's removal.
static void find_player(View *view) {
    Handle named = published_named(view->state, &view->player_name);
    Window *own = view->windows.items;
    if (named && view->state->tables[TABLE_ACTORS].are_players[slot_of(named)])
        own->follows = view->player = named;
    else *own = (Window){NOWHERE, NOWHERE, own->radius, 0};
}

void view_update_follows(View *view) {
    const PublishedTable *actors = &view->state->tables[TABLE_ACTORS];
    if (view->player_name.text[0] && view->windows.count) {
        view->player_was_at = view->windows.items[0].low;
        if (!published_has(actors, view->player)) find_player(view);
    }
    for (size_t i = 0; i < view->windows.count; i++) {
        Window *one = &view->windows.items[i];
        if (published_has(actors, one->follows))
            one->low = one->high = actors->places[slot_of(one->follows)];
    }
    if (view->windows.count) view->morton_code = morton_code(view->windows.items[0].low);
}

static inline void mark(u64 *marks, u32 row) { marks[row / 64] |= 1ull << row % 64; }

static void mark_perceived(const View *view, u8 number, u64 *marks) {
    const PublishedTable *table = &view->state->tables[number];
    if (!published_has(&view->state->tables[TABLE_ACTORS], view->player)) return;
    if (number == TABLE_ACTORS) mark(marks, slot_of(view->player));
    const Perceiver *own = published_perception(view->state, view->player);
    for (size_t i = 0; own && i < own->things.count; i++) {
        Handle handle = own->things.items[i].handle;
        if (own->things.items[i].table == number && published_has(table, handle) &&
            view_contains(view, table->places[slot_of(handle)], EDGE_SLACK))
            mark(marks, slot_of(handle));
    }
}

void view_mark_rows(const View *view, u8 number, u64 *marks) {
    const PublishedTable *table = &view->state->tables[number];
    if (view->by_senses && is_hidden_by_walls(number)) {
        mark_perceived(view, number, marks);
        return;
    }
    for (u32 row = 0; !view->limited && row < table->used; row++)
        marks[row / 64] |= (u64)(table->handles[row] != 0) << row % 64;
    for (size_t i = 0; i < view->windows.count; i++) {
        const Window *one = &view->windows.items[i];
        published_mark_near(table, one->low, one->high, one->radius, marks);
    }
    const ViewTable *known = &view->tables[number];
    for (u32 i = 0; i < known->count; i++) {
        Handle handle = known->items[i].handle;
        u32 row = slot_of(handle);
        if (!(marks[row / 64] >> row % 64 & 1) && table->handles[row] == handle &&
            view_contains(view, table->places[row], EDGE_SLACK))
            mark(marks, row);
    }
}
