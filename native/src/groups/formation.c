#include "groups/formation.h"

#include "core/group_table.h"
#include "core/random.h"
#include "core/sort.h"
#include "core/world.h"

// Closing ranks gives way to a full sort after this many probes, for a group and for each member.
enum { MAX_PROBES = 20000, PROBES_PER_MEMBER = 16 };

FormationShape formation_shape(const World *w, u32 type, u8 formation, u32 files, u32 count) {
    f64 ratio = formation == FORMATION_LINE     ? w->battle.line_ratio
                : formation == FORMATION_COLUMN ? w->battle.column_ratio
                                                : 1;
    if (!files || formation >= FORMATION_SQUARE) files = (u32)(sqrt(count * ratio) + 0.99);
    return (FormationShape){formation, (u32)clamp(min(files, count), 1, UINT16_MAX),
                            w->types[type].is.spacing};
}

static u32 rank_of(const FormationShape *shape, u32 place) {
    return shape->formation == FORMATION_WEDGE ? (u32)sqrt(place) : place / shape->files;
}

static u32 first_of(const FormationShape *shape, u32 rank) {
    return rank * (shape->formation == FORMATION_WEDGE ? rank : shape->files);
}

Vec formation_offset(const FormationShape *shape, u32 place) {
    u32 rank = rank_of(shape, place), nth = place - first_of(shape, rank);
    bool even = shape->formation != FORMATION_WEDGE && shape->files % 2 == 0;
    f64 out = even ? nth / 2 + 0.5 : (nth + 1) / 2;
    return scale(vec(rank, nth % 2 ? out : -out), shape->spacing);
}

static Vec size_of(const FormationShape *shape, u32 count) {
    u32 ranks = rank_of(shape, count - 1) + 1;
    f64 files = shape->formation == FORMATION_WEDGE ? 2 * ranks - 1 : min(shape->files, count);
    return scale(vec(ranks, files), shape->spacing);
}

f64 formation_front(const FormationShape *shape, u32 count) {
    f64 behind = 0;
    for (u32 rank = 0; first_of(shape, rank) < count; rank++)
        behind += rank * (min(first_of(shape, rank + 1), count) - first_of(shape, rank));
    return behind / count * shape->spacing;
}

FormationSize gar_formation_size(const World *w, u32 type, u8 formation, u32 files, u32 count) {
    if (type >= MAX_TYPES || formation >= FORMATIONS || !count || count > 1u << SLOT_BITS)
        return (FormationSize){0};
    FormationShape shape = formation_shape(w, type, formation, files, count);
    Vec size = size_of(&shape, count);
    return (FormationSize){size.x, size.y};
}

static void give_place(World *w, const Group *group, const FormationShape *shape, u32 slot,
                       u32 place) {
    GroupMember *member = &w->group_members[slot];
    Vec offset = formation_offset(shape, place);
    member->place = place;
    member->rank = (u16)min(rank_of(shape, place), UINT16_MAX);
    member->ahead = (f32)(group->front - offset.x);
    member->aside = (f32)offset.y;
    if (group->routing) {
        u64 noise = random_mix(w->identities[slot].handle);
        member->ahead += (f32)(((f64)(noise & 255) / 255.0 - 0.5) * w->battle.rout_scatter * 2);
        member->aside += (f32)(((f64)(noise >> 8 & 255) / 255.0 - 0.5) * w->battle.rout_scatter);
    }
    member->rests_until = 0;
}

void formation_sort(World *w, Group *group) {
    u32 count = group->count;
    if (!LIST_FIT(w, w->members, count)) return;
    FormationShape shape =
        formation_shape(w, group->type, group->formation, group->asked_files, count);
    group->unsorted = false;
    group->sorted_at = w->clock.tick;
    group->files = (u16)shape.files;
    group->size = size_of(&shape, count);
    group->front = (f32)formation_front(&shape, count);
    SortedSlot *members = w->members.items;
    for (u32 i = 0; i < count; i++) {
        u32 slot = group_slots(w, group)[i];
        members[i] = (SortedSlot){.key = -dot(w->bodies[slot].at, group->facing), .slot = slot};
    }
    sort_slots(members, count);
    for (u32 rank = 0, first; (first = first_of(&shape, rank)) < count; rank++) {
        u32 wide = (u32)min(first_of(&shape, rank + 1), count) - first, lefts = (wide + 1) / 2;
        for (SortedSlot *m = members + first; m < members + first + wide; m++)
            m->key = cross(group->facing, w->bodies[m->slot].at);
        sort_slots(members + first, wide);
        // The even places run leftward from the middle, and the odd ones rightward.
        for (u32 i = 0; i < wide; i++) {
            u32 nth = i < lefts ? 2 * (lefts - 1 - i) : 2 * (i - lefts) + 1;
            give_place(w, group, &shape, members[first + i].slot, first + nth);
        }
    }
}

// The nearest later place that is occupied, preferring a later rank.
static u32 successor(const FormationShape *shape, const u32 *occupants, u32 places, u32 hole,
                     u64 *probes) {
    u32 best = hole, rank = rank_of(shape, hole);
    f64 least = INFINITY;
    Vec there = formation_offset(shape, hole);
    for (u32 place = hole + 1; place < places; place++) {
        ++*probes;
        if (!occupants[place]) continue;
        u32 own = rank_of(shape, place);
        if (own > rank + 1 && least < square(MAX_SEARCH_RADIUS)) break;
        f64 cost = distance2(formation_offset(shape, place), there) +
                   (own == rank) * square(MAX_SEARCH_RADIUS);
        if (cost < least) least = cost, best = place;
    }
    return best;
}

void formation_close_ranks(World *w, Group *group) {
    const u32 *members = group_slots(w, group);
    u32 places = group->count;
    for (u32 i = 0; i < group->count; i++)
        places = (u32)max(places, w->group_members[members[i]].place + 1.0);
    if (places > w->capacity || !group->files) {
        formation_sort(w, group);
        return;
    }
    if (!LIST_FIT(w, w->occupants, places)) return;
    u32 *occupants = w->occupants.items;
    for (u32 place = 0; place < places; place++) occupants[place] = 0;
    for (u32 i = 0; i < group->count; i++)
        occupants[w->group_members[members[i]].place] = members[i] + 1;
    FormationShape shape = {group->formation, group->files, group_tuning(w, group)->spacing};
    u64 probes = 0;
    for (u32 hole = 0; hole < group->count; hole++) {
        if (occupants[hole]) continue;
        if (probes > MAX_PROBES + PROBES_PER_MEMBER * group->count) {
            formation_sort(w, group);
            return;
        }
        u32 from = successor(&shape, occupants, places, hole, &probes);
        if (from == hole) break;
        // In a fight, the last rank keeps its gaps, and does not trot to and fro to close them.
        if (group->busy && rank_of(&shape, from) == rank_of(&shape, hole)) break;
        give_place(w, group, &shape, occupants[from] - 1, hole);
        occupants[hole] = occupants[from];
        occupants[from] = 0;
    }
    group->size = size_of(&shape, group->count);
}
