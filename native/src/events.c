#include "events.h"

#include "world.h"

void event_emit(World *w, enum EventKind kind, Handle actor, Handle other, f64 amount) {
    if (w->sharing) {
        share_hold(w, (Held){0, kind, actor, other, amount});
        return;
    }
    Vec at = w->bodies[slot_of(is_present(w, actor) ? actor : other)].at;
    Vec other_at = is_present(w, other) ? w->bodies[slot_of(other)].at : at;
    if (!LIST_FIT(w, w->whereabouts, w->events.count + 1)) return;
    w->whereabouts.items[w->events.count] =
        (Whereabouts){(f32)at.x, (f32)at.y, (f32)other_at.x, (f32)other_at.y};
    LIST_PUSH(w, w->events, (Event){kind, id_of(actor), id_of(other), amount});
}

u32 gar_events_take(World *w) {
    u32 count = (u32)w->events.count;
    w->events.count = 0;
    return count;
}

const Event *gar_events(const World *w) { return w->events.items; }
const Whereabouts *gar_whereabouts(const World *w) { return w->whereabouts.items; }

void event_place_last(World *w, Vec at) {
    if (w->starved) return;
    w->whereabouts.items[w->events.count - 1].x = (f32)at.x;
    w->whereabouts.items[w->events.count - 1].y = (f32)at.y;
}

void gar_event_from_spawner(World *w, u32 row) {
    if (w->events.count) w->events.items[w->events.count - 1].amount = row + 1.0;
}
