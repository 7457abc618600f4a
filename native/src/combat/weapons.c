#include "combat/weapons.h"

#include "combat/fight_circle.h"
#include "core/angle.h"
#include "core/parallel.h"
#include "core/world.h"
#include "map/collision.h"
#include "map/line_of_sight.h"
#include "map/stature.h"
#include "navigation/paths.h"
#include "perception/stimuli.h"

// A dropped weapon falls this many metres to the right of the actor.
static const f64 DROP_OFFSET = 0.5;
// Seconds between two checks for expired drops.
static const f64 EXPIRY_INTERVAL = 0.5;

bool gar_weapon_set(World *w, u32 index, const WeaponTuning *tuning) {
    if (!index || index >= MAX_WEAPONS || tuning->sound >= SOUNDS ||
        !(tuning->reach <= MAX_SEARCH_RADIUS))
        return false;
    w->weapons[index] =
        (Weapon){*tuning, angle_vector(tuning->arc_degrees / 2), angle_vector(tuning->aim_degrees)};
    return true;
}

bool gar_skill_set(World *w, u32 index, const Skill *skill) {
    if (index >= MAX_SKILLS) return false;
    w->skills[index] = *skill;
    return true;
}

bool gar_wield(World *w, Handle actor, bool sidearm) {
    if (!is_alive(w, actor)) return false;
    u32 slot = slot_of(actor);
    u16 weapon = w->fighters[slot].weapon;
    u8 kind = weapon_of(w, slot)->is.kind;
    w->targeting[slot].in_hand = sidearm || !weapon ? type_of(w, slot)->is.sidearm : weapon;
    // The cooldown of the main weapon does not delay the sidearm.
    if (sidearm && w->targeting[slot].ready_at > w->clock.tick)
        w->targeting[slot].ready_at = w->clock.tick;
    // Cancel a blow that was started with the other weapon.
    w->acts[slot].blow_at = 0;
    if (kind != weapon_of(w, slot)->is.kind) fight_circle_change_weapon(w, slot);
    return true;
}

bool gar_give_weapon(World *w, Handle actor, u32 weapon, u32 skill) {
    if (!is_alive(w, actor) || weapon >= MAX_WEAPONS || skill >= MAX_SKILLS) return false;
    Fighter *fighter = &w->fighters[slot_of(actor)];
    fighter->weapon = (u16)weapon;
    fighter->skill = (u16)skill;
    fighter->rounds = w->weapons[weapon].is.clip;
    fighter->clips = w->weapons[weapon].is.clips;
    w->clock.gunmen |= takes_cover_with(&type_of(w, slot_of(actor))->is, &w->weapons[weapon].is);
    wake(w, slot_of(actor), WAKE_TACTICS);
    return gar_wield(w, actor, false);
}

void weapons_give_starting(World *w, u32 slot) {
    const TypeTuning *is = &type_of(w, slot)->is;
    w->fighters[slot] = (Fighter){0};
    memory_clear(&w->covers[slot], sizeof *w->covers);
    memory_clear(&w->under_fire[slot], sizeof *w->under_fire);
    memory_clear(&w->claims[slot], sizeof *w->claims);
    for (u32 i = 0; i < LOOKS_PER_ACTOR; i++)
        memory_clear(&w->looks[in_plane(w, slot, i)], sizeof *w->looks);
    set_condition(w, slot, IS_PINNED | IS_HAS_COVER, false);
    for (u32 i = 0; i < TECHNIQUES_PER_ACTOR; i++)
        memory_clear(&w->cooldowns[in_plane(w, slot, i)], sizeof *w->cooldowns);
    gar_give_weapon(w, w->identities[slot].handle, is->weapon, is->skill);
}

static i64 add_drop(World *w, Drop drop) {
    u32 *used = &w->used[TABLE_DROPS], row = w->first_free_drop;
    while (row < *used && w->drops[row].handle) row++;
    if (row == w->capacity) return -1;
    w->first_free_drop = row + 1;
    *used += row == *used;
    drop.handle = ++w->clock.last_thing_id << SLOT_BITS | row;
    w->drops[row] = drop;
    return row;
}

static void remove_drop(World *w, u32 row) {
    w->drops[row] = (Drop){0};
    if (row < w->first_free_drop) w->first_free_drop = row;
}

i64 gar_drop_weapon(World *w, Handle actor) {
    if (!is_alive(w, actor)) return -1;
    u32 slot = slot_of(actor);
    const Fighter *fighter = &w->fighters[slot];
    const Body *body = &w->bodies[slot];
    if (!w->weapons[fighter->weapon].is.drops) return -1;
    Collider collider = path_collider(type_of(w, slot)->is.radius);
    Spot place = collision_slide(&w->map, spot_meant(&w->map, body->at, body->z, NAN),
                                 scale(right_of(body->heading), DROP_OFFSET), &collider);
    i64 row = add_drop(w, (Drop){.at = place.at,
                                 .z = (f32)place.z,
                                 .gone_at = w->clock.tick + w->settings.drop_ticks,
                                 .weapon = fighter->weapon,
                                 .rounds = fighter->rounds,
                                 .clips = fighter->clips});
    gar_give_weapon(w, actor, 0, 0);
    return row;
}

i64 gar_drop_item(World *w, f64 x, f64 y, f64 z, u16 item) {
    return is_sane_vec(vec(x, y)) ? add_drop(w, (Drop){.at = vec(x, y),
                                                       .z = (f32)spot_given(w, x, y, z).z,
                                                       .gone_at = NEVER,
                                                       .item = item})
                                  : -1;
}

i64 gar_drop_row(World *w, u64 id) {
    for (u32 row = 0; id && row < w->used[TABLE_DROPS]; row++) {
        if (id_of(w->drops[row].handle) == id) return row;
    }
    return -1;
}

bool gar_pick_up(World *w, Handle actor, u32 row, u32 skill) {
    if (!is_alive(w, actor) || row >= w->used[TABLE_DROPS] || !w->drops[row].handle ||
        skill >= MAX_SKILLS)
        return false;
    Drop drop = w->drops[row];
    remove_drop(w, row);
    if (!drop.weapon) return true;
    gar_drop_weapon(w, actor);
    gar_give_weapon(w, actor, drop.weapon, skill);
    Fighter *fighter = &w->fighters[slot_of(actor)];
    fighter->rounds = drop.rounds;
    fighter->clips = drop.clips;
    fighter->drawn = true;
    return true;
}

i64 gar_nearest_weapon(World *w, Handle actor, f64 range) {
    if (!is_alive(w, actor)) return -1;
    const Body *body = &w->bodies[slot_of(actor)];
    const TypeTuning *is = &type_of(w, slot_of(actor))->is;
    f64 nearest2 = range * range;
    i64 found = -1;
    for (u32 row = 0; row < w->used[TABLE_DROPS]; row++) {
        const Drop *drop = &w->drops[row];
        const WeaponTuning *weapon = &w->weapons[drop->weapon].is;
        Spot place = spot(drop->at, drop->z);
        f64 away2 = spot_distance2(&w->map, spot_of(w, slot_of(actor)), place);
        if (!(away2 <= nearest2) || !weapon->picked_up || !(weapon->ranks >> is->rank & 1))
            continue;
        if (weapon->clip && !drop->rounds && !drop->clips) continue;
        if (!line_clear(&w->map, body->at, eye_z(w, slot_of(actor)), drop->at,
                        spot_ground(&w->map, place) + is->radius, STOPS_SIGHT))
            continue;
        nearest2 = away2;
        found = row;
    }
    return found;
}

static void list_unarmed(void *world, u32 first, u32 end) {
    World *w = world;
    for (u32 i = first; i < end; i++) {
        u32 slot = w->lookers.items[i], every = type_of(w, slot)->is.pickup_ticks;
        if (every && is_due(w, slot, every) && is_engaged(w, slot) && !weapon_is_loaded(w, slot))
            list_actor(w, slot, 0);
    }
}

u32 gar_weapons_wanted(World *w) {
    u32 unarmed = w->used[TABLE_DROPS] ? parallel_for_lookers(w, list_unarmed) : 0;
    w->listed = 0;
    for (u32 i = 0; i < unarmed; i++) {
        u32 slot = w->listed_slots[i];
        f64 range = type_of(w, slot)->is.pickup_range;
        if (gar_nearest_weapon(w, w->identities[slot].handle, range) >= 0) list_actor(w, slot, 0);
    }
    return w->listed;
}

void drops_expire(World *w) {
    if (w->clock.tick % ticks_in(w, EXPIRY_INTERVAL)) return;
    for (u32 row = 0; row < w->used[TABLE_DROPS]; row++) {
        if (w->drops[row].handle && w->clock.tick >= w->drops[row].gone_at) remove_drop(w, row);
    }
}
