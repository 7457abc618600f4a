#include "replication/frame_events.h"

#include "core/simd.h"

static const f64 RECALLED_SECONDS = 2;

typedef struct {
    const View *view;
    const Bytes *known;
    Bytes *to;
    u64 seq; // of the last that was written
    u32 tick, taken;
} Picker;

void frame_events_note_actors(const View *view, Bytes *known) {
    for (u32 i = 0; view->by_senses && i < view->tables[0].count; i++)
        bytes_append(known, &(u64){id_of(view->tables[0].items[i].handle)}, sizeof(u64));
}

static bool is_known(const Bytes *known, u64 id) {
    for (size_t at = 0; id && at < known->count; at += sizeof id) {
        if (!memcmp(known->items + at, &id, sizeof id)) return true;
    }
    return false;
}

static bool is_wanted(const Picker *picker, const LoggedEvent *event, const EventPlaces *at) {
    const View *view = picker->view;
    u8 wanted = event->kind < view->wanted.count ? view->wanted.items[event->kind] : WANTED_NONE;
    if (wanted == WANTED_NONE) return false;
    u64 player = id_of(view->player);
    if (player && (event->actor == player || event->other == player)) return true;
    if (wanted == WANTED_OWN) return false;
    if (at->x != at->x) return true;
    if (!view_contains(view, vec(at->x, at->y), EDGE_SLACK) &&
        !view_contains(view, vec(at->other_x, at->other_y), EDGE_SLACK))
        return false;
    if (!view->by_senses || !(event->actor || event->other)) return true;
    // What is in view now says nothing of what was when a much earlier `since` began.
    if (!view->scan && (view->state->tick - event->tick) * view->state->dt > RECALLED_SECONDS)
        return false;
    // These tell of their target, so they need no sight of the attacker.
    bool struck = event->shape == 1 + EVENT_HIT || event->shape == 1 + EVENT_IMPACT;
    return is_known(picker->known, event->actor) ||
           (struck && is_known(picker->known, event->other));
}

static void write_compact(Picker *picker, const EventBlock *block, u32 index) {
    const LoggedEvent *event = &block->events[index];
    Reader body = event_body(block, index);
    u8 *out = bytes_room(picker->to, 32 + bytes_left(&body));
    if (!out) return;
    out = pack_varint(out, 2 * event->shape + (event->tick != picker->tick));
    if (event->tick != picker->tick) out = pack_signed(out, (i64)event->tick - picker->tick);
    out = pack_varint(out, block->first_seq + index - picker->seq);
    picker->tick = event->tick, picker->seq = block->first_seq + index;
    bytes_end_at(picker->to, (u8 *)memcpy(out, body.at, bytes_left(&body)) + bytes_left(&body));
}

static void pick(Picker *picker, const EventBlock *block, u32 index) {
    if (!is_wanted(picker, &block->events[index], &block->places[index])) return;
    if (picker->view->encoding == ENCODING_COMPACT) write_compact(picker, block, index);
    else event_write_plain(picker->to, block, index);
    picker->taken++;
}

static inline Ints is_outside(const EventPlaces *places, Floats low, Floats high) {
    Floats both = floats_at(&places->x);
    return (both < low) | (both > high);
}

// A bit for each of up to 64 events, unless both of its positions are outside the box. Nearly all
// events are far away, so this takes no branch for any.
static u64 near_events(const EventPlaces *places, u32 count, Floats low, Floats high) {
    u64 far = 0;
    u32 i = 0;
    for (; i + 4 <= count; i += 4) {
        u32 lanes = lanes_true_of_four(
            is_outside(places + i, low, high), is_outside(places + i + 1, low, high),
            is_outside(places + i + 2, low, high), is_outside(places + i + 3, low, high));
        // Each event has four bits. These leave its answer in the lowest, and then gather those.
        lanes |= lanes >> 1;
        lanes &= lanes >> 2 & 0x1111;
        far |= (u64)(lanes * 0x1248 >> 12 & 15) << i;
    }
    for (; i < count; i++) {
        u32 lanes = lanes_true(is_outside(places + i, low, high));
        far |= (u64)(lanes & 3 && lanes & 12) << i;
    }
    return ~far & UINT64_MAX >> (64 - count);
}

u32 frame_events_write(const View *view, const EventBlock *const *blocks, u32 count, Bytes *known,
                       Bytes *to) {
    // A full frame may go far back, and a player's own events may have been anywhere since then.
    bool anywhere = !view->limited || (view->player && view->full);
    f32 far = anywhere ? -INFINITY : INFINITY, x0 = far, y0 = far, x1 = -far, y1 = -far;
    for (size_t i = 0; i < view->windows.count; i++) {
        const Window *one = &view->windows.items[i];
        // A player that has been teleported or removed still gets its events from before.
        Vec was = view->player ? view->player_was_at : one->low;
        f64 reach = one->radius + 2 * EDGE_SLACK;
        x0 = (f32)min(x0, min(one->low.x, was.x) - reach);
        y0 = (f32)min(y0, min(one->low.y, was.y) - reach);
        x1 = (f32)max(x1, max(one->high.x, was.x) + reach);
        y1 = (f32)max(y1, max(one->high.y, was.y) + reach);
    }
    Floats low = {x0, y0, x0, y0}, high = {x1, y1, x1, y1};
    Picker picker = {view, known, to, 0, view->state->tick, 0};
    u32 first = count;
    while (first && blocks[first - 1]->first_seq + blocks[first - 1]->count > view->seq + 1)
        first--;
    for (; first < count && view->wanted.count; first++) {
        const EventBlock *block = blocks[first];
        u32 i = view->seq < block->first_seq ? 0 : (u32)(view->seq + 1 - block->first_seq);
        for (; i < block->count; i += 64) {
            u32 some = block->count - i < 64 ? block->count - i : 64;
            for (u64 near = near_events(block->places + i, some, low, high); near; near &= near - 1)
                pick(&picker, block, i + (u32)__builtin_ctzll(near));
        }
    }
    return picker.taken;
}
