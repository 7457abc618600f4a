// Interest management: what one subscriber watches, and which rows that includes.
#pragma once

#include "replication/records.h"

// [python]
typedef struct View View;
enum { MAX_FOLLOWED = 64 };
enum Encoding { ENCODING_PLAIN, ENCODING_PACKED, ENCODING_COMPACT, ENCODINGS };
// Which events of one kind a view is sent: none, those in view, or those of its player.
enum Wanted { WANTED_NONE, WANTED_IN_VIEW, WANTED_OWN };

// A view of the whole state, with no fields and no events, that has been sent nothing yet. Use it
// only with that state. NULL if memory runs out or the encoding is unknown.
View *gar_view_new(const Published *state, u8 encoding);
// It may be called before or after the state is freed.
void gar_view_free(View *view);
// Sends a table, with a bit in `fields` for each field, by index. The id is always sent.
void gar_view_set_fields(View *view, u8 table, FieldMask fields);
// `wanted` has a Wanted for each of `kinds` kinds of event. Those after `seq` are yet to be sent.
void gar_view_set_events(View *view, const char *wanted, u32 kinds, u64 seq);
// Makes the next frame a full one, and frees what the view remembers.
void gar_view_reset(View *view);
// Limits the view to its areas and followed actors, even if it has none.
void gar_view_limit(View *view);
// Adds a box, from its low corner to its high one, and limits the view.
void gar_view_add_area(View *view, f64 x0, f64 y0, f64 x1, f64 y1);
// Adds a circle that moves with an actor, starting at (x, y), and limits the view. If the actor is
// removed, the circle stays where it last was. False if the view has no room for it.
bool gar_view_follow(View *view, Handle actor, f64 x, f64 y, f64 radius);
// Makes it a player's view. Its first circle then follows whichever player has this name, who is
// sent with `fields` too. It is empty while there is none. With `by_senses`, it has only what that
// player perceives.
void gar_view_set_player(View *view, const char *name, FieldMask fields, bool by_senses);
// Holds its frames to `per_tick` bytes on average. 0 means no budget.
void gar_view_set_budget(View *view, f64 per_tick);
// Adds the msgpack of `keys` keys and their values to its next frame.
void gar_view_add_keys(View *view, const char *packed, u32 size, u32 keys);
// Sets `order` to the indexes of the views, with those that watch the same place side by side.
// Frames are quicker to write in that order, since each finds its rows in the cache.
void gar_order_views(View **views, u32 count, u64 *order);
// [/python]

// A box with rounded corners.
typedef struct {
    Vec low, high;
    f64 radius;
    Handle follows;
} Window;

typedef struct {
    Seen *items; // by row
    u32 count, room;
    FieldMask fields; // by index for plain, and else by bit; empty if the table is not sent
} ViewTable;

struct View {
    const Published *state;
    u8 encoding;
    bool limited, full, by_senses, out_of_memory;
    u32 scan, tick, morton_code; // of its last frame
    u64 seq;
    LIST(Window) windows;
    u32 slots; // how many have been given out
    LIST(u32) free_slots;
    // The budget, in bytes: for a tick; saved up; and that the last frame took, apart from actors.
    f64 per_tick, credit, overhead;
    u32 edition, words_told; // the second is the sum of `told_by_list`
    Bytes wanted, extra;
    u32 extra_keys;
    Handle player;
    Vec player_was_at; // in its last frame
    FieldMask player_fields;
    ViewTable tables[STREAMED_TABLES];
    Name player_name;
    u16 told_by_list[WORD_LISTS];
};

// Hysteresis: a row leaves a view only this many metres beyond its edge, so that it does not
// flicker.
static const f64 EDGE_SLACK = 1;

static inline f64 window_distance2(const Window *one, Vec at) {
    return distance2(
        at, vec(clamp(at.x, one->low.x, one->high.x), clamp(at.y, one->low.y, one->high.y)));
}

static inline bool view_contains(const View *view, Vec at, f64 slack) {
    for (size_t i = 0; i < view->windows.count; i++) {
        const Window *one = &view->windows.items[i];
        if (window_distance2(one, at) <= square(one->radius + slack)) return true;
    }
    return !view->limited;
}

// The scan that a row was last brought up to.
static inline u32 seen_scan(const Published *state, const Seen *seen) {
    return state->scans - ((state->scans - (u32)seen->scan) & 0xFFFFFF);
}

// Starts to load what the view remembers, which has gone cold since its last frame.
void view_prefetch(const View *view);
// Moves each circle to the actor that it follows.
void view_update_follows(View *view);
// Sets a bit in `marks`, which must be clear, for each row that is in view.
void view_mark_rows(const View *view, u8 table, u64 *marks);
