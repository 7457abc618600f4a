#include "combat/arranging.h"

#include <string.h>

#include "combat/cover.h"
#include "combat/fight_circle.h"
#include "combat/fight_ring.h"
#include "combat/rhythm.h"
#include "core/neighbours.h"
#include "core/parallel.h"
#include "core/sort.h"
#include "core/world.h"
#include "map/collision.h"
#include "perception/facts.h"
#include "perception/stimuli.h"

// With a wall within this many metres, an NPC may have no room to pass an ally.
static const f64 PASSING_ROOM = 0.7;
// Metres by which an NPC that does not see its target may be wrong, and still take a turn.
static const f64 ROUGHLY_THERE = 0.5;
// Added to a sort key, to put that NPC after all others.
static const f64 SORT_LAST = 1e10;
// Places on a ring are given afresh once in so many passes.
enum { PASSES_BETWEEN_PLACES = 5 };
// An NPC that must squeeze past its allies has this many times as long to use its turn.
enum { QUEUED_TURN_FACTOR = 4 };

static f64 distance_between(const World *w, u32 slot, u32 other) {
    return spot_distance(&w->map, spot_of(w, slot), spot_of(w, other));
}

static bool is_fighting(const World *w, u32 slot) {
    return w->orders[slot].order == ORDER_ENGAGE || w->orders[slot].order == ORDER_CIRCLE;
}

// An NPC keeps its place unless another is nearer by Settings.place_margin. Retreating NPCs come
// last, and NPCs under an order to attack come first.
static void sort_by_claim(World *w, SortedSlot *members, u32 count, u32 target, u8 outside) {
    bool settles = outside == ROLE_WAITING;
    for (SortedSlot *m = members; m < members + count; m++) {
        bool busy =
            !is_fighting(w, m->slot) && w->signals[m->slot].conditions & (IS_AFRAID | IS_SHAKEN);
        bool ordered = w->minds[m->slot].told_of == w->identities[target].handle;
        bool out = w->targeting[m->slot].role >= outside;
        m->key = distance_between(w, m->slot, target) + out * w->settings.place_margin +
                 (busy - ordered) * SORT_LAST;
        if (settles && is_settling(w, m->slot)) m->key += out ? SORT_LAST / 2 : -SORT_LAST / 2;
    }
    sort_slots(members, count);
}

static void limit_crowd(World *w, SortedSlot *members, u32 count, u32 target) {
    const Settings *s = &w->settings;
    u32 capacity = s->capacities[type_of(w, target)->is.rank], weight = 0;
    for (u32 i = 0; i < count; i++) weight += s->weights[type_of(w, members[i].slot)->is.rank];
    if (weight > capacity) sort_by_claim(w, members, count, target, ROLE_WAITING);
    weight = 0;
    for (u32 i = 0; i < count; i++) {
        u32 own = s->weights[type_of(w, members[i].slot)->is.rank];
        u8 role = w->targeting[members[i].slot].role;
        bool fits = (!i || weight + own <= capacity) &&
                    !(role == ROLE_WAITING && is_settling(w, members[i].slot));
        weight += fits * own;
        // An NPC that limit_allies has made stand off stays so until limit_allies runs again.
        if (role != ROLE_STANDING_OFF && role != (fits ? ROLE_NONE : ROLE_WAITING))
            set_role(w, members[i].slot, fits ? ROLE_NONE : ROLE_WAITING);
    }
}

// Makes all but `most` grunts stand off, and in a duel all but the other duellist. Moves the NPCs
// that stay inside to the front of `members`, and returns how many they are.
static u32 limit_space(World *w, SortedSlot *members, u32 count, u32 centre, u32 most, u8 inside) {
    Handle rival = w->combat_stats[centre].duel;
    u32 kept = 0, grunts = 0;
    if (count > most) sort_by_claim(w, members, count, centre, ROLE_STANDING_OFF);
    for (u32 i = 0; i < count; i++) {
        u32 slot = members[i].slot;
        bool grunt = type_of(w, slot)->is.rank == RANK_GRUNT;
        if (rival ? w->identities[slot].handle != rival : grunt && ++grunts > most) {
            set_role(w, slot, ROLE_STANDING_OFF);
            continue;
        }
        if (w->targeting[slot].role == ROLE_STANDING_OFF) set_role(w, slot, inside);
        SortedSlot own = members[i];
        members[i] = members[kept];
        members[kept++] = own;
    }
    return kept;
}

static bool is_by_a_wall(const World *w, u32 slot) {
    Vec at = w->bodies[slot].at;
    return !collision_free_near(layer_of(w, slot), at, at, PASSING_ROOM);
}

// Among walls there may be no way round an ally.
static bool is_blocked_by_ally(World *w, u32 slot, u32 centre) {
    if (!is_by_a_wall(w, slot)) return false;
    f64 away = distance_between(w, slot, centre);
    neighbours_gather_along(w, w->bodies[slot].at, w->bodies[centre].at,
                            type_of(w, slot)->is.radius);
    for (size_t i = 0; i < w->gathered.count; i++) {
        u32 other = w->gathered.items[i];
        if (other != centre && on_same_floor(&w->map, spot_of(w, other), spot_of(w, slot)) &&
            distance_between(w, other, centre) < away - type_of(w, slot)->is.radius)
            return true;
    }
    return false;
}

// How soon the NPC could attack. A QUEUED one must first squeeze past its allies.
typedef enum { ABSENT, QUEUED, READY } Readiness;

static Readiness readiness_of(World *w, u32 slot, u32 centre, f64 outermost) {
    const WeaponTuning *weapon = &weapon_of(w, slot)->is;
    const Targeting *targeting = &w->targeting[slot];
    f64 ring = ring_radius(w, centre), away = distance_between(w, slot, centre);
    if (is_using_cover(w, slot)) return cover_wants_turn(w, slot) ? READY : ABSENT;
    // See share_sight.
    bool told = weapon->kind != WEAPON_RANGED && away < w->settings.shared_sight &&
                distance(targeting->last_known_position, w->bodies[centre].at) < ROUGHLY_THERE;
    if (!is_fighting(w, slot) || !(targeting->tracking || told) || targeting->hit_reaction)
        return ABSENT;
    if (weapon->kind == WEAPON_RANGED) return away <= weapon->reach ? READY : ABSENT;
    if (!on_same_floor(&w->map, spot_of(w, slot), spot_of(w, centre))) return ABSENT;
    f64 half_a_row = w->settings.ring_spacing / 2;
    if (away <= ring + (outermost > ring + half_a_row ? half_a_row : w->settings.turn_range))
        return is_blocked_by_ally(w, slot, centre) ? QUEUED : READY;
    return away <= outermost + w->settings.turn_range ? QUEUED : ABSENT;
}

static f64 outermost_ring(const World *w, const SortedSlot *members, u32 count) {
    int most = 0;
    for (u32 i = 0; i < count; i++) most = max_int(most, w->targeting[members[i].slot].ring_radius);
    return (f64)most / RING_UNITS;
}

static bool keeps_turn(const World *w, u32 slot, Readiness readiness, bool wanted) {
    const Targeting *targeting = &w->targeting[slot];
    const Fighter *fighter = &w->fighters[slot];
    if (targeting->role != ROLE_TURN || targeting->turn_spent) return false;
    if (w->acts[slot].ends_at || w->clock.tick < fighter->telegraph_until) return true;
    u32 allowed = w->settings.turn_ticks;
    bool seeks_line = w->orders[slot].order == ORDER_GO && targeting->tracking &&
                      weapon_of(w, slot)->is.kind == WEAPON_RANGED;
    if (readiness == ABSENT) allowed /= wanted && !seeks_line ? 4 : 1;
    else if (readiness == QUEUED || (w->bodies[slot].travelling && is_by_a_wall(w, slot)))
        allowed *= QUEUED_TURN_FACTOR;
    return w->clock.tick - fighter->role_since < allowed;
}

// Leaves each member's Readiness in its key. Returns whether they make a ring: a lone attacker, a
// chase or a queue in a passage has pauses enough of its own.
static bool judge_readiness(World *w, SortedSlot *members, u32 count, u32 centre) {
    f64 outermost = outermost_ring(w, members, count);
    u32 ready = 0, queued = 0;
    for (SortedSlot *m = members; m < members + count; m++) {
        m->key = readiness_of(w, m->slot, centre, outermost);
        // One that stands to telegraph or to reel is no less in the ring.
        bool pauses = m->key == ABSENT && w->orders[m->slot].order == ORDER_STAND &&
                      w->targeting[m->slot].tracking &&
                      distance_between(w, m->slot, centre) <= outermost;
        ready += m->key == READY || pauses, queued += m->key == QUEUED;
    }
    return ready >= 2u + (queued > 0) && 2 * ready > queued;
}

// Such as to guard a fallen ally. One that has only now come upon its target is still on its old
// walk.
static bool is_on_an_errand(const World *w, u32 slot) {
    u64 planned_for = w->signals[slot].conditions_seen;
    return w->orders[slot].order == ORDER_GO && w->targeting[slot].role == ROLE_WAITING &&
           (planned_for & (IS_HAS_TARGET | IS_TARGET_LOST)) == IS_HAS_TARGET;
}

// A turn goes to the READY NPC that has waited longest, or else to the nearest. Only one NPC at a
// time comes up from a queue, so that a passage does not jam. It needs judge_readiness first.
static void hand_out_turns(World *w, SortedSlot *members, u32 count, u32 centre, u32 turns,
                           bool in_waves) {
    // The end of a wave cuts no turn short.
    u32 now = w->clock.tick, taken = 0, most = in_waves ? w->settings.turns : turns;
    bool wanted = false, coming_up = false;
    bool shooters = count && weapon_of(w, members->slot)->is.kind == WEAPON_RANGED;
    SortedSlot *next_up = NULL;
    for (SortedSlot *m = members; m < members + count; m++)
        wanted |= w->targeting[m->slot].role != ROLE_TURN && m->key == READY;
    for (SortedSlot *m = members; m < members + count; m++) {
        u32 slot = m->slot, since = w->fighters[slot].role_since;
        const Targeting *targeting = &w->targeting[slot];
        Readiness readiness = (Readiness)m->key;
        bool holds = targeting->role == ROLE_TURN;
        if (taken < most && keeps_turn(w, slot, readiness, wanted)) {
            m->key = -1;
            taken++;
            coming_up |= readiness == QUEUED;
        } else if (readiness == READY) {
            m->key = holds ? now + 1.0 : since + (targeting->ready_at > now) * 1.0;
        } else {
            m->key = SORT_LAST * (1 + !is_fighting(w, slot)) + distance_between(w, slot, centre) -
                     holds * w->settings.place_margin;
            if (readiness == QUEUED && !holds && now - since >= w->settings.turn_ticks &&
                (!next_up || since < w->fighters[next_up->slot].role_since))
                next_up = m;
        }
    }
    if (next_up && !coming_up) next_up->key = w->fighters[next_up->slot].role_since;
    sort_slots(members, count);
    for (u32 i = 0; i < count; i++) {
        u32 slot = members[i].slot;
        bool busy = ((in_waves || (shooters && count > turns)) && rhythm_has_just_left(w, slot)) ||
                    is_on_an_errand(w, slot);
        bool goes = members[i].key < 0 || (i < turns && !busy);
        set_role(w, slot, goes ? ROLE_TURN : ROLE_WAITING);
        if (goes && members[i].key >= 0) w->fighters[slot].role_since = now;
    }
}

static u32 list_members(World *w, u32 target, bool shooters) {
    u32 count = 0;
    for (u32 next = w->first_member[target]; next; next = w->next_member[next - 1]) {
        w->members.items[count].slot = next - 1;
        count += (weapon_of(w, next - 1)->is.kind == WEAPON_RANGED) == shooters;
    }
    return count;
}

// Limits how many allies of `centre` may fight the NPCs that attack it.
static void limit_allies(World *w, u32 centre) {
    SortedSlot *members = w->members.items;
    u32 count = 0;
    for (u32 foe = w->first_member[centre]; foe; foe = w->next_member[foe - 1]) {
        for (u32 next = w->first_member[foe - 1]; next && !has_fight_circle(w, foe - 1);
             next = w->next_member[next - 1]) {
            u32 slot = next - 1;
            if (slot == centre || relation_of(w, slot, centre) != RELATION_ALLIED ||
                weapon_of(w, slot)->is.kind == WEAPON_RANGED)
                continue;
            members[count++].slot = slot;
            w->marks[slot] = true;
        }
    }
    limit_space(w, members, count, centre, w->settings.space_allies, ROLE_NONE);
}

// While one attacker sees the target, those round it can tell where the target is from the fight.
static void share_sight(World *w, u32 centre) {
    bool seen = false;
    for (u32 next = w->first_member[centre]; next; next = w->next_member[next - 1])
        seen |= w->targeting[next - 1].tracking && !w->minds[next - 1].told_of;
    for (u32 next = w->first_member[centre]; seen && next; next = w->next_member[next - 1]) {
        u32 slot = next - 1;
        if (!w->targeting[slot].tracking &&
            spots_within(&w->map, spot_of(w, slot), spot_of(w, centre), w->settings.shared_sight))
            facts_learn(w, slot, w->identities[centre].handle, SENSE_HEARING, AWARENESS_DEFINITE,
                        spot_of(w, centre));
    }
}

static void arrange_centre(World *w, u32 centre, bool places_due, f64 rest) {
    if (places_due) share_sight(w, centre);
    SortedSlot *members = w->members.items;
    u32 count = list_members(w, centre, true);
    u32 inside = limit_space(w, members, count, centre, NEVER, ROLE_WAITING);
    judge_readiness(w, members, inside, centre);
    hand_out_turns(w, members, inside, centre, w->settings.shot_turns, false);
    limit_allies(w, centre);

    count = list_members(w, centre, false);
    w->combat_stats[centre].attackers = (u8)min(count, UINT8_MAX);
    inside = limit_space(w, members, count, centre, w->settings.space_opponents, ROLE_WAITING);
    if (!judge_readiness(w, members, inside, centre)) rest = 0;
    hand_out_turns(w, members, inside, centre, rhythm_turns(w, members, inside, centre, rest),
                   rest > 0);
    ring_spread(w, members, inside, centre, ring_radius(w, centre), places_due);
    f64 outside = max(ring_radius(w, centre) + w->settings.stand_off,
                      outermost_ring(w, members, inside) + w->settings.ring_spacing);
    ring_spread(w, members + inside, count - inside, centre, outside, places_due);
}

static void arrange_crowd(World *w, u32 target, bool places_due) {
    SortedSlot *members = w->members.items;
    u32 count = 0;
    for (u32 next = w->first_member[target]; next; next = w->next_member[next - 1]) {
        u32 slot = next - 1;
        u8 role = w->targeting[slot].role;
        bool apart =
            weapon_of(w, slot)->is.kind == WEAPON_RANGED || !(role || can_tell_crowd(w, slot));
        if (role && (apart || role == ROLE_TURN || (role == ROLE_STANDING_OFF && !w->marks[slot])))
            set_role(w, slot, ROLE_NONE);
        members[count].slot = slot;
        count += !apart;
    }
    w->combat_stats[target].attackers = (u8)min(count, UINT8_MAX);
    limit_crowd(w, members, count, target);
    if (places_due) ring_spread(w, members, count, target, ring_radius(w, target), true);
}

static void prefetch_crowd(const World *w, u32 target) {
    prefetch(&w->combat_stats[target].attackers);
    for (u32 next = w->first_member[target]; next; next = w->next_member[next - 1])
        prefetch(&w->targeting[next - 1].role);
}

static void note_claim(World *w, u32 slot) {
    const Targeting *targeting = &w->targeting[slot];
    if (competes_for_turn(w, slot) && is_alive(w, targeting->target)) {
        w->next_member[slot] = slot_of(targeting->target) + 1;
    } else if (targeting->role) {
        // An NPC that has only lost sight of a player must still wait for a turn when it finds the
        // player.
        bool waits = is_alive(w, targeting->target) && !is_engaged(w, slot) &&
                     has_fight_circle(w, slot_of(targeting->target));
        list_actor(w, slot, waits ? ROLE_WAITING : ROLE_NONE);
    }
}

// Writes to `next_member` 1 more than the slot of the target that each NPC competes for, or 0.
// Lists the others that must take another role, with that role.
static void note_claims(void *world, u32 first, u32 end) {
    World *w = world;
    // Who fights cannot be predicted, so those few are picked out first, with no branch.
    for (u32 slot = first, picked[SLOTS_PER_STRIPE]; slot < end;) {
        u32 count = 0;
        for (; slot < end && count < SLOTS_PER_STRIPE; slot++) {
            w->next_member[slot] = 0;
            picked[count] = slot;
            count += w->identities[slot].alive &
                     (is_engaged(w, slot) | (w->targeting[slot].role != ROLE_NONE));
        }
        for (u32 i = 0; i < count; i++) {
            u32 later = picked[i + PREFETCH_AHEAD < count ? i + PREFETCH_AHEAD : i];
            prefetch(&w->fighters[later].weapon), prefetch(&w->combat_stats[later].range);
            prefetch(&w->identities[slot_of(w->targeting[later].target)]);
            note_claim(w, picked[i]);
        }
    }
}

// Makes the claims into a list for each target, in the order of slots.
static void link_members(World *w) {
    memset(w->first_member, 0, actor_slots(w) * sizeof *w->first_member);
    memset(w->marks, 0, actor_slots(w));
    for (u32 slot = actor_slots(w), nowhere = 0; slot-- > 0;) {
        u32 claim = w->next_member[slot], *first = claim ? &w->first_member[claim - 1] : &nowhere;
        w->next_member[slot] = *first;
        *first = slot + 1;
    }
}

static void clear_unclaimed(void *world, u32 first, u32 end) {
    World *w = world;
    for (u32 slot = first; slot < end; slot++) {
        if (!w->first_member[slot] & (w->combat_stats[slot].attackers != 0))
            w->combat_stats[slot].attackers = 0;
    }
}

void gar_arrange_circles(World *w, f64 rest) {
    u32 every = w->settings.look_ticks, pass = w->clock.tick / every;
    bool due = w->clock.tick % every == 0;
    if (!(due || w->clock.circles_dirty) || !LIST_FIT(w, w->members, actor_slots(w) + 1)) return;
    w->clock.circles_dirty = false;
    for (u32 i = parallel_for_slots(w, note_claims); i-- > 0;)
        set_role(w, w->listed_slots[i], (u8)w->listed_reasons[i]);
    link_members(w);
    parallel_for_slots(w, clear_unclaimed);
    u32 *crowded = w->listed_slots, crowds = 0;
    for (u32 slot = 0; slot < actor_slots(w); slot++) {
        if (!w->first_member[slot]) continue;
        if (has_fight_circle(w, slot))
            arrange_centre(w, slot, due && (pass + slot) % PASSES_BETWEEN_PLACES == 0, rest);
        else crowded[crowds++] = slot;
    }
    for (u32 i = 0; due && i < crowds; i++) {
        if (i + PREFETCH_AHEAD < crowds) prefetch_crowd(w, crowded[i + PREFETCH_AHEAD]);
        arrange_crowd(w, crowded[i], (pass + crowded[i]) % PASSES_BETWEEN_PLACES == 0);
    }
}
