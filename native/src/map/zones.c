#include "map/zones.h"

#include "core/neighbours.h"
#include "core/world.h"

int gar_zone_add(World *w, const f64 *corners, u32 count, f64 low_z, f64 high_z, int alarm_side) {
    u32 zone = (u32)w->zone_shapes.count;
    if (zone == MAX_ZONES || count < 3 || alarm_side >= MAX_SIDES) return -1;
    ZoneShape shape = {vec(INFINITY, INFINITY),
                       vec(-INFINITY, -INFINITY),
                       low_z,
                       high_z,
                       (u32)w->corners.count,
                       count,
                       alarm_side};
    for (u32 i = 0; i < count; i++) {
        Vec corner = vec(corners[2 * i], corners[2 * i + 1]);
        shape.low = vec(min(shape.low.x, corner.x), min(shape.low.y, corner.y));
        shape.high = vec(max(shape.high.x, corner.x), max(shape.high.y, corner.y));
        LIST_PUSH(w, w->corners, corner);
    }
    if (w->out_of_memory) return -1;
    LIST_PUSH(w, w->zone_shapes, shape);
    if (alarm_side >= 0) LIST_PUSH(w, w->alarm_zones, zone);
    w->used[TABLE_ZONES] = zone + 1;
    return (int)zone;
}

bool gar_zone_shelter(World *w, u32 zone, u8 side) {
    if (zone >= w->zone_shapes.count) return false;
    LIST_PUSH(w, w->shelters, (Shelter){zone, side});
    return true;
}

bool gar_zone_announce(World *w, u32 zone, u8 level) {
    if (zone >= w->zone_shapes.count || level >= ALARMS) return false;
    w->zones[zone].level = level;
    w->zones[zone].stamp = ++w->clock.alarm_stamp;
    return true;
}

f64 zone_distance(const World *w, u32 zone, Vec at) {
    const ZoneShape *shape = &w->zone_shapes.items[zone];
    const Vec *corners = w->corners.items + shape->first_corner;
    f64 nearest2 = INFINITY;
    for (u32 i = 0, before = shape->corners - 1; i < shape->corners; before = i++)
        nearest2 = min(nearest2, distance2_to_segment(at, corners[before], corners[i]));
    return sqrt(nearest2);
}

bool zone_contains(const World *w, u32 zone, Spot place) {
    const ZoneShape *shape = &w->zone_shapes.items[zone];
    Vec at = place.at;
    if (place.z < shape->low_z || place.z > shape->high_z) return false;
    if (at.x < shape->low.x || at.x > shape->high.x || at.y < shape->low.y || at.y > shape->high.y)
        return false;
    const Vec *corners = w->corners.items + shape->first_corner;
    bool within = false;
    for (u32 i = 0, before = shape->corners - 1; i < shape->corners; before = i++) {
        Vec a = corners[before], b = corners[i];
        if ((a.y > at.y) != (b.y > at.y) && at.x < a.x + (at.y - a.y) * (b.x - a.x) / (b.y - a.y))
            within = !within;
    }
    return within;
}

u32 gar_zone_occupants(World *w, u32 zone) {
    w->listed = 0;
    if (zone >= w->zone_shapes.count) return 0;
    const ZoneShape *shape = &w->zone_shapes.items[zone];
    // A search must start on the map, and the middle of the zone may be off it.
    Vec origin = w->map.origin, end = map_metres(&w->map, vec(w->map.width, w->map.height));
    Vec low = vec(max(shape->low.x, origin.x), max(shape->low.y, origin.y));
    Vec half = scale(sub(vec(min(shape->high.x, end.x), min(shape->high.y, end.y)), low), 0.5);
    // The sum is at least the way to a corner.
    neighbours_gather(w, add(low, half), half.x + half.y);
    for (size_t i = 0; i < w->gathered.count; i++) {
        u32 slot = w->gathered.items[i];
        if (zone_contains(w, zone, spot_of(w, slot))) list_actor(w, slot, 0);
    }
    return w->listed;
}

u32 gar_shelter_changes(World *w) {
    w->listed = 0;
    for (size_t i = 0; w->shelters.count && i < w->lookers.count; i++) {
        u32 slot = w->lookers.items[i];
        Identity *identity = &w->identities[slot];
        bool sheltered = false;
        for (size_t n = 0; n < w->shelters.count && !sheltered; n++) {
            const Shelter *shelter = &w->shelters.items[n];
            sheltered = shelter->side == identity->side &&
                        zone_contains(w, shelter->zone, spot_of(w, slot));
        }
        sheltered = sheltered && w->clock.tick >= w->under_fire[slot].exposed_until;
        if (!identity->alive || sheltered == !!(identity->concealment & CONCEALMENT_SHELTERED))
            continue;
        identity->concealment ^= CONCEALMENT_SHELTERED;
        list_actor(w, slot, sheltered);
    }
    return w->listed;
}

// The zone, from 1, whose alarm applies to an NPC; 0 for none. An NPC that has learnt of an alarm
// keeps it until it is over, even outside the zone.
static u16 alarm_for(World *w, u32 slot) {
    const u8 *relations = w->relations[w->identities[slot].side];
    const Targeting *targeting = &w->targeting[slot];
    u16 best = w->histories[slot].alarm_zone;
    if (best && (w->zone_shapes.items[best - 1].alarm_side < 0 ||
                 relations[w->zone_shapes.items[best - 1].alarm_side] != RELATION_ALLIED))
        best = 0;
    for (size_t i = 0; i < w->alarm_zones.count; i++) {
        u32 zone = w->alarm_zones.items[i];
        if (relations[w->zone_shapes.items[zone].alarm_side] != RELATION_ALLIED) continue;
        if (!zone_contains(w, zone, spot_of(w, slot))) continue;
        if (targeting->tracking) w->zones[zone].trouble_at = w->clock.tick;
        if (!best || w->zones[zone].level > w->zones[best - 1].level) best = (u16)(zone + 1);
    }
    return best && w->zones[best - 1].level ? best : 0;
}

u32 gar_alarm_news(World *w) {
    w->listed = 0;
    for (size_t i = 0; w->alarm_zones.count && i < w->lookers.count; i++) {
        u32 slot = w->lookers.items[i], every = type_of(w, slot)->is.alarm_ticks;
        u32 later = looker_ahead(w, (u32)i, (u32)w->lookers.count);
        prefetch(&w->histories[later].alarm_zone), prefetch(&w->bodies[later].at);
        if (!every || !is_due(w, slot, every) || !w->identities[slot].alive) continue;
        History *history = &w->histories[slot];
        history->alarm_zone = alarm_for(w, slot);
        u32 stamp = history->alarm_zone ? w->zones[history->alarm_zone - 1].stamp : 0;
        if (stamp != history->alarm_stamp) list_actor(w, slot, 0);
        history->alarm_stamp = stamp;
    }
    return w->listed;
}
