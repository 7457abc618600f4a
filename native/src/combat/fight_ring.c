#include "combat/fight_ring.h"

#include "core/angle.h"
#include "core/sort.h"
#include "map/collision.h"

// The ring is tested for walls at SPOKES bearings. A bearing is in 256ths of a circle.
enum { SPOKES = 32, SPOKE = 256 / SPOKES };
static const f64 TAU = 6.283185307179586;

f64 ring_radius(const World *w, u32 centre) {
    return w->settings.ring_radius + type_of(w, centre)->is.radius;
}

static void give_place(World *w, u32 slot, f64 bearing, f64 radius) {
    w->targeting[slot].ring_bearing = (u8)(floor_int(bearing + 0.5) & 255);
    w->targeting[slot].ring_radius = (u8)clamp(radius * RING_UNITS, 1, UINT8_MAX);
}

// A bit for each spoke along which a body can walk out to the ring.
static u32 open_spokes(const World *w, u32 centre, f64 radius, f64 body) {
    Vec at = w->bodies[centre].at;
    if (collision_free_near(layer_of(w, centre), at, at, radius + body)) return ~0u;
    Collider collider = {.radius = body / 2, .barriers = CELL_BARRED | CELL_SOLID | CELL_EDGE};
    u32 open = 0;
    for (u32 spoke = 0; spoke < SPOKES; spoke++) {
        open |= (u32)(collision_walk_cost(&w->map, spot_of(w, centre),
                                          spot(along(at, w->bearings[spoke * SPOKE], radius), NAN),
                                          &collider) >= 0)
                << spoke;
    }
    return open;
}

static u32 places_on_arc(const World *w, f64 width, f64 radius) {
    return (u32)clamp(width / 256 * TAU * radius / w->settings.ring_spacing, 1, 256);
}

static void spread_round(World *w, const SortedSlot *members, u32 count, f64 radius) {
    // The rotation of the whole ring that moves its members least.
    f64 step = 256.0 / count, turn = 0;
    for (u32 i = 0; i < count; i++) turn += (members[i].key - i * step) / count;
    u32 room = places_on_arc(w, 256, radius), rings = (count + room - 1) / room;
    for (u32 i = 0; i < count; i++)
        give_place(w, members[i].slot, turn + i * step,
                   radius + i % rings * w->settings.ring_spacing);
}

static void line_up(World *w, const SortedSlot *members, u32 count, f64 first, f64 width,
                    f64 radius) {
    for (u32 i = 0; i < count; i++)
        give_place(w, members[i].slot, first + width * (i + 0.5) / count, radius);
}

// Fills rings from the inside, by present distance. Otherwise NPCs in a passage would keep trading
// places. The NPCs that are attacking need no room in the queue.
static void queue_up(World *w, SortedSlot *members, u32 count, u32 centre, f64 first, f64 width,
                     f64 radius) {
    Vec at = w->bodies[centre].at, middle = w->bearings[floor_int(first + width / 2) & 255];
    u32 room = places_on_arc(w, width, radius), attacking = 0;
    for (SortedSlot *m = members; m < members + count; m++) {
        bool attacks = w->targeting[m->slot].role < ROLE_WAITING;
        m->key = attacks ? -1 : distance(w->bodies[m->slot].at, at);
        attacking += attacks;
    }
    sort_slots(members, count);
    for (u32 done = 0, size; done < count; done += size) {
        SortedSlot *row = members + done;
        size = done < attacking ? attacking : (u32)min(room, count - done);
        for (SortedSlot *m = row; m < row + size; m++) {
            Vec offset = sub(w->bodies[m->slot].at, at);
            f64 degrees = gar_angle_of(dot(middle, offset), cross(middle, offset));
            m->key = degrees > 180 ? degrees - 360 : degrees;
        }
        sort_slots(row, size);
        line_up(w, row, size, first, width, radius);
        if (done >= attacking) radius += w->settings.ring_spacing;
    }
}

static bool is_open(u32 open, int spoke) { return open >> (spoke & (SPOKES - 1)) & 1; }

// Each NPC stays in the open arc that is nearest to it, because it may have no way round to
// another.
static void spread_among_walls(World *w, SortedSlot *members, u32 count, u32 centre, u32 open,
                               f64 radius) {
    int start = 0;
    while (is_open(open, start)) start++;
    for (SortedSlot *m = members; m < members + count; m++) {
        int own = floor_int(m->key / SPOKE + 0.5), off = 0;
        while (!is_open(open, own + off)) off = off > 0 ? -off : 1 - off;
        m->key = ((own + off - start) & (SPOKES - 1)) + (m->key / SPOKE - own - off) / (2 * SPOKES);
    }
    sort_slots(members, count);
    u32 done = 0;
    for (int first = 1, last; first < SPOKES; first = last + 1) {
        for (last = first; is_open(open, start + last);) last++;
        u32 end = done;
        while (end < count && last > first && members[end].key < last - 0.5) end++;
        f64 from = (start + first - 0.5) * SPOKE, width = (last - first) * SPOKE;
        if (end - done <= places_on_arc(w, width, radius))
            line_up(w, members + done, end - done, from, width, radius);
        else queue_up(w, members + done, end - done, centre, from, width, radius);
        done = end;
    }
}

void ring_spread(World *w, SortedSlot *members, u32 count, u32 centre, f64 radius, bool afresh) {
    for (u32 i = 0; i < count; i++) afresh |= !w->targeting[members[i].slot].ring_radius;
    if (!afresh || !count) return;
    if (count == 1 && w->targeting[members->slot].role < ROLE_WAITING) {
        w->targeting[members->slot].ring_radius = 0;
        return;
    }
    f64 body = 0;
    for (SortedSlot *m = members; m < members + count; m++) {
        Vec offset = sub(w->bodies[m->slot].at, w->bodies[centre].at);
        m->key = gar_angle_of(offset.x, offset.y) * 256 / 360;
        body = max(body, type_of(w, m->slot)->is.radius);
    }
    u32 open = open_spokes(w, centre, radius, body);
    if (!open) {
        for (u32 i = 0; i < count; i++) give_place(w, members[i].slot, members[i].key, radius);
    } else if (open != ~0u) {
        spread_among_walls(w, members, count, centre, open, radius);
    } else {
        sort_slots(members, count);
        spread_round(w, members, count, radius);
    }
}
