// Interest management: what one subscriber watches, and which rows and events that includes.
#pragma once

#include "replication/stream.h"
#include "replication/string_table.h"

// [python]
typedef struct View View;
enum { MAX_FOLLOWED = 64 };

// A view of the whole world that has been sent nothing yet. `fields` has a bit for each actor field
// to send, by index; the id is always sent. NULL if memory runs out.
View *gar_view_new(bool packed, FieldMask fields);
// It may be called before or after the world is freed.
void gar_view_free(View *view);
// Makes the next frame a full one.
void gar_view_reset(View *view);
// Limits the view to its areas and followed actors, even if it has none.
void gar_view_limit(View *view);
// Adds a box, from its low corner to its high one, and limits the view.
void gar_view_add_area(View *view, f64 x0, f64 y0, f64 x1, f64 y1);
// Adds a circle that moves with an actor, starting at (x, y), and limits the view. If the actor is
// removed, the circle stays where it last was. False if the view has no room for it.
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
    u32 edition, words_told[WORD_LISTS]; // of the string table, as last sent
    FieldMask fields;
    bool packed, limited, full;
};

// Hysteresis: a row leaves a view only this many metres beyond its edge, so that it does not
// flicker.
static const f64 EDGE_SLACK = 1;

static inline bool view_contains(const View *view, Vec at, f64 slack) {
    for (const Window *one = view->windows; one < view->windows + view->window_count; one++) {
        Vec nearest =
            vec(clamp(at.x, one->low.x, one->high.x), clamp(at.y, one->low.y, one->high.y));
        if (distance2(at, nearest) <= square(one->radius + slack)) return true;
    }
    return !view->limited;
}

// Moves each circle to the actor that it follows.
void view_update_follows(const World *w, View *view);
// Sets a bit in the stream's `marks` for each row that is in view. False if memory has run out.
bool view_mark_rows(World *w, const View *view, u8 table);
