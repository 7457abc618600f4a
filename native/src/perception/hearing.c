#include "perception/hearing.h"

#include "core/group_table.h"
#include "core/neighbours.h"
#include "core/random.h"
#include "core/simd_query.h"
#include "core/world.h"
#include "map/line_of_sight.h"
#include "map/stature.h"
#include "perception/acuity.h"
#include "perception/facts.h"
#include "perception/range.h"
#include "perception/recent_sounds.h"
#include "perception/shot_origin.h"
#include "perception/stimuli.h"

static const u8 STIMULUS_OF[SOUNDS] = {STIMULUS_UNIMPORTANT, STIMULUS_INTERESTING, STIMULUS_DANGER,
                                       STIMULUS_MELEE, STIMULUS_GUNFIRE};
// With more than this many actors near, an NPC's sounds are thinned out.
enum { CROWD = 4 };
// The steps of searching for ways round walls that one tick's sounds may take. The sounds after
// that travel only in a straight line.
enum { AIR_WORK_PER_TICK = 50000, AIR_WORK_PER_ACTOR = 4 };
// A placed body that moved faster than this multiple of its run was teleported, and makes no sound.
static const f64 TELEPORT_SPEED_FACTOR = 1.6;

bool gar_sound(World *w, u8 kind, f64 x, f64 y, f64 z, f64 radius, Handle maker, bool routine) {
    if (kind >= SOUNDS || !is_on_the_map(w, vec(x, y))) return false;
    if (w->used[TABLE_SOUNDS] == MAX_SOUNDS || !is_sane(radius)) return false;
    if (!is_present(w, maker)) maker = 0;
    if (!(radius > 0) || (maker && w->identities[slot_of(maker)].concealment)) return true;
    f64 near = maker ? w->bodies[slot_of(maker)].z : NAN;
    w->sounds[w->used[TABLE_SOUNDS]++] =
        (Sound){.maker = maker,
                .at = vec(x, y),
                .z = (f32)spot_meant(&w->map, vec(x, y), z, near).z,
                .radius = (f32)radius,
                .kind = kind,
                .side = maker ? w->identities[slot_of(maker)].side : 0,
                .routine = routine};
    return true;
}

void sound_from(World *w, u32 slot, u8 kind, f64 radius, bool routine) {
    const Identity *maker = &w->identities[slot];
    u32 near = (u32)maker->friends_near + maker->foes_near;
    if (near > CROWD && !type_of(w, slot)->is.player &&
        random_mix(maker->handle ^ (u64)w->clock.tick << 32) % (near * near) >= CROWD * CROWD)
        return;
    gar_sound(w, kind, w->bodies[slot].at.x, w->bodies[slot].at.y, w->bodies[slot].z, radius,
              maker->handle, routine);
}

void sound_of_impact(World *w, Spot at, f64 radius, Handle shooter, Spot from) {
    u32 row = w->used[TABLE_SOUNDS];
    gar_sound(w, SOUND_DANGER, at.at.x, at.at.y, at.z, radius, shooter, false);
    if (row == w->used[TABLE_SOUNDS]) return;
    w->sounds[row].impact = true;
    w->sounds[row].shot_from = from.at, w->sounds[row].shot_from_z = (f32)from.z;
}

// A game may report a player's positions and never its velocity.
static bool placed_body_walked(World *w, u32 slot) {
    Attention *attention = &w->attentions[slot];
    Vec at = sub(w->bodies[slot].at, w->map.origin);
    f64 speed = distance(at, vec(attention->stepped_x, attention->stepped_y)) /
                (w->settings.footstep_ticks * w->dt);
    attention->stepped_x = (f32)at.x;
    attention->stepped_y = (f32)at.y;
    return speed >= w->settings.footstep_speed &&
           speed <= TELEPORT_SPEED_FACTOR * speeds_of(w, slot)[GAIT_RUN];
}

void hearing_footstep(World *w, u32 slot) {
    const Body *body = &w->bodies[slot];
    bool moving = dot(body->velocity, body->velocity) >= square(w->settings.footstep_speed);
    if (body->placed ? !(placed_body_walked(w, slot) || moving) : !(moving && body->travelling))
        return;
    u8 kind = body->gait == GAIT_RUN ? SOUND_INTERESTING : SOUND_UNIMPORTANT;
    sound_from(w, slot, kind, type_of(w, slot)->is.footsteps[body->gait], true);
}

// Metres from which the listener would hear the sound with no walls; 0 if it is farther away.
static f64 unmuffled_range(const World *w, u32 listener, Spot source, f64 radius) {
    const TypeTuning *is = &type_of(w, listener)->is;
    if (!(is->observers & OBSERVER_AUDIBLE) || w->minds[listener].deaf ||
        is_unconscious(w, listener))
        return 0;
    f64 reach = radius * is->keenness * acuity_of(w, listener).hearing;
    bool in_range = range2_between(&w->map, spot_of(w, listener), source) <= reach * reach;
    return in_range && reach > 0 ? reach : 0;
}

Earshot hearing_straight(const World *w, u32 listener, Spot source, f64 radius) {
    f64 reach = unmuffled_range(w, listener, source, radius);
    if (reach == 0) return EARSHOT_OUT;
    Spot own = spot_of(w, listener);
    f64 away2 = range2_between(&w->map, own, source), least = 0.999 * sqrt(away2) / reach;
    f64 left = line_muffling(
        &w->map, source.at, spot_ground(&w->map, source) + w->settings.sound_height, own.at,
        eye_z(w, listener), w->settings.wall_muffling, w->settings.door_muffling, least);
    if (away2 <= square(reach * left)) return EARSHOT_IN;
    return away2 <= square(reach * w->settings.corner_muffling) ? EARSHOT_MUFFLED : EARSHOT_OUT;
}

AirSearch hearing_source(const World *w, Spot source, f64 radius) {
    return air_search(source, radius, w->settings.door_muffling);
}

// A fighting NPC still listens round corners for a player, and for its own target.
static bool listens_round_corners(const World *w, u32 listener, Handle maker) {
    if (!is_engaged_or_in_group(w, listener)) return true;
    return is_alive(w, maker) && !is_group_member(w, listener) &&
           (type_of(w, slot_of(maker))->is.player || maker == w->targeting[listener].target);
}

static bool is_heard(World *w, AirSearch *sound, u32 listener, Handle maker) {
    Earshot earshot = hearing_straight(w, listener, sound->source, sound->radius);
    if (earshot != EARSHOT_MUFFLED || !listens_round_corners(w, listener, maker))
        return earshot == EARSHOT_IN;
    f64 reach = unmuffled_range(w, listener, sound->source, sound->radius);
    return air_reaches(w, sound, spot_of(w, listener), reach * w->settings.corner_muffling);
}

bool hearing_reaches(World *w, AirSearch *sound, u32 listener) {
    return is_heard(w, sound, listener, 0);
}

bool hearing_reaches_exactly(World *w, AirSearch *sound, u32 listener) {
    Spot own = spot_of(w, listener), source = sound->source;
    f64 away = sqrt(range2_between(&w->map, own, source));
    if (away > sound->radius || unmuffled_range(w, listener, own, sound->radius) == 0) return false;
    f64 left =
        line_muffling(&w->map, source.at, source.z + w->settings.sound_height, own.at,
                      eye_z(w, listener), w->settings.wall_muffling, w->settings.door_muffling, 0);
    return away <= sound->radius * left ||
           air_reaches(w, sound, own, sound->radius * w->settings.corner_muffling);
}

static f64 max_hearing_range(const World *w, f64 radius) {
    f64 best =
        w->clock.keenest_ear * w->best_level_hearing * w->best_side_hearing * w->weather.hearing;
    return min(radius * best, MAX_SEARCH_RADIUS);
}

static Spot source_of(const Sound *sound) { return spot(sound->at, sound->z); }

static bool hear_friend(World *w, u32 slot, const Sound *sound, AirSearch *air) {
    if (sound->kind == SOUND_UNIMPORTANT || is_engaged_or_in_group(w, slot)) return false;
    if (sound->routine) {
        // The noise of an ally is no surprise to an NPC that is alert, running, or in the same
        // band.
        u32 band = w->labels[slot].band;
        if (w->minds[slot].alert > ALERT_LOW ||
            (w->bodies[slot].travelling && w->bodies[slot].gait == GAIT_RUN))
            return false;
        if (band && band == w->labels[slot_of(sound->maker)].band) return false;
    }
    if (!is_heard(w, air, slot, sound->maker)) return false;
    const Fact *fact = is_alive(w, sound->maker) ? facts_learn(w, slot, sound->maker, SENSE_HEARING,
                                                               AWARENESS_STRONG, source_of(sound))
                                                 : NULL;
    if (sound->routine && fact && fact->awareness == AWARENESS_DEFINITE) return false;
    return notice(w, slot, sound->routine ? STIMULUS_ALLY_NOISE : STIMULUS_OF[sound->kind],
                  sound->maker, source_of(sound));
}

static bool hear_stranger(World *w, u32 slot, const Sound *sound, AirSearch *air) {
    // An NPC in a fight already knows where its enemies are, better than an impact could tell it.
    if (sound->impact && is_engaged_or_in_group(w, slot)) return false;
    if (!is_heard(w, air, slot, sound->maker)) return false;
    Spot source = sound->impact ? guess_origin(w, slot, spot(sound->shot_from, sound->shot_from_z))
                                : source_of(sound);
    bool faint = sound->kind == SOUND_UNIMPORTANT;
    if (faint && !count_faint_stimulus(w, slot)) return false;
    const Fact *fact = is_alive(w, sound->maker) ? facts_learn(w, slot, sound->maker, SENSE_HEARING,
                                                               AWARENESS_STRONG, source)
                                                 : NULL;
    if (fact && fact->standing == STANDING_SHUNNED) return false;
    return (faint ? notice : notice_enemy)(w, slot, STIMULUS_OF[sound->kind], sound->maker, source);
}

typedef struct {
    const Sound *sound;
    u32 *entries, count; // indexes into the spatial hash
} Audience;

static void find_audience(const World *w, const Sound *sound, Audience *audience) {
    f64 reach = max_hearing_range(w, sound->radius) + 0.01; // for the rounding of the entries
    Vec at = sub(sound->at, w->map.origin);
    const u8 *relations = w->relations[sound->side];
    u32 maker = sound->maker ? slot_of(sound->maker) : NEVER;
    // Figures in battle groups ignore the sounds of other figures.
    bool by_figure = is_present(w, sound->maker) && w->group_members[maker].group;
    u32 count = 0, *entries = audience->entries;
    FOR_WITHIN(near, &w->spatial_hash, at, reach) {
        if (near->member && by_figure) continue;
        if (near->slot == maker && w->identities[maker].handle == sound->maker) continue;
        entries[count++] = (u32)(near - w->spatial_hash.entries);
        prefetch(&w->identities[near->slot]);
        prefetch(&w->minds[near->slot]);
        prefetch(&w->bodies[near->slot].at);
        prefetch(&w->signals[near->slot]);
        if (relations[near->side] != RELATION_HOSTILE) continue;
        const Fact *facts = facts_of(w, near->slot);
        prefetch(facts), prefetch(facts + 2), prefetch(facts + 4);
    }
    audience->sound = sound;
    audience->count = count;
}

static bool hear(World *w, u32 slot, u8 side, const Sound *sound, AirSearch *air) {
    bool friendly = sound->maker && w->relations[sound->side][side] != RELATION_HOSTILE;
    if (friendly && w->clock.grudges) friendly = !grudge_against(w, slot, sound->maker);
    bool noticed = friendly ? hear_friend(w, slot, sound, air) : hear_stranger(w, slot, sound, air);
    if (noticed) request_sense(w, slot);
    return noticed;
}

static void deliver_sound(World *w, const Audience *audience, u64 most_work) {
    const Sound *sound = audience->sound;
    if (!audience->count) return;
    AirSearch air = hearing_source(w, source_of(sound), sound->radius);
    if (w->air_work >= most_work) air.work_left = 0;
    for (u32 i = 0; i < audience->count; i++) {
        const Neighbour *near = &w->spatial_hash.entries[audience->entries[i]];
        hear(w, near->slot, near->side, sound, &air);
    }
}

void hearing_spread_sounds(World *w) {
    // One audience hears its sound while the rows of the next are prefetched.
    Audience audiences[2] = {{.entries = w->due}, {.entries = w->listed_slots}};
    u32 turn = 0;
    u64 most_work =
        w->air_work + AIR_WORK_PER_TICK + (u64)AIR_WORK_PER_ACTOR * w->spatial_hash.count;
    for (u32 i = 0; i < w->used[TABLE_SOUNDS]; i++) {
        const Sound *sound = &w->sounds[i];
        if (!(sound->radius > 0) || !map_contains(&w->map, map_cell(&w->map, sound->at))) continue;
        recent_sounds_note(w, sound);
        find_audience(w, sound, &audiences[turn]);
        deliver_sound(w, &audiences[turn ^= 1], most_work);
    }
    deliver_sound(w, &audiences[!turn], most_work);
    w->used[TABLE_SOUNDS] = 0;
}

u32 gar_earshot(World *w, f64 x, f64 y, f64 z, f64 radius, u32 interpreters, Handle friend) {
    w->listed = 0;
    if (!is_sane_vec(vec(x, y)) || !is_sane(radius) || (friend && !is_present(w, friend))) return 0;
    AirSearch sound = hearing_source(w, spot_given(w, x, y, z), radius);
    neighbours_gather(w, vec(x, y), max_hearing_range(w, radius));
    for (size_t i = 0; i < w->gathered.count; i++) {
        u32 slot = w->gathered.items[i];
        if (interpreters && !(type_of(w, slot)->is.interpreters & interpreters)) continue;
        if (friend &&
            (slot == slot_of(friend) || relation_of(w, slot, slot_of(friend)) != RELATION_ALLIED))
            continue;
        if (!is_engaged_or_in_group(w, slot) && hearing_reaches(w, &sound, slot))
            list_actor(w, slot, 0);
    }
    return w->listed;
}

u32 gar_within_hearing(World *w, f64 x, f64 y, f64 z, f64 radius, u32 interpreters) {
    w->listed = 0;
    if (!is_sane_vec(vec(x, y)) || !is_sane(radius)) return 0;
    Spot source = spot_given(w, x, y, z);
    neighbours_gather(w, vec(x, y), max_hearing_range(w, radius));
    for (size_t i = 0; i < w->gathered.count; i++) {
        u32 slot = w->gathered.items[i];
        bool wanted = !interpreters || (type_of(w, slot)->is.interpreters & interpreters &&
                                        !is_engaged_or_in_group(w, slot));
        if (wanted && unmuffled_range(w, slot, source, radius) > 0) list_actor(w, slot, 0);
    }
    return w->listed;
}

bool gar_in_earshot(World *w, Handle actor, f64 x, f64 y, f64 z, f64 radius) {
    if (!is_alive(w, actor) || !is_on_the_map(w, vec(x, y)) || !is_sane(radius)) return false;
    AirSearch sound = hearing_source(w, spot_given(w, x, y, z), radius);
    return !is_engaged_or_in_group(w, slot_of(actor)) && hearing_reaches(w, &sound, slot_of(actor));
}

bool gar_hear(World *w, Handle actor, u8 kind, f64 x, f64 y, f64 z, f64 radius, Handle maker) {
    if (!is_alive(w, actor) || actor == maker || kind >= SOUNDS || !is_on_the_map(w, vec(x, y)) ||
        !is_sane(radius))
        return false;
    Sound sound = {
        .at = vec(x, y), .z = (f32)spot_given(w, x, y, z).z, .radius = (f32)radius, .kind = kind};
    u32 slot = slot_of(actor);
    if (is_present(w, maker)) {
        const Identity *theirs = &w->identities[slot_of(maker)];
        if (theirs->concealment || (is_group_member(w, slot) && is_group_member(w, slot_of(maker))))
            return false;
        sound.maker = maker, sound.side = theirs->side;
    }
    AirSearch air = hearing_source(w, source_of(&sound), sound.radius);
    return hear(w, slot, w->identities[slot].side, &sound, &air);
}
