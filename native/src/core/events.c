#include "core/events.h"

#include "core/world.h"

void event_emit(World *w, enum EventKind kind, Handle actor, Handle other, f64 amount) {
    if (w->in_parallel) {
        parallel_defer(w, (Deferred){0, kind, actor, other, amount});
        return;
    }
    Vec at = w->bodies[slot_of(is_present(w, actor) ? actor : other)].at;
    Vec other_at = is_present(w, other) ? w->bodies[slot_of(other)].at : at;
    if (!LIST_FIT(w, w->event_places, w->events.count + 1)) return;
    w->event_places.items[w->events.count] =
        (EventPlaces){(f32)at.x, (f32)at.y, (f32)other_at.x, (f32)other_at.y};
    LIST_PUSH(w, w->events, (Event){kind, id_of(actor), id_of(other), amount});
}

u32 gar_events_take(World *w) {
    u32 count = (u32)w->events.count;
    w->events.count = 0;
    return count;
}

const Event *gar_events(const World *w) { return w->events.items; }
const EventPlaces *gar_event_places(const World *w) { return w->event_places.items; }

void event_place_last(World *w, Vec at) {
    if (w->out_of_memory) return;
    w->event_places.items[w->events.count - 1].x = (f32)at.x;
    w->event_places.items[w->events.count - 1].y = (f32)at.y;
}

void gar_event_from_spawner(World *w, u32 row) {
    if (w->events.count) w->events.items[w->events.count - 1].amount = row + 1.0;
}
