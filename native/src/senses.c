#include "senses.h"

#include "company.h"
#include "hearing.h"
#include "notice.h"
#include "outlook.h"
#include "smell.h"
#include "threat.h"

// So many lookers find what they might see, and only then look. Alone, that is just enough for the
// rows to come in from memory meanwhile. Shared, it must be worth waking the workers for.
enum { BATCH = 8, SHARED_BATCH = 1024, SHARE = 32 };
// The bits of a looker's mark.
enum { LOOKS = 1, AT_FRIENDS = 2 };

bool gar_attend(World *w, Handle actor, Handle other, u32 ticks) {
    if (!is_alive(w, actor) || other == actor || (other && !is_present(w, other))) return false;
    u32 slot = slot_of(actor);
    w->minds[slot].attending = other != 0;
    w->heeds[slot].attends = other;
    w->heeds[slot].attends_until = w->clock.tick + ticks;
    stir(w, slot);
    return true;
}

static void attend(World *w, Eyes *eyes) {
    const Heed *heed = &w->heeds[eyes->slot];
    if (w->clock.tick >= heed->attends_until || !is_alive(w, heed->attends)) {
        w->minds[eyes->slot].attending = false;
    } else if (relation_of(w, eyes->slot, slot_of(heed->attends)) == RELATION_HOSTILE) {
        sight_enemy(w, eyes, slot_of(heed->attends), true);
    } else {
        sight_friend(w, eyes, slot_of(heed->attends), true);
    }
}

// A follower keeps an eye on whoever comes near its leader.
static void guard_leader(World *w, Eyes *eyes) {
    Handle leader = w->trips[eyes->slot].other;
    if (!is_alive(w, leader)) return;
    const u8 *relations = w->relations[w->identities[eyes->slot].side];
    Vec at = sub(w->bodies[slot_of(leader)].at, w->map.origin);
    f64 range = eyes->type->is.leader_range;
    Sweep sweep = grid_sweep_round(&w->grid, at, lesser(range, FARTHEST_SEARCH));
    FOR_NEIGHBOURS(near, sweep) {
        if (relations[near->side] == RELATION_HOSTILE &&
            distance2(at, vec(near->x, near->y)) <= range * range) {
            sight_enemy(w, eyes, near->slot, true);
        }
    }
}

static void look(World *w, Eyes *eyes, const Neighbour *self, const u32 *others, u32 count) {
    u32 slot = self->slot;
    Mind *mind = &w->minds[slot];
    bool at_friends = w->marks[slot] & AT_FRIENDS;
    if (mind->attending) attend(w, eyes);
    if (eyes->observers & OBSERVER_NEAR_LEADER && !is_absorbed(w, slot) &&
        w->orders[slot].order == ORDER_FOLLOW)
        guard_leader(w, eyes);
    sight_survey(w, eyes, others, count);
    for (u32 i = 0; i < count; i++) {
        if (!at_friends || relation_of(w, slot, others[i]) == RELATION_HOSTILE)
            sight_enemy(w, eyes, others[i], false);
        else company_watch(w, eyes, others[i]);
    }
    facts_age_enemies(w, slot);
    if (at_friends) facts_tidy(w, slot);
    if (eyes->observers & OBSERVER_SMELL) smell_sniff(w, self);
    if (mind->told_of && is_alive(w, mind->told_of)) {
        facts_learn(w, slot, mind->told_of, SENSE_TOLD, AWARENESS_DEFINITE,
                    w->bodies[slot_of(mind->told_of)].at);
    }
    // Whom a figure may fight changes with every step that either takes.
    mind->rerank |= at_friends | (is_figure(w, slot) & (mind->enemies > 0));
    threat_track_target(w, slot);
}

// What one looker might see, which is in the scratch of the worker that found it.
typedef struct {
    Eyes eyes;
    size_t first;
    u32 count, worker;
} Find;

typedef struct {
    World *w;
    const u32 *lookers; // entries of the grid
    u32 left;           // with those of later batches
    Find *finds;
} Batch;

static void fetch_looker(const World *w, u32 slot) {
    __builtin_prefetch(&w->identities[slot]);
    __builtin_prefetch(&w->bodies[slot].at);
    __builtin_prefetch(&w->bodies[slot].look);
    __builtin_prefetch(&w->minds[slot]);
    __builtin_prefetch(&w->signals[slot]);
}

static void fetch_found(const World *w, const Find *find) {
    facts_fetch(w, find->eyes.slot);
    for (u32 n = 0; n < find->count; n++) {
        u32 other = w->scratch[find->worker].slots.items[find->first + n];
        __builtin_prefetch(&w->identities[other]);
        __builtin_prefetch(&w->bodies[other].at);
        __builtin_prefetch(&w->bodies[other].z);
    }
}

// It reads nothing that another's look changes, so the size of a batch makes no difference.
static void find_for(void *context, u32 worker, u32 first, u32 end) {
    const Batch *batch = context;
    World *w = batch->w;
    Scratch *scratch = &w->scratch[worker];
    for (u32 i = first; i < end; i++) {
        if (i + BATCH < batch->left)
            fetch_looker(w, w->grid.entries[batch->lookers[i + BATCH]].slot);
        const Neighbour *self = &w->grid.entries[batch->lookers[i]];
        Find *find = &batch->finds[i];
        *find = (Find){sight_eyes(w, self->slot), scratch->slots.count, 0, worker};
        if (!LIST_FIT(scratch, scratch->slots,
                      find->first + 3 * (size_t)w->grid.count + FACTS_PER_ACTOR + 1))
            continue;
        bool friends_too = w->marks[self->slot] & AT_FRIENDS && !is_preoccupied(w, self->slot);
        u32 *others = scratch->slots.items + find->first;
        find->count = self->figure && !group_of(w, self->slot)->strangers
                          ? outlook_find(w, &find->eyes, self, others)
                          : sight_find(w, &find->eyes, self, friends_too, others);
        scratch->slots.count += find->count;
        if (i < BATCH) fetch_found(w, find);
    }
}

static void look_in_batch(Batch *batch, u32 count) {
    World *w = batch->w;
    for (u32 worker = 0; worker < workers_count(); worker++) w->scratch[worker].slots.count = 0;
    world_share(w, find_for, batch, count, SHARE);
    for (u32 i = 0; i < count && !w->starved; i++) {
        if (i + BATCH < count) {
            fetch_looker(w, batch->finds[i + BATCH].eyes.slot);
            fetch_found(w, &batch->finds[i + BATCH]);
        }
        Find *find = &batch->finds[i];
        w->identities[find->eyes.slot].friends_near = find->eyes.friends_near;
        w->identities[find->eyes.slot].foes_near = find->eyes.foes_near;
        look(w, &find->eyes, &w->grid.entries[batch->lookers[i]],
             w->scratch[find->worker].slots.items + find->first, find->count);
    }
}

// The slots for which work that is done every so many ticks is due.
#define FOR_DUE(slot, w, every)                                                                    \
    for (u32 slot = ((every) - (w)->clock.tick % (every)) % (every); slot < actor_slots(w);        \
         slot += (every))

// Lists in w->lookers, by slot, and marks those who are due or stirred.
static void choose_lookers(World *w) {
    u32 every = w->settings.look_ticks, phase = w->clock.tick % every, count = 0;
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        w->lookers.items[count] = slot;
        count += w->marks[slot] =
            w->identities[slot].alive & ((phase == 0) | w->stirs[slot].stirred);
        w->stirs[slot].stirred = false;
        if (++phase == every) phase = 0;
    }
    w->lookers.count = count;
    FOR_DUE(slot, w, w->settings.friend_ticks) w->marks[slot] |= AT_FRIENDS;
}

static void look_all(World *w) {
    // In the grid's order, each looks at much the same neighbours as the one before.
    u32 *entries = w->listed_slots, count = grid_marked(w, LOOKS, LOOKS, entries);
    u32 size = workers_count() > 1 ? SHARED_BATCH : BATCH;
    if (size > BATCH) sight_list_players(w);
    if (!LIST_FIT(w, w->finds, size * sizeof(Find))) return;
    for (u32 first = 0; first < count; first += size) {
        Batch batch = {w, entries + first, count - first, (Find *)(void *)w->finds.items};
        look_in_batch(&batch, batch.left < size ? batch.left : size);
    }
}

void gar_sense(World *w) {
    grid_refresh(w);
    w->lookers.count = 0;
    w->players_listed = false;
    if (!LIST_FIT(w, w->lookers, actor_slots(w))) return;
    FOR_DUE(slot, w, w->settings.footstep_ticks) {
        if (w->identities[slot].alive) hearing_footstep(w, slot);
    }
    hearing_spread_sounds(w);
    outlook_survey(w);
    choose_lookers(w);
    for (size_t i = 0; i < w->lookers.count; i++) smell_leave_mark(w, w->lookers.items[i]);
    look_all(w);
    FOR_DUE(slot, w, w->settings.body_ticks) {
        if (w->identities[slot].handle && !w->identities[slot].alive) company_show_corpse(w, slot);
    }
}
