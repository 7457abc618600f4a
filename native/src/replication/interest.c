#include "replication/interest.h"

#include <stdlib.h>
#include <string.h>

#include "core/columns.h"
#include "core/world.h"
#include "replication/stream.h"

// Rows are sorted into a spatial hash of SIDE by SIDE squares, which wraps round. Up to FEW rows
// are quicker to test one by one.
static const f64 SQUARE = 16;
enum { SIDE = 64, FEW = 64 };

View *gar_view_new(bool packed, FieldMask fields) {
    mask_add(&fields, 0, true); // the id
    View *view = calloc(1, sizeof *view);
    if (view) view->packed = packed, view->fields = fields, view->full = true;
    return view;
}

void gar_view_free(View *view) {
    for (int table = 0; view && table < STREAMED_TABLES; table++) free(view->seen[table].items);
    free(view);
}

void gar_view_reset(View *view) {
    for (int table = 0; table < STREAMED_TABLES; table++) view->seen[table].count = 0;
    memset(view->words_told, 0, sizeof view->words_told);
    view->full = true;
}

void gar_view_limit(View *view) { view->limited = true; }

static bool add_window(View *view, Window window) {
    if (view->window_count > MAX_FOLLOWED) return false;
    view->windows[view->window_count++] = window;
    return view->limited = true;
}

void gar_view_add_area(View *view, f64 x0, f64 y0, f64 x1, f64 y1) {
    add_window(view, (Window){vec(x0, y0), vec(x1, y1), 0, 0});
}

bool gar_view_follow(View *view, Handle actor, f64 x, f64 y, f64 radius) {
    return add_window(view, (Window){vec(x, y), vec(x, y), radius, actor});
}

void view_update_follows(const World *w, View *view) {
    for (Window *one = view->windows; one < view->windows + view->window_count; one++) {
        if (is_present(w, one->follows)) one->low = one->high = w->bodies[slot_of(one->follows)].at;
    }
}

static Vec place_of(const char *places, const Source *source, u32 row) {
    return *(const Vec *)(const void *)(places + (size_t)row * source->places->stride);
}

static u32 square_of(int column, int row) {
    return ((u32)row & (SIDE - 1)) * SIDE + ((u32)column & (SIDE - 1));
}

static u32 square_at(Vec at) {
    return square_of(floor_int(at.x / SQUARE), floor_int(at.y / SQUARE));
}

static bool sort_rows(World *w, Source *source, const char *places, u32 rows) {
    if (source->sorted_in == w->stream->scans) return true;
    if (!LIST_FIT(w, source->starts, SIDE * SIDE + 2) || !LIST_FIT(w, source->spots, rows))
        return false;
    u32 *starts = memset(source->starts.items, 0, (SIDE * SIDE + 2) * sizeof *starts), total = 0;
    for (u32 row = 0; row < rows; row++) {
        if (stream_handle(source, row)) starts[square_at(place_of(places, source, row)) + 2]++;
    }
    for (u32 i = 2; i < SIDE * SIDE + 2; i++) starts[i] = total += starts[i];
    for (u32 row = 0; row < rows; row++) {
        Vec at = place_of(places, source, row);
        if (stream_handle(source, row))
            source->spots.items[starts[square_at(at) + 1]++] = (StreamedPlace){at, row};
    }
    source->sorted_in = w->stream->scans;
    return true;
}

static bool is_small(const View *view) {
    for (const Window *one = view->windows; one < view->windows + view->window_count; one++) {
        f64 longest = max(one->high.x - one->low.x, one->high.y - one->low.y);
        if (!(longest + 2 * one->radius < SQUARE * (SIDE - 2))) return false;
    }
    return view->limited;
}

static void mark_window(u64 *marks, const Source *source, const Window *one) {
    int x0 = floor_int((one->low.x - one->radius) / SQUARE),
        x1 = floor_int((one->high.x + one->radius) / SQUARE);
    int y0 = floor_int((one->low.y - one->radius) / SQUARE),
        y1 = floor_int((one->high.y + one->radius) / SQUARE);
    f64 radius2 = square(one->radius);
    for (int y = y0; y <= y1; y++) {
        for (int x = x0; x <= x1; x++) {
            const u32 *start = &source->starts.items[square_of(x, y)];
            for (const StreamedPlace *spot = source->spots.items + start[0];
                 spot < source->spots.items + start[1]; spot++) {
                Vec nearest = vec(clamp(spot->at.x, one->low.x, one->high.x),
                                  clamp(spot->at.y, one->low.y, one->high.y));
                marks[spot->row / 64] |= (u64)(distance2(spot->at, nearest) <= radius2)
                                         << spot->row % 64;
            }
        }
    }
}

bool view_mark_rows(World *w, const View *view, u8 table) {
    Source *source = &w->stream->sources[table];
    u32 rows = w->used[table];
    if (!LIST_FIT(w, w->stream->marks, rows / 64 + 1)) return false;
    u64 *marks = memset(w->stream->marks.items, 0, (rows / 64 + 1) * sizeof *marks);
    const char *places = gar_column_data(w, source->places);
    if (rows > FEW && is_small(view)) {
        if (!sort_rows(w, source, places, rows)) return false;
        for (u32 i = 0; i < view->window_count; i++) mark_window(marks, source, &view->windows[i]);
    } else {
        for (u32 row = 0; row < rows; row++) {
            bool in_view =
                stream_handle(source, row) && view_contains(view, place_of(places, source, row), 0);
            marks[row / 64] |= (u64)in_view << row % 64;
        }
    }
    for (size_t i = 0; i < view->seen[table].count; i++) {
        const Seen *seen = &view->seen[table].items[i];
        u64 bit = 1ull << seen->row % 64;
        if (seen->row < rows && !(marks[seen->row / 64] & bit) &&
            stream_handle(source, seen->row) == seen->handle &&
            view_contains(view, place_of(places, source, seen->row), EDGE_SLACK))
            marks[seen->row / 64] |= bit;
    }
    return true;
}
