#include "replication/perceiving.h"

#include "map/stature.h"
#include "replication/stream.h"

// Metres above the ground at which a corpse or a drop is looked for.
static const f64 LYING_HEIGHT = 0.3;
// Seconds for which a speaker is heard.
static const f64 SPEECH_SECONDS = 2;

typedef struct {
    const World *w;
    Vec at;
    f64 z;
} Ears;

static bool sees(const Ears *own, Vec at, f64 z) {
    return line_clear(&own->w->map, own->at, own->z, at, z, STOPS_SIGHT);
}

// A player can turn at once, and its game draws the dark, so only walls and hiding count.
static bool sees_actor(const Ears *own, u32 slot) {
    const World *w = own->w;
    Vec at = w->bodies[slot].at;
    if (!w->identities[slot].alive) return sees(own, at, w->bodies[slot].z + LYING_HEIGHT);
    if (w->combat_stats[slot].cloaked) return false;
    return sees(own, at, feet_z(w, slot) + body_height(w, slot)) ||
           sees(own, at, chest_height(w, slot));
}

// How far its steps, its fighting or its speech carry, in metres.
static f64 noise_of(const World *w, u32 slot) {
    const Body *body = &w->bodies[slot];
    const TypeTuning *is = &type_of(w, slot)->is;
    const History *history = &w->histories[slot];
    f64 radius = 0;
    if (!w->identities[slot].alive) return 0;
    if (length(body->velocity) >= w->settings.footstep_speed) radius = is->footsteps[body->gait];
    // A hit reaction has an end too, but is no attack.
    u8 reaction = w->targeting[slot].hit_reaction;
    if (w->acts[slot].ends_at && (!reaction || reaction == HIT_REACTION_THROWING))
        radius = max(radius, is->fight_radius * weapon_of(w, slot)->is.loudness);
    if (history->said && (w->clock.tick + 1 - history->said_at) * w->dt < SPEECH_SECONDS)
        radius = max(radius, is->fight_radius);
    return radius;
}

static bool hears_actor(const Ears *own, u32 slot) {
    const World *w = own->w;
    Vec at = w->bodies[slot].at;
    f64 z = w->bodies[slot].z + w->settings.sound_height, radius = noise_of(w, slot);
    f64 away = sqrt(distance2(at, own->at) + square(z - own->z));
    return away < radius &&
           away <= radius * line_muffling(&w->map, at, z, own->at, own->z,
                                          w->settings.wall_muffling, w->settings.door_muffling,
                                          0.999 * away / radius);
}

static bool perceives(const Ears *own, u8 table, u32 row) {
    const World *w = own->w;
    if (table == TABLE_PROJECTILES) return sees(own, w->projectiles[row].at, w->projectiles[row].z);
    if (table == TABLE_DROPS) return sees(own, w->drops[row].at, w->drops[row].z + LYING_HEIGHT);
    return !w->identities[row].concealment && (sees_actor(own, row) || hears_actor(own, row));
}

static Ears ears_of(const World *w, Handle player) {
    return (Ears){w, w->bodies[slot_of(player)].at, eye_z(w, slot_of(player))};
}

bool gar_perceives(const World *w, Handle player, Handle other) {
    if (!is_present(w, player) || !is_present(w, other)) return false;
    Ears own = ears_of(w, player);
    return perceives(&own, TABLE_ACTORS, slot_of(other));
}

static void perceive(World *w, Handle player, f64 radius) {
    Published *state = w->stream->published;
    Perceiver *found = published_perceive(state, player);
    Ears own = ears_of(w, player);
    for (u8 number = 0; found && number < STREAMED_TABLES; number++) {
        const PublishedTable *table = &state->tables[number];
        u32 words = table->used / 64 + 1;
        if (!is_hidden_by_walls(number) || !table->used || !LIST_FIT(w, w->stream->marks, words))
            continue;
        u64 *marks = memset(w->stream->marks.items, 0, words * sizeof *marks);
        published_mark_near(table, own.at, own.at, radius, marks);
        for (u32 word = 0; word < words; word++) {
            for (u64 bits = marks[word]; bits; bits &= bits - 1) {
                u32 row = word * 64 + (u32)__builtin_ctzll(bits);
                if (perceives(&own, number, row))
                    LIST_PUSH(state, found->things, (Perceived){table->handles[row], number});
            }
        }
    }
}

void gar_publish_perceptions(World *w, const Handle *players, u32 count, f64 radius, u32 ticks) {
    for (const Handle *player = players; player < players + count; player++) {
        const Perceiver *last = published_perception(w->stream->published, *player);
        if (is_present(w, *player) && !(last && w->clock.tick - last->tick < ticks))
            perceive(w, *player, radius);
    }
    w->out_of_memory |= w->stream->published->out_of_memory;
}
