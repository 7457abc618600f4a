// What the native tests share: a check, a random stream, and a small world.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "core/random.h"
#include "core/world.h"

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition);                \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

enum { FLOOR, WALL, ROUGH, FIRE, SMOKE, TERRAINS };
enum { SWORD, BOW, WIDE, TYPES };

static inline int below(u64 *stream, int limit) { return (int)(random_next(stream) * limit); }

// Level floor, with walls on this share of the cells.
World *test_world(u32 capacity, int width, int height, f64 walls, u64 *stream);
// A square with floors at 0, 3 and 6 m, which have holes and are joined by stairs. With `shuffled`,
// each column has its surfaces in the layers in a random order.
World *test_storeys(u32 capacity, int side, f64 walls, bool shuffled, u64 *stream);
// The passes of a tick, with the simplest of brains in place of Python.
void test_tick(World *w);

void test_stale_handles_are_refused(void);
void test_a_full_world_refuses(void);
void test_trigonometry(void);
void test_both_searches_agree(void);
void test_graph_paths_are_walkable_and_nearly_the_cheapest(void);
void test_a_repaired_graph_gives_the_paths_of_a_new_one(void);
void test_a_sliced_path_across_floors_outlasts_its_map(void);
void test_the_spatial_hash_finds_every_actor(void);
void test_a_line_stops_at_the_first_triangle(void);
void test_no_line_slips_between_triangles(void);
void test_a_slab_hides_only_what_its_triangles_do(void);
void test_a_line_stops_where_it_enters_a_drawn_floor(void);
void test_an_edit_of_shared_cells_shows_in_one_world(void);
void test_shared_triangles_outlive_the_world_that_built_them(void);
void test_a_bit_plane_knows_of_every_bit(void);
void test_a_terrain_flag_past_the_stored_byte_is_read_and_stops_bodies(void);
void test_bodies_off_the_ground_are_left_alone(void);
void test_group_slots_are_freed_and_taken_blank(void);
void test_groups_under_wild_orders_keep_their_counts(void);
void test_the_layer_that_holds_a_surface_makes_no_difference(void);
void test_a_walker_s_height_never_jumps(void);
void test_a_long_slide_ends_where_its_short_parts_do(void);
void test_a_slide_along_a_wall_ends_when_its_pushes_are_spent(void);
void test_obstacles_leave_a_flat_map_as_it_was(void);
void test_obstacles_leave_floors_as_they_were(void);
void test_wild_calls_break_nothing(void);
void test_damaged_columns_break_nothing(void);
void test_any_threads_and_vectors_give_the_same_run(void);
void test_every_filter_gives_the_same_bits(void);
void test_every_width_finds_what_a_plain_search_does(void);
void test_sides_too_high_for_a_bit_see_the_same(void);
