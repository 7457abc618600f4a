// What one subscriber watches, and which rows and events that takes in.
#pragma once

#include "replication/stream.h"
#include "replication/string_table.h"

// [python]
typedef struct View View;
enum { MAX_FOLLOWED = 64 };

// A view that has seen nothing yet. `fields` has a bit for each field of an actor to send, by
// index. Free it before or after its world.
View *gar_view_new(bool packed, FieldMask fields);
void gar_view_free(View *view);
// Makes the next frame a full one.
void gar_view_reset(View *view);
// Either of these limits it, and it then sees all that they add up to. One who is followed is
// watched round where it last was, even once it has gone.
void gar_view_limit(View *view);
void gar_view_add_area(View *view, f64 x0, f64 y0, f64 x1, f64 y1);
bool gar_view_follow(View *view, Handle actor, f64 x, f64 y, f64 radius);
// [/python]

// A box with rounded corners.
typedef struct {
    Vec low, high;
    f64 radius;
    Handle follows;
} Window;

struct View {
    LIST(Seen) seen[STREAMED_TABLES]; // by row
    Window windows[MAX_FOLLOWED + 1];
    u32 window_count, scan;
    u32 edition, words_told[WORD_LISTS]; // of the lexicon
    FieldMask fields;
    bool packed, limited, full;
};

// Metres beyond its edge that one in view must go to leave it, so that none flickers.
static const f64 EDGE_SLACK = 1;

static inline bool view_takes_in(const View *view, Vec at, f64 slack) {
    for (const Window *one = view->windows; one < view->windows + view->window_count; one++) {
        Vec nearest =
            vec(clamp(at.x, one->low.x, one->high.x), clamp(at.y, one->low.y, one->high.y));
        if (distance2(at, nearest) <= square(one->radius + slack)) return true;
    }
    return !view->limited;
}

void view_catch_up(const World *w, View *view);
// Sets a bit in the stream's `marks` for each row that is in view. False if memory has run out.
bool view_mark_rows(World *w, const View *view, u8 table);
