// No input may crash the library: wild calls and damaged snapshots, between real ticks.
#include "harness.h"

#include <string.h>

#include "combat/attack.h"
#include "combat/context_actions.h"
#include "combat/cover.h"
#include "combat/damage.h"
#include "combat/fight_circle.h"
#include "combat/forgetting.h"
#include "combat/line_of_attack.h"
#include "combat/melee.h"
#include "combat/morale.h"
#include "combat/shooting.h"
#include "combat/threat.h"
#include "combat/under_fire.h"
#include "combat/weapons.h"
#include "combat/witnesses.h"
#include "core/columns.h"
#include "groups/deployment.h"
#include "map/collision.h"
#include "map/line_of_sight.h"
#include "map/map.h"
#include "map/zones.h"
#include "movement/hit_reaction.h"
#include "movement/motion.h"
#include "movement/off_ground.h"
#include "movement/orders.h"
#include "movement/path_following.h"
#include "movement/placing.h"
#include "movement/pose.h"
#include "movement/reports.h"
#include "navigation/paths.h"
#include "navigation/sliced_path.h"
#include "perception/alerts.h"
#include "perception/allies.h"
#include "perception/call_for_help.h"
#include "perception/facts.h"
#include "perception/hearing.h"
#include "perception/light.h"
#include "perception/onlookers.h"
#include "perception/recent_sounds.h"
#include "perception/senses.h"
#include "perception/shot_origin.h"
#include "perception/smell.h"
#include "perception/talk.h"
#include "population/attachment.h"
#include "population/lifecycle.h"
#include "population/on_screen.h"
#include "population/spawners.h"
#include "positions/query.h"
#include "replication/blackboards.h"
#include "replication/frames.h"
#include "replication/interest.h"
#include "replication/perceiving.h"
#include "replication/stream.h"
#include "simulation/audit.h"
#include "simulation/map_edits.h"
#include "simulation/restore.h"
#include "simulation/setup.h"
#include "simulation/watches.h"
#include "viewers.h"

enum { SIDE = 24, CAPACITY = 40 };

static f64 number(u64 *stream) {
    const f64 odd[] = {NAN, INFINITY, -INFINITY, 1e300, -1e11, 1e11, 0, SIDE, 1e-300, 5};
    return below(stream, 6) ? random_next(stream) * SIDE : odd[below(stream, COUNT_OF(odd))];
}

static Handle someone(const World *w, u64 *stream) {
    if (!below(stream, 12)) return random_mix(*stream);
    return w->identities[below(stream, CAPACITY)].handle;
}

static void muster_at_random(World *w, u64 *stream, f64 x, f64 y) {
    enum { MOST = 30 };
    Deployment deployments[2];
    f64 places[3 * MOST * COUNT_OF(deployments)];
    for (Deployment *one = deployments; one < deployments + COUNT_OF(deployments); one++) {
        *one = (Deployment){.x = x, .y = y, .z = number(stream), .heading = number(stream)};
        one->radius = number(stream) / SIDE, one->spacing = number(stream) / 8;
        one->type = (u32)below(stream, 5), one->formation = (u32)below(stream, 5);
        one->files = (u32)below(stream, 99), one->count = (u32)below(stream, MOST);
        one->reach = (u32)below(stream, 99);
    }
    CHECK(gar_find_deployment_places(w, deployments, COUNT_OF(deployments), 200, places));
    CHECK(deployments[0].found <= deployments[0].count &&
          deployments[1].found <= deployments[1].count);
}

// Explaining a query runs every test, and must not change its answer.
static void ask_at_random(World *w, u64 *stream, Handle actor, Handle target) {
    PositionQuery query = {.set_count = (u32)below(stream, 4), .test_count = (u32)below(stream, 5)};
    query.enough = below(stream, 2) ? INFINITY : number(stream);
    for (CandidateSet *set = query.sets; set < query.sets + query.set_count; set++) {
        *set = (CandidateSet){.count = (u32)below(stream, 30), .rings = (u32)below(stream, 3)};
        set->radius = number(stream), set->least = number(stream) / 4;
        set->spacing = number(stream) / 4, set->arc = number(stream) * 15;
        set->pattern = (u8)below(stream, PATTERNS), set->around = (u8)below(stream, ANCHORS);
        set->against = (u8)below(stream, ANCHORS), set->straight = below(stream, 2);
    }
    for (PositionTest *test = query.tests; test < query.tests + query.test_count; test++) {
        *test = (PositionTest){.least = -INFINITY, .most = INFINITY, .ideal = NAN, .cap = INFINITY};
        test->test = (u8)below(stream, TESTS), test->of = (u8)below(stream, ANCHORS);
        test->weight = below(stream, 7) - 3, test->within = number(stream) / 8;
        test->stance = (u8)below(stream, 5), test->inverted = below(stream, 2);
        if (!below(stream, 4)) test->most = random_next(stream) * SIDE;
        if (!below(stream, 4)) test->ideal = random_next(stream) * SIDE;
    }
    f64 points[] = {number(stream), number(stream), number(stream), 0};
    PositionAsk ask = {.target = target, .nodes = points, .avoid = points, .most_work = INFINITY};
    ask.x = number(stream), ask.y = number(stream), ask.z = NAN;
    ask.way_x = number(stream), ask.way_y = number(stream), ask.distance = number(stream);
    ask.node_count = ask.avoid_count = (u32)below(stream, 2);
    PositionAnswer quick = gar_find_position(w, actor, &query, &ask);
    ask.explain = true;
    ask.claim = quick.found;
    PositionAnswer full = gar_find_position(w, actor, &query, &ask);
    CHECK(quick.found == full.found && quick.x == full.x && quick.y == full.y);
    const Candidate *one;
    for (u32 i = 0; query.enough == INFINITY && (one = gar_candidate(w, i)); i++)
        CHECK(one->failed != TRIAL_PASSED || one->score <= full.score + 1e-4);
}

static void call_at_random(World *w, u64 *stream) {
    Handle a = someone(w, stream), b = someone(w, stream);
    f64 x = number(stream), y = number(stream), p = number(stream), q = number(stream);
    f64 z = below(stream, 2) ? NAN : number(stream) / 8;
    u8 small = (u8)below(stream, 5);
    int column = below(stream, SIDE + 6) - 3, row = below(stream, SIDE + 6) - 3;
    switch (below(stream, 43)) {
    case 0:
    case 40:
    case 1: gar_spawn(w, small, (u8)below(stream, 3), x, y, z, p, "name"); break;
    case 2: gar_remove(w, a); break;
    case 3: gar_go(w, a, x, y, z, p / SIDE, small, false); break;
    case 4: gar_approach(w, a, b, p, small, true); break;
    case 5: gar_follow(w, a, b, x, y, p, q); break;
    case 6: gar_desire(w, a, x, y, small, false); break;
    case 7: gar_aim(w, a, small, x, y, 9, true); break;
    case 8:
        gar_report(w, b, x, y, z, p, q, q, small, small & 1 ? &(MoveLimits){100, 60, 2} : NULL);
        gar_place(w, a, x, y, z, p, q, q, small == 0);
        break;
    case 9: gar_push(w, a, x, y, small); break;
    case 10: gar_damage(w, a, b, x, small, false); break;
    case 11: gar_set_health(w, a, x); break;
    case 12:
        gar_map_paint(w, below(stream, w->map.layer_count), column + 4, row, small, 3,
                      below(stream, TERRAINS), small ? NAN : p / 4);
        break;
    case 13: gar_door_set(w, small, (u8)below(stream, 4)); break;
    case 14:
        gar_path(w, x, y, z, p, q, z, &(PathBody){number(stream) / SIDE, ~0ull, p, q, false});
        gar_sliced_path_free(
            gar_sliced_path_new(w, x, y, z, p, q, z, &(PathBody){0.3, ~0ull, 2, 2, true}));
        gar_map_count_solid(w, 0, column, row, small, 3);
        gar_map_displaced(w, 0, column, row, small, 3, false, p);
        break;
    case 15:
        gar_sight_line(w, x, y, z, p, q, z, number(stream)),
            gar_line_reach(w, x, y, z, p, q, number(stream), true);
        break;
    case 16:
        gar_take_cover(w, a, x, y, z, p, q, small % 2), gar_fire_team(w, b, p);
        gar_leave_cover(w, b, small), gar_unpin(w, b, small), gar_notice_fall(w, a);
        gar_sees_target_from(w, a, x, y, z), gar_probe(w, a, x, y), gar_clear_place(w, a);
        break;
    case 17:
        gar_nearest_free(w, x, y, z, p), gar_has_room(w, x, y, z, q),
            muster_at_random(w, stream, x, y);
        break;
    case 18:
        gar_keep_revealed(w, a, b), gar_set_target(w, a, b), gar_engage(w, a, small, small);
        break;
    case 19: gar_set_side(w, a, small), gar_tell_allies(w, a, b), gar_way_point(w, a, small); break;
    case 20: gar_link_add(w, x, y, z, p, q, z, small, small, number(stream), 9); break;
    case 21:
        gar_sound(w, small, x, y, z, p, a, small % 2), gar_recent_sound(w, small);
        gar_scents(w, x, y, p, q, (f64[4 * 2]){0}, 2), gar_recent_sound_add(w, small, x, y, z, p);
        gar_hear(w, b, small, x, y, z, p, a), gar_in_earshot(w, b, x, y, z, p);
        gar_within_hearing(w, x, y, z, p, small);
        break;
    case 22: gar_earshot(w, x, y, z, p, small, a), gar_speak(w, a, small); break;
    case 23:
        gar_tell(w, a, b, x, y, z, small, small, 1, 0), gar_force_attention(w, a, b, 40);
        break;
    case 24:
        ask_at_random(w, stream, a, b);
        gar_guess_origin(w, a, x, y, z), gar_nearest_reachable(w, a, x, y, z);
        break;
    case 25: gar_set_standing(w, a, b, small, 30), gar_forget(w, b, a); break;
    case 26: gar_zone_announce(w, small, small), gar_set_alertness(w, a, small, small, true); break;
    case 27: gar_wipe_facts(w, a), gar_latest_enemy_row(w, b), gar_context(w, b); break;
    case 28:
        gar_shoot(w, a, small ? b : 0, x, y, z, small % 2), gar_shoot_with(w, b, a, small),
            gar_beam(w, a, b, x, y);
        break;
    case 29:
        gar_perform_technique(w, a, b, small), gar_guard(w, b, small, 9), gar_melee_victim(w, a),
            gar_technique_weight(w, a, b, small);
        break;
    case 30:
        gar_drop_weapon(w, a), gar_pick_up(w, b, small, 0), gar_drop_item(w, x, y, z, 1),
            gar_nearest_weapon(w, a, p);
        break;
    case 31:
        gar_apply_effect(w, a, small), gar_shift_morale(w, b, x), gar_wield(w, a, small),
            gar_ring_place(w, a), gar_execute(w, b, a, small);
        break;
    case 32: gar_attach(w, a, b, small); break;
    case 33:
        gar_camera_set(w, small % 2 ? "a" : "b", x, y, z, p, q, p, q), gar_on_screen(w, x, y, z, p),
            gar_shoot_from_sky(w, x, y, z, small);
        break;
    case 34:
        gar_predicate_set(w, small, &(Predicate){{{x, y, p, true, true}}, 1}),
            gar_spawner_add(w, x, y, z, 0, 1, small, true),
            gar_predicate_verdict(w, small, p, q, z);
        break;
    case 35:
        gar_set_posture(w, a, small, small % 2), gar_set_lift_and_pitch(w, b, x / 8, y),
            gar_set_visibility(w, a, p / SIDE), gar_set_torch(w, b, q);
        break;
    case 36:
        gar_light_set(w, column / 4 - 1, "lamp", x, y, z, p / 8, q, number(stream) / SIDE, small);
        gar_light_remove(w, (u32)row), gar_light_at(w, x, y, z, p / SIDE);
        gar_update_exposure(w, q / SIDE), gar_onlookers(w, x, y, z, p / 8, q, p / SIDE, q);
        break;
    case 37:
        gar_set_type(w, a, small), gar_wake_up(w, b), gar_renew_body(w, a), gar_knockout_changes(w);
        break;
    case 38:
        gar_set_data(w, a, "\x81\xa1k\x01", 4 * (small % 2), "{\"k\":1}", 7 * (small % 2));
        gar_target_distance(w, b), gar_expire_watches(w, small), gar_watches_tripped(w, x, small);
        break;
    case 39:
        gar_sides_relate(w, small, (u8)below(stream, 3), (u8)below(stream, 3));
        for (u8 side = 0; side < 3; side++) gar_review_sides(w, small, side);
        gar_lapse_grudges(w);
        break;
    default: gar_threat_score(w, a, small), gar_strike(w, a, 0), gar_relax(w, b, true);
    }
    // What Python does after any command.
    gar_deaths(w);
    for (u32 i = 0, count = gar_purge_facts_about(w, a, a % 2); i < count; i++) {
        u32 slot = w->listed_slots[i];
        gar_set_target(w, w->identities[slot].handle, w->minds[slot].top_threat);
    }
}

static World *keep_busy(World *w, u64 *stream, int ticks, bool audited) {
    for (int door = 0; door < 4; door++)
        gar_door_add(w, "door", 5 * door, 9, 2, 1, NAN, DOOR_CLOSED);
    Published *state = gar_published(w), *copy = gar_published_new();
    // `compact` counts on these four having the first bits of the actors' mask.
    static const struct {
        const char *column, *name;
        u8 kind, bit;
    } FIRST[] = {{"handle", "id", FIELD_ID, 4},
                 {"at", "x", FIELD_X, 0},
                 {"at", "y", FIELD_Y, 1},
                 {"heading", "heading", FIELD_ANGLE, 2},
                 {"look", "look", FIELD_ANGLE, 3}};
    for (u32 k = 0, i = 0; k < COUNT_OF(FIRST); k++, i = 0) {
        while (strcmp(gar_column(i)->name, FIRST[k].column)) i++;
        u8 kind = FIRST[k].kind, bit = FIRST[k].bit;
        CHECK(gar_field_add(w, 0, FIRST[k].name, kind, gar_column(i), 0, 0, bit, true));
        CHECK(gar_published_add_field(copy, 0, w->capacity, FIRST[k].name, kind, 0, bit, true));
    }
    for (u32 i = 0; gar_column(i); i++) {
        const Column *column = gar_column(i);
        for (u8 kind = 0; column->table < STREAMED_TABLES && kind < FIELD_KINDS; kind++) {
            bool is_place = column->table && !strcmp(column->name, "at") && kind <= FIELD_Y;
            const char *name = is_place ? kind == FIELD_X ? "x" : "y" : column->name;
            u8 bit = (u8)state->tables[column->table].count;
            u32 rows = gar_table_capacity(w, column->table);
            if (gar_field_add(w, column->table, name, kind, column, 0, 0, bit, true))
                CHECK(gar_published_add_field(copy, column->table, rows, name, kind, 0, bit, true));
        }
    }
    gar_zone_add(w, (f64[]){0, 0, SIDE, 0, 9, SIDE}, 3, -INFINITY, INFINITY, 0);
    Viewers direct = viewers_of(state), relayed = viewers_of(copy);
    RelayWriter *relay = gar_relay_writer_new();
    RelayCursor cursor = {0};
    for (int tick = 0; tick < ticks; tick++) {
        call_at_random(w, stream);
        gar_audit_begin(w);
        test_tick(w);
        u32 faults = gar_audit(w);
        if (faults) fprintf(stderr, "fault %u at tick %d\n", w->listed_reasons[0], tick);
        CHECK(!audited || !faults);
        if (tick % 50) continue;
        gar_stream_scan(w);
        for (u32 slot = 0; slot < actor_slots(w); slot++)
            gar_publish_perceptions(w, &w->identities[slot].handle, 1, number(stream), 0);
        size_t size = gar_relay_write(relay, state, &cursor);
        CHECK(gar_relay_read(copy, (const char *)gar_relay_bytes(relay), size));
        f64 x = number(stream), y = number(stream), radius = number(stream);
        CHECK(viewers_write(&direct, x, y, radius) == viewers_write(&relayed, x, y, radius));
    }
    viewers_damage(&relayed, copy, relay, state, stream);
    viewers_free(&direct);
    viewers_free(&relayed);
    gar_relay_writer_free(relay);
    gar_published_free(copy);
    return w;
}

void test_wild_calls_break_nothing(void) {
    for (u64 seed = 0; seed < 12; seed++) {
        u64 stream = seed;
        World *w = seed % 3 ? test_world(CAPACITY, SIDE, SIDE, 0.1, &stream)
                            : test_storeys(CAPACITY, SIDE, 0.1, seed % 2, &stream);
        keep_busy(w, &stream, 1500, true);
        CHECK(w->clock.last_actor_id > 20);
        gar_world_free(w);
    }
}

void test_damaged_columns_break_nothing(void) {
    u64 stream = 5;
    World *source = keep_busy(test_world(CAPACITY, SIDE, SIDE, 0.1, &stream), &stream, 600, true);
    int accepted = 0, refused = 0;
    for (int round = 0; round < 400; round++) {
        World *w = test_world(CAPACITY, SIDE, SIDE, 0, &stream);
        bool whole = true;
        for (u8 table = 0; table < TABLES; table++) gar_table_resize(w, table, source->used[table]);
        for (u32 i = 0; gar_column(i); i++) {
            const Column *column = gar_column(i);
            size_t bytes = (size_t)source->used[column->table] * column->each * column->size;
            char *values = malloc(bytes + 1);
            gar_column_read(source, column, values);
            if (!below(&stream, 50))
                values[below(&stream, (int)bytes)] ^= (char)(1 << below(&stream, 7));
            whole &= gar_column_write(w, column, values, bytes);
            free(values);
        }
        whole = whole && gar_restore_finish(w);
        for (int tick = 0; whole && tick < 12; tick++) test_tick(w);
        accepted += whole;
        refused += !whole;
        gar_world_free(w);
    }
    CHECK(accepted > 50 && refused > 50);
    gar_world_free(source);
}
