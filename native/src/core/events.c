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
    LIST_PUSH(
        w, w->events,
        (Event){.kind = (u16)kind, .actor = id_of(actor), .other = id_of(other), .amount = amount});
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

void event_describe_last(World *w, Spot at, Vec3 way, u16 weapon, enum DamageKind kind) {
    if (w->out_of_memory) return;
    Event *event = &w->events.items[w->events.count - 1];
    event->x = (f32)(at.at.x - w->map.origin.x), event->y = (f32)(at.at.y - w->map.origin.y);
    event->z = (f32)at.z;
    event->way_x = (f32)way.x, event->way_y = (f32)way.y, event->way_z = (f32)way.z;
    event->weapon = weapon, event->damage_kind = (u16)kind;
    if (event->kind == EVENT_HIT) return;
    // A view that holds only the place of a shot or an impact must get it too.
    w->event_places.items[w->events.count - 1].other_x = (f32)at.at.x;
    w->event_places.items[w->events.count - 1].other_y = (f32)at.at.y;
    if (!event->actor || event->kind == EVENT_IMPACT) event_place_last(w, at.at);
}

void gar_event_from_spawner(World *w, u32 row) {
    if (w->events.count) w->events.items[w->events.count - 1].amount = row + 1.0;
}
