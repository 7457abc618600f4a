// Runs the native tests. The sanitizers are half of each.
#include "harness.h"

#include "combat/arranging.h"
#include "combat/attack.h"
#include "combat/context_actions.h"
#include "combat/cover.h"
#include "combat/fighters.h"
#include "combat/melee.h"
#include "combat/morale.h"
#include "combat/resolve.h"
#include "combat/threat.h"
#include "combat/weapons.h"
#include "core/events.h"
#include "map/map.h"
#include "map/zones.h"
#include "movement/aim.h"
#include "movement/avoidance.h"
#include "movement/orders.h"
#include "perception/alerts.h"
#include "perception/call_for_help.h"
#include "perception/markers.h"
#include "perception/senses.h"
#include "perception/talk.h"
#include "population/attachment.h"
#include "population/lifecycle.h"
#include "population/on_screen.h"
#include "population/spawners.h"
#include "simulation/map_edits.h"
#include "simulation/setup.h"
#include "simulation/steering_pass.h"
#include "simulation/wakes.h"

static World *empty_world(u32 capacity, int width, int height, int layers) {
    Settings settings = {.rate = 30,
                         .personal_space = 0.5,
                         .squeeze = 0.7,
                         .near_distance = 4,
                         .path_budget = 200,
                         .gravity = 9.8,
                         .safe_fall = 2,
                         .fall_damage = 5,
                         .ring_radius = 2.5,
                         .ring_spacing = 1.3,
                         .stand_off = 3,
                         .death_radius = 9,
                         .turns = 2,
                         .shot_turns = 1,
                         .turn_ticks = 90,
                         .space_allies = 1,
                         .space_opponents = 3,
                         .drop_ticks = 200,
                         .capacities = {2, 2},
                         .weights = {1, 1},
                         .look_ticks = 3,
                         .footstep_ticks = 6,
                         .friend_ticks = 6,
                         .body_ticks = 6,
                         .body_range = 15,
                         .corner_muffling = 1,
                         .crowd = 8,
                         .scent_ticks = 200,
                         .wall_muffling = 0.4,
                         .door_muffling = 0.6,
                         .alert_delays = {1, 1, 1, 0.5, 0.2},
                         .blocked_ticks = 30,
                         .back_off_ticks = 9,
                         .link_spacing_ticks = 9,
                         .passing_gap = 0.25,
                         .look_ahead = 2,
                         .look_ahead_seconds = 1.2,
                         .make_way_range = 1.2,
                         .return_speed = 0.7,
                         .place_slack = 0.8,
                         .replan_distance = 0.75,
                         .replan_share = 0.2,
                         .crowd_progress = 4,
                         .crowd_patience_ticks = 5400,
                         .footstep_speed = 0.3,
                         .sound_height = 1.2,
                         .witness_ticks = 60,
                         .turn_range = 2.5,
                         .place_margin = 3,
                         .near_miss = 0.4,
                         .overshoot = 1.5,
                         .burst_gap_ticks = 21,
                         .tries = 3};
    World *w = gar_world_new(capacity, width, height, layers, 1, 0, 0, 1, &settings);
    CHECK(w);
    w->skills[0].settle_ticks = 30;
    gar_map_set_terrain(w, WALL, &(Terrain){.blocked = true, .opaque = true, .tall = INFINITY});
    gar_map_set_terrain(w, ROUGH, &(Terrain){.cost = 3});
    gar_map_set_terrain(w, FIRE, &(Terrain){.harm = 5});
    gar_map_set_terrain(w, SMOKE, &(Terrain){.opaque = true, .hiding = true, .tall = 3});

    TypeTuning type = {.radius = 0.3,
                       .height = 1.8,
                       .eye = 1.6,
                       .speeds = {0.7, 1.5, 4.5},
                       .aimed_share = 0.5,
                       .acceleration = 12,
                       .turn_degrees = 12,
                       .look_degrees = 18,
                       .look_limit_degrees = 80,
                       .sight_range = 20,
                       .sight_degrees = 120,
                       .peripheral_range = 9,
                       .peripheral_degrees = 200,
                       .vertical_degrees = 100,
                       .recognise_range = 18,
                       .close_range = 1.5,
                       .leader_range = 3,
                       .ally_range = 9,
                       .delay = 0.2,
                       .keenness = 1,
                       .smell_range = 5,
                       .trail_range = 3,
                       .visibility = 1,
                       .footsteps = {0, 4, 9},
                       .fight_radius = 9,

                       .observers = ~0u,
                       .interpreters = ~0u,
                       .scented = true,
                       .alarm_ticks = 6,
                       .talk_radius = 9,
                       .threat_unsure = 0.5,
                       .enemy_memory_ticks = {0, 90, 60, 30},
                       .ally_memory_ticks = {0, 9, 9, 9},
                       .threat_weights = {1},
                       .threat_first = {9, 9, 9},
                       .threat_range = 20,
                       .threat_max = 99,
                       .threat_threshold = 1,
                       .threat_out_of_reach = 0.5,
                       .lapse_ticks = 60,

                       .help_radius = 9,
                       .help_ticks = 9,
                       .screen_ticks = 3,
                       .removal_ticks = 6,
                       .upkeep_ticks = 6,
                       .health = 100,
                       .link_rules = ~0ull,
                       .short_range = 2,
                       .medium_range = 6,
                       .long_range = 20,
                       .follow_hurry = 1.35,
                       .follow_run_beyond = 5,
                       .formation_hurry = 1.7,
                       .formation_run_beyond = 3,
                       .ascent = 7,
                       .smoke_range = 1.8,
                       .near_delay = 0.25,
                       .running_delay = 0.5,
                       .hiding_delay = 2,
                       .suspect_delay = 0.5,
                       .gathering_delay = 0.5,
                       .gathering_allies = 3,
                       .glimpse_detection = 0.5,
                       .glimpse_grace = 0.4,
                       .patience_gap_ticks = 45,
                       .guess_ahead = 0.7,
                       .notice_ticks = 14,
                       .ally_noise_ticks = 150,
                       .ally_hurt_ticks = 18,
                       .ally_news_ticks = 60,
                       .forewarned_ticks = 150,
                       .recheck_ticks = 30,
                       .threat_most_near = 4,
                       .close_to = 0.75,
                       .attack_within = 0.92,
                       .point_blank = 2,
                       .run_down_turn = 0.3,
                       .ally_clearance = 0.2,
                       .lofted_clearance = 2,
                       .formation_leash = 4.5,
                       .formation_ranks = 2,
                       .human_shield_cosine = 0.3,
                       .stop_short = 0.35,
                       .break_off = 0.8,
                       .guard_cosine = -0.2,
                       .guard_ticks = 15,
                       .throw_ticks = 11,
                       .dodge_room = 0.8,
                       .fire_range = 4,
                       .beast_range = 10,
                       .prospects = {1, 1, 1, 1, 1, 1},
                       .repeat_penalty = 0.5,
                       .notice = 1,
                       .evade = 0.2,
                       .block = 0.3,
                       .dodge_weight = 1,
                       .dodge_ticks = 9,
                       .dodges_closing = true,
                       .dodges_shooting = DODGING_STOPS,
                       .recoil_ticks = 9,
                       .stun_ticks = 20,
                       .most_down_ticks = 30,
                       .unconscious_ticks = 40,
                       .grudge_ticks = 90,
                       .posture_heights = {1, 0.6, 0.25},
                       .posture_speeds = {1, 0.5, 0.25},
                       .dark_range = 0.3,
                       .dark_delay = 3,
                       .morale = 1,
                       .wound_morale = 1,
                       .pickup_ticks = 3,
                       .pickup_range = 6,
                       .rank = RANK_GRUNT,
                       .weapon = 1,
                       .sidearm = 1};
    WeaponTuning weapon = {.modes = {{.damage = 25,
                                      .speed = 20,
                                      .gravity = 3,
                                      .homing_degrees = 2,
                                      .dodge_radius = 4,
                                      .spread = 1,
                                      .wind_up_ticks = 9,
                                      .attack_ticks = 18,
                                      .interval_ticks = 30,
                                      .pellets = 2}},
                           .reach = 1.7,
                           .arc_degrees = 120,
                           .aim_degrees = 20,
                           .aim_point = 0.7,
                           .kind = WEAPON_MELEE,
                           .drops = true,
                           .picked_up = true,
                           .ranks = 0xFF};
    CHECK(gar_weapon_set(w, 1, &weapon));
    weapon.kind = WEAPON_RANGED, weapon.reach = 15, weapon.clip = 2, weapon.clips = 2;
    CHECK(gar_weapon_set(w, 2, &weapon));
    for (u8 index = 0; index < 12; index++) {
        Move move = {.damage = 1,
                     .reach = 1,
                     .distance = 1,
                     .degrees = index % 2 * 90,
                     .kind = index % 4 + 1,
                     .effect = index % 4};
        u8 branch = move.kind == MOVE_EVADE       ? BRANCH_EVADE
                    : move.kind == MOVE_MANOEUVRE ? BRANCH_MANOEUVRE
                                                  : BRANCH_ATTACK;
        Technique technique = {.moves = {move, move},
                               .move_count = 2,
                               .weight = 1,
                               .reach = 1,
                               .closing = 1,
                               .branch = branch,
                               .generous = true};
        CHECK(gar_technique_set(w, index / 4, index % 4, &technique));
    }
    CHECK(gar_type_set(w, SWORD, &type));
    type.radius = 1.2, type.champion = true;
    CHECK(gar_type_set(w, WIDE, &type));
    type.radius = 0.3, type.champion = false, type.weapon = 2;
    CHECK(gar_type_set(w, BOW, &type));
    for (u8 side = 0; side < 3; side++) gar_side_set_link_rules(w, side, ~0ull);
    return w;
}

World *test_world(u32 capacity, int width, int height, f64 walls, u64 *stream) {
    World *w = empty_world(capacity, width, height, 1);
    u8 *cells = malloc((size_t)(width * height));
    for (int i = 0; i < width * height; i++) cells[i] = random_next(stream) < walls ? WALL : FLOOR;
    gar_map_load(w, cells, NULL);
    free(cells);
    return w;
}

// Stairs of three steps rise eastward from each floor, under a hole in the next.
static f32 storey_height(int floor, Cell c) {
    int step = c.x % 10 - 2, flight = c.y % 8 / 2 - 1;
    bool stairs = step >= 1 && step <= 3;
    if (stairs && flight == floor && floor < 2) return (f32)(3 * floor + 0.75 * step);
    if (floor && ((stairs && flight == floor - 1) || c.x > 21 - 4 * floor)) return NO_FLOOR;
    return (f32)(3 * floor);
}

World *test_storeys(u32 capacity, int side, f64 walls, bool shuffled, u64 *stream) {
    enum { FLOORS = 3 };
    World *w = empty_world(capacity, side, side, FLOORS);
    int area = side * side;
    u8 *cells = malloc((size_t)(FLOORS * area));
    f32 *heights = malloc((size_t)(FLOORS * area) * sizeof *heights);
    for (int i = 0; i < area; i++) {
        int turn = below(stream, FLOORS) * shuffled;
        for (int floor = 0; floor < FLOORS; floor++) {
            int index = (floor + turn) % FLOORS * area + i;
            cells[index] = random_next(stream) < walls ? WALL : FLOOR;
            heights[index] = storey_height(floor, (Cell){i % side, i / side});
        }
    }
    for (int floor = 0; floor < FLOORS && !shuffled; floor++) gar_map_set_base(w, floor, 3 * floor);
    gar_map_load(w, cells, heights);
    free(cells), free(heights);
    return w;
}

void test_tick(World *w) {
    gar_events_take(w);
    w->clock.tick++;
    gar_sense(w);
    gar_alert_changes(w);
    for (u32 i = 0, count = gar_rank_threats(w); i < count; i++) {
        u32 slot = w->listed_slots[i];
        gar_set_target(w, w->identities[slot].handle, w->minds[slot].top_threat);
        gar_engage(w, w->identities[slot].handle, GAIT_RUN, (u8)(slot % 3));
        if (slot % 4 == 0) gar_circle(w, w->identities[slot].handle, slot % 8);
        w->signals[slot].waits = WAKE_IN_REACH;
    }
    gar_update_morale(w);
    gar_update_fighters(w);
    gar_arrange_circles(w, 1);
    gar_update_cover(w);
    gar_weapons_wanted(w);
    gar_update_aim(w);
    for (u32 i = 0, count = gar_steer(w); i < count; i++)
        gar_door_set(w, w->listed_reasons[i], DOOR_OPEN);
    for (u32 i = 0, count = gar_collect_wakes(w); i < count; i++) {
        if (w->listed_reasons[i] & WAKE_IN_REACH)
            gar_strike(w, w->identities[w->listed_slots[i]].handle, 0);
    }
    gar_avoid(w);
    for (u32 i = 0, count = gar_update_attachments(w); i < count; i++) {
        gar_detach(w, w->attachments[w->listed_slots[i]].partner);
        gar_detach(w, w->identities[w->listed_slots[i]].handle);
    }
    gar_check_screens(w);
    gar_removals_due(w);
    gar_stragglers(w);
    gar_rank_priorities(w, 2, 2, 3);
    gar_spawners_due(w, 9, 9, 3, false);
    gar_help_wanted(w);
    gar_alarm_news(w);
    gar_shelter_changes(w);
    gar_greetings_due(w);
    gar_update_markers(w);
    gar_offer_context(w);
    gar_resolve_combat(w);
    gar_deaths(w);
}

int main(void) {
    void (*tests[])(void) = {
        test_stale_handles_are_refused,
        test_a_full_world_refuses,
        test_trigonometry,
        test_both_searches_agree,
        test_graph_paths_are_walkable_and_nearly_the_cheapest,
        test_a_repaired_graph_gives_the_paths_of_a_new_one,
        test_a_sliced_path_across_floors_outlasts_its_map,
        test_the_spatial_hash_finds_every_actor,
        test_a_line_stops_at_the_first_triangle,
        test_no_line_slips_between_triangles,
        test_a_slab_hides_only_what_its_triangles_do,
        test_a_line_stops_where_it_enters_a_drawn_floor,
        test_an_edit_of_shared_cells_shows_in_one_world,
        test_shared_triangles_outlive_the_world_that_built_them,
        test_a_bit_plane_knows_of_every_bit,
        test_a_terrain_flag_past_the_stored_byte_is_read_and_stops_bodies,
        test_bodies_off_the_ground_are_left_alone,
        test_group_slots_are_freed_and_taken_blank,
        test_groups_under_wild_orders_keep_their_counts,
        test_the_layer_that_holds_a_surface_makes_no_difference,
        test_a_walker_s_height_never_jumps,
        test_a_long_slide_ends_where_its_short_parts_do,
        test_a_slide_along_a_wall_ends_when_its_pushes_are_spent,
        test_obstacles_leave_a_flat_map_as_it_was,
        test_obstacles_leave_floors_as_they_were,
        test_wild_calls_break_nothing,
        test_damaged_columns_break_nothing,
        test_any_threads_and_vectors_give_the_same_run,
        test_every_filter_gives_the_same_bits,
        test_every_width_finds_what_a_plain_search_does,
        test_sides_too_high_for_a_bit_see_the_same,
    };
    for (size_t i = 0; i < COUNT_OF(tests); i++) tests[i]();
    printf("native: %zu passed, 0 failed\n", COUNT_OF(tests));
    return 0;
}
