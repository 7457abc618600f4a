#include "groups/group_distance.h"

#include "core/group_table.h"
#include "core/world.h"

static f64 distance_from_block(const Group *group, Vec point) {
    return distance_to_box(sub(point, group->centroid), group->facing, group->size);
}

// Measures from the midpoints of its four edges, which is close enough and much cheaper than exact.
static f64 distance_from_edges(const Group *from, const Group *to) {
    Vec ahead = scale(from->facing, from->size.x / 2);
    Vec aside = scale(right_of(from->facing), from->size.y / 2);
    return min(min(distance_from_block(to, add(from->centroid, ahead)),
                   distance_from_block(to, sub(from->centroid, ahead))),
               min(distance_from_block(to, add(from->centroid, aside)),
                   distance_from_block(to, sub(from->centroid, aside))));
}

f64 group_gap(const Group *a, const Group *b) {
    return min(distance_from_edges(a, b), distance_from_edges(b, a));
}

f64 gar_group_gap(World *w, u32 number, u32 other) {
    const Group *a = group_by_number(w, number), *b = group_by_number(w, other);
    return a && b ? group_gap(a, b) : 0;
}

static bool is_foe_within(const World *w, const Group *group, const Group *other, f64 gap) {
    f64 spread = (group->size.x + group->size.y + other->size.x + other->size.y) / 2;
    return other->count && !other->routing &&
           w->relations[group->side][other->side] == RELATION_HOSTILE &&
           distance2(group->centroid, other->centroid) < square(gap + spread) &&
           group_gap(group, other) < gap;
}

u32 gar_groups_near(World *w, u32 number, f64 gap) {
    const Group *group = group_by_number(w, number);
    w->listed = 0;
    FOR_GROUPS(other, w) {
        if (group && w->listed < w->capacity && is_foe_within(w, group, other, gap))
            list_actor(w, other->number, 0);
    }
    return w->listed;
}

u32 gar_group_in_way(World *w, u32 number, u32 ignored, f64 x, f64 y) {
    const Group *group = group_by_number(w, number);
    if (!group || !is_sane_vec(vec(x, y))) return 0;
    Vec run = sub(vec(x, y), group->centroid), way = normalize_or(run, group->facing);
    f64 nearest = length(run);
    u32 found = 0;
    FOR_GROUPS(other, w) {
        f64 ahead = dot(sub(other->centroid, group->centroid), way);
        if (other == group || other->number == ignored || other->routing || ahead < 1 ||
            ahead >= nearest)
            continue;
        if (distance_from_block(other, along(group->centroid, way, ahead)) < group->size.y / 4)
            nearest = ahead, found = other->number;
    }
    return found;
}

void group_find_nearest(World *w, Group *group) {
    f64 gap = MAX_SEARCH_RADIUS;
    group->nearest = 0;
    FOR_GROUPS(other, w) {
        if (is_foe_within(w, group, other, gap))
            gap = group_gap(group, other), group->nearest = other->handle;
    }
    group->gap = (f32)gap;
}
