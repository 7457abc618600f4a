// The group-slot table: its life cycle, and whole battles under wild orders.
#include "harness.h"

#include "combat/threat.h"
#include "core/group_table.h"
#include "groups/groups.h"
#include "groups/march.h"
#include "population/lifecycle.h"
#include "simulation/audit.h"
#include "simulation/setup.h"

enum { SLOTS = 6, LOCK_TICKS = 50 };

static World *battlefield(u32 capacity, f64 walls, u64 *stream) {
    World *w = test_world(capacity, 40, 40, walls, stream);
    w->relations[0][1] = w->relations[1][0] = RELATION_HOSTILE;
    for (u32 type = 0; type < TYPES; type++) {
        TypeTuning *is = &w->types[type].is;
        is->spacing = 2 * is->radius + 0.4, is->ranks_weapon = is->weapon;
        is->charge = is->brace = is->nerve = 1;
    }
    gar_battle_rules(w, &(BattleRules){.shocks = {1, 2, 3, 1},
                                       .march = {.acceleration = 3,
                                                 .run_speed = 0.85,
                                                 .square_speed = 0.6,
                                                 .wheel_speed = 0.6,
                                                 .lag_allowed = 1,
                                                 .lag_limit = 4,
                                                 .short_move = 12,
                                                 .corner_clearance = 6,
                                                 .room_needed = 0.7,
                                                 .contact = 0.45,
                                                 .shoot_from = 0.75},
                                       .line_ratio = 4,
                                       .column_ratio = 0.25,
                                       .recovery_delay = 3,
                                       .depleted_morale = 0.2,
                                       .rout_scatter = 7,
                                       .ram_reach = 3,
                                       .gate_reach = 0.8,
                                       .breaks_below = 0.25,
                                       .slots = SLOTS,
                                       .lock_ticks = LOCK_TICKS,
                                       .decision_ticks = 200,
                                       .replan_ticks = 600,
                                       .retreat_ticks = 45,
                                       .bogged_ticks = 150});
    return w;
}

void test_group_slots_are_freed_and_taken_blank(void) {
    u64 stream = 5;
    World *w = battlefield(SLOTS + 1, 0, &stream);
    Handle group_members[SLOTS + 1];
    for (u32 number = 1; number <= SLOTS; number++) {
        CHECK(gar_group_new(w, SWORD, number % 2, 5 * number, 5, NAN, 0, "") == number);
        group_members[number] = gar_spawn(w, SWORD, number % 2, 5 * number, 5, NAN, 0, "");
        CHECK(!gar_group_add_member(w, number - 1, group_members[number]) &&
              gar_group_add_member(w, number, group_members[number]));
    }
    CHECK(!gar_group_new(w, SWORD, 0, 5, 9, NAN, 0, ""));
    gar_sync_groups(w);
    Group *first = group_by_number(w, 1), *second = group_by_number(w, 2);
    Handle old = second->handle;
    CHECK(first->count == 1 && same(second->centroid, vec(10, 5)));
    CHECK(gar_group_order(w, 1, GROUP_ORDER_ATTACK, 0, 0, NAN, NAN, GAIT_AUTO, 2) &&
          first->foe == old);
    first->locked = old, first->lock_timer = LOCK_TICKS;
    second->morale = 0.5, second->controlled = true;

    CHECK(gar_remove(w, group_members[2]) && gar_group_remove_member(w, group_members[4]));
    gar_sync_groups(w);
    CHECK(!group_by_number(w, 2) && !group_by_number(w, 4) && !first->locked && !first->foe);
    CHECK(!gar_group_order(w, 2, GROUP_ORDER_HOLD, 0, 0, NAN, NAN, GAIT_AUTO, 0));
    CHECK(gar_group_new(w, SWORD, 0, 5, 9, NAN, 0, "") == 2 && !group_by_handle(w, old));
    CHECK(second->morale == 1 && !second->controlled && !second->count);
    gar_world_free(w);
}

void test_groups_under_wild_orders_keep_their_counts(void) {
    enum { CAPACITY = 90 };
    u64 stream = 6;
    World *w = battlefield(CAPACITY, 0.04, &stream);
    u32 locks = 0;
    for (int tick = 0; tick < 1500; tick++) {
        u32 type = below(&stream, TYPES), number = below(&stream, SLOTS + 2);
        u8 side = (u8)below(&stream, 2);
        f64 x = below(&stream, 44) - 2, y = below(&stream, 44) - 2;
        u32 fresh = gar_group_new(w, type, side, x, y, NAN, below(&stream, 360), "");
        for (int i = 0; fresh && i < 12; i++)
            gar_group_add_member(w, fresh,
                                 gar_spawn(w, type, side, x + i % 4, y + i / 4, NAN, 0, ""));
        if (tick % 9 == 0) {
            gar_group_order(w, number, (u8)below(&stream, GROUP_ORDERS + 1), x, y, NAN,
                            tick % 2 ? NAN : x, (u8)below(&stream, GAITS + 1),
                            below(&stream, SLOTS + 2));
            gar_remove(w, w->identities[below(&stream, CAPACITY)].handle);
        }
        Handle one_of_them = w->identities[below(&stream, CAPACITY)].handle;
        gar_set_target(w, one_of_them, w->identities[below(&stream, CAPACITY)].handle);
        Group *group = group_by_number(w, number);
        if (group && tick % 31 == 0) {
            group->formation = (u8)below(&stream, FORMATIONS);
            group->asked_files = (u16)below(&stream, 20);
            group->unsorted = true;
        }
        gar_sync_groups(w);
        FOR_GROUPS(one, w) {
            CHECK(one->count && one->count == gar_group_members(w, one->number));
            CHECK(!one->locked || group_by_handle(w, one->locked));
            CHECK(!one->foe || group_by_handle(w, one->foe));
            locks += one->locked != 0;
        }
        test_tick(w);
    }
    CHECK(locks && gar_audit(w) == 0);
    gar_world_free(w);
}
