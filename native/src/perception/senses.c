#include "perception/senses.h"

#include "core/group_table.h"
#include "core/neighbours.h"
#include "core/parallel.h"
#include "core/simd_query.h"
#include "core/world.h"
#include "perception/allies.h"
#include "perception/broad_phase.h"
#include "perception/facts.h"
#include "perception/group_sight.h"
#include "perception/grudges.h"
#include "perception/hearing.h"
#include "perception/range.h"
#include "perception/sight.h"
#include "perception/smell.h"
#include "perception/stimuli.h"
#include "perception/tracking.h"

// A batch of NPCs finds its candidates first, and only then looks at them. That gives the
// prefetched rows time to arrive.
enum { BATCH = 8 };
// The bits of World.marks. Other NPCs read TRACKING in place of the column, because a look changes
// the column.
enum { LOOKS = 1, AT_FRIENDS = 2, TRACKING = 4 };

bool gar_force_attention(World *w, Handle actor, Handle other, u32 ticks) {
    if (!is_alive(w, actor) || other == actor || (other && !is_present(w, other))) return false;
    u32 slot = slot_of(actor);
    w->minds[slot].attending = other != 0;
    w->attentions[slot].attends = other;
    w->attentions[slot].attends_until = w->clock.tick + ticks;
    request_sense(w, slot);
    return true;
}

bool override_has_ended(const World *w, u32 slot) {
    const Attention *attention = &w->attentions[slot];
    return w->clock.tick >= attention->attends_until || !is_alive(w, attention->attends);
}

static void look_at_attended(World *w, Eyes *eyes) {
    const Attention *attention = &w->attentions[eyes->slot];
    if (override_has_ended(w, eyes->slot)) return;
    if (relation_of(w, eyes->slot, slot_of(attention->attends)) == RELATION_HOSTILE) {
        sight_enemy(w, eyes, slot_of(attention->attends), true);
    } else {
        sight_friend(w, eyes, slot_of(attention->attends), true);
    }
}

// A follower watches any enemy that comes near its leader.
static void guard_leader(World *w, Eyes *eyes) {
    Handle leader = w->path_states[eyes->slot].other;
    if (!is_alive(w, leader)) return;
    const u8 *relations = w->relations[w->identities[eyes->slot].side];
    Vec at = sub(w->bodies[slot_of(leader)].at, w->map.origin);
    f64 range = eyes->type->is.leader_range;
    HashQuery query = hash_query_radius(&w->spatial_hash, at, min(range, MAX_SEARCH_RADIUS));
    FOR_NEIGHBOURS(near, query) {
        if (relations[near->side] == RELATION_HOSTILE &&
            distance2(at, vec(near->x, near->y)) <= range * range &&
            !storeys_apart(&w->map, w->bodies[slot_of(leader)].z, w->bodies[near->slot].z)) {
            sight_enemy(w, eyes, near->slot, true);
        }
    }
}

static void look(World *w, Eyes *eyes, const u32 *others, u32 count) {
    u32 slot = eyes->slot;
    bool at_friends = w->marks[slot] & AT_FRIENDS;
    if (w->minds[slot].attending) look_at_attended(w, eyes);
    if (eyes->observers & OBSERVER_NEAR_LEADER && !is_engaged(w, slot) &&
        w->orders[slot].order == ORDER_FOLLOW)
        guard_leader(w, eyes);
    if (w->clock.grudges) grudges_look(w, eyes);
    sight_test_open_area(w, eyes, others, count);
    if (!at_friends) {
        sight_enemies(w, eyes, others, count);
        facts_age_enemies(w, slot);
        return;
    }
    for (u32 i = 0; i < count; i++) {
        if (relation_of(w, slot, others[i]) == RELATION_HOSTILE)
            sight_enemies(w, eyes, others + i, 1);
        else allies_watch(w, eyes, others[i], w->marks[others[i]] & TRACKING);
    }
    facts_age_enemies(w, slot);
    facts_age_friends(w, slot);
}

// Runs after the NPC has used all of its senses.
static void finish_sensing(World *w, u32 slot) {
    Mind *mind = &w->minds[slot];
    if (mind->told_of && is_alive(w, mind->told_of)) {
        facts_learn(w, slot, mind->told_of, SENSE_TOLD, AWARENESS_DEFINITE,
                    spot_of(w, slot_of(mind->told_of)));
    }
    // Every move of a figure or its enemy changes whether the figure may fight that enemy.
    mind->rerank |= (w->marks[slot] & AT_FRIENDS) || (is_group_member(w, slot) && mind->enemies);
    track_target(w, slot);
}

// The actors that one NPC might see, as a range of the worker's scratch list.
typedef struct {
    Eyes eyes;
    size_t first;
    u32 count;
} Candidates;

static void prefetch_looker(const World *w, u32 slot) {
    prefetch(&w->identities[slot]);
    prefetch(&w->bodies[slot].at);
    prefetch(&w->bodies[slot].look);
    prefetch(&w->minds[slot]);
    prefetch(&w->minds[slot].icon);
    prefetch(w->fact_tags + (size_t)slot * FACTS_PER_ACTOR);
    prefetch(&w->signals[slot]);
    prefetch(&w->group_members[slot].group);
    prefetch(&w->orders[slot].order);
    if (w->clock.posed) prefetch(&w->poses[slot]);
}

static void prefetch_candidates(const World *w, const u32 *others, size_t count) {
    for (size_t n = 0; n < count; n++) {
        prefetch(&w->identities[others[n]]);
        prefetch(&w->bodies[others[n]].at);
        prefetch(&w->bodies[others[n]].velocity);
        if (w->clock.posed) prefetch(&w->poses[others[n]]);
    }
}

static Candidates find_candidates(World *w, Scratch *scratch, const Neighbour *self) {
    u32 slot = self->slot;
    Candidates find = {sight_eyes(w, slot), scratch->slots.count, 0};
    if (!LIST_FIT(w, scratch->slots,
                  find.first + 3 * (size_t)w->spatial_hash.count + FACTS_PER_ACTOR + QUERY_LANES))
        return find;
    bool friends_too = ((w->marks[slot] & AT_FRIENDS) != 0) & !is_engaged_or_in_group(w, slot);
    u32 *others = scratch->slots.items + find.first;
    find.count = self->member && !group_of(w, slot)->strangers
                     ? group_sight_find(w, &find.eyes, self, others)
                     : sight_find(w, &find.eyes, self, friends_too, others);
    scratch->slots.count += find.count;
    w->near_counts[slot] = (NearCounts){find.eyes.friends_near, find.eyes.foes_near};
    facts_prefetch(w, slot);
    if (!(w->marks[slot] & AT_FRIENDS)) return find;
    facts_prefetch_friends(w, slot);
    for (u32 i = 0; friends_too && i < find.count; i++) prefetch(&w->histories[others[i]].hurt_at);
    return find;
}

// Lists the NPCs that must still smell, each with its entry of the spatial hash.
static void look_in_batches(void *world, const u32 *entries, u32 end) {
    World *w = world;
    Scratch *scratch = own_scratch(w);
    for (u32 first = 0; first < end; first += BATCH) {
        Candidates finds[BATCH];
        u32 count = end - first < BATCH ? end - first : BATCH;
        scratch->slots.count = 0;
        for (u32 i = 0; i < count; i++) {
            if (first + i + BATCH < end)
                prefetch_looker(w, w->spatial_hash.order[entries[first + i + BATCH]]);
            finds[i] = find_candidates(w, scratch, &w->spatial_hash.entries[entries[first + i]]);
        }
        prefetch_candidates(w, scratch->slots.items, scratch->slots.count);
        for (u32 i = 0; i < count && scratch->slots.items; i++) {
            Eyes *eyes = &finds[i].eyes;
            parallel_begin_entry(w, entries[first + i]);
            look(w, eyes, scratch->slots.items + finds[i].first, finds[i].count);
            if (eyes->observers & OBSERVER_SMELL) list_actor(w, eyes->slot, entries[first + i]);
            else finish_sensing(w, eyes->slot);
        }
    }
}

// Loops over the slots that are due, for work that is done once in `every` ticks.
#define FOR_DUE(slot, w, every)                                                                    \
    for (u32 slot = ((every) - (w)->clock.tick % (every)) % (every); slot < actor_slots(w);        \
         slot += (every))

// Marks the actors that are due to look, or have `sense_now` set.
static void mark_lookers(void *world, u32 first, u32 end) {
    World *w = world;
    u32 every = w->settings.look_ticks, phase = (w->clock.tick + first) % every;
    for (u32 slot = first; slot < end; slot++) {
        bool looks = w->identities[slot].alive & ((phase == 0) | w->sense_requests[slot].sense_now);
        w->marks[slot] = (u8)(looks * LOOKS | w->targeting[slot].tracking * TRACKING);
        w->sense_requests[slot].sense_now = false;
        if (++phase == every) phase = 0;
    }
    every = w->settings.friend_ticks;
    for (u32 slot = first + (every - (w->clock.tick + first) % every) % every; slot < end;
         slot += every)
        w->marks[slot] |= AT_FRIENDS;
}

static void choose_lookers(World *w) {
    parallel_for_slots(w, mark_lookers);
    u32 count = 0, *lookers = w->lookers.items;
    for (u32 slot = 0, slots = actor_slots(w); slot < slots; slot++) {
        lookers[count] = slot;
        count += w->marks[slot] & LOOKS;
    }
    w->lookers.count = count;
}

static void apply_near_counts(void *world, u32 first, u32 end) {
    World *w = world;
    for (u32 i = first; i < end; i++) {
        Identity *identity = &w->identities[w->lookers.items[i]];
        NearCounts counts = w->near_counts[w->lookers.items[i]];
        identity->friends_near = counts.friends, identity->foes_near = counts.foes;
    }
}

static void look_all(World *w) {
    // In the order of the spatial hash, each NPC reads much the same neighbours as the one before.
    w->listed = 0;
    parallel_for_marked(w, look_in_batches, w, LOOKS);
    u32 sniffers = w->listed;
    parallel_for_lookers(w, apply_near_counts);
    for (u32 i = 0; i < sniffers; i++) {
        smell_sniff(w, &w->spatial_hash.entries[w->listed_reasons[i]]);
        finish_sensing(w, w->listed_slots[i]);
    }
}

void gar_sense(World *w) {
    neighbours_refresh(w);
    w->lookers.count = 0;
    if (!LIST_FIT(w, w->lookers, actor_slots(w))) return;
    FOR_DUE(slot, w, w->settings.footstep_ticks) {
        if (w->identities[slot].alive) hearing_footstep(w, slot);
    }
    hearing_spread_sounds(w);
    group_sight_update(w);
    choose_lookers(w);
    smell_leave_scents(w);
    if (sight_prepare(w)) look_all(w);
    FOR_DUE(slot, w, w->settings.body_ticks) {
        if (w->identities[slot].handle && (!w->identities[slot].alive || is_unconscious(w, slot)))
            allies_notice_corpse(w, slot);
    }
}
