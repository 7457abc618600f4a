// One world: every table and all scratch memory. Worlds share only what belongs to the process: the
// thread pool, the choice of SIMD instructions and the watchdog.
#pragma once

#include "core/battle_rules.h"
#include "core/memory.h"
#include "core/spatial_hash.h"
#include "core/surfaces.h"
#include "core/workers.h"
#include "core/world_rows.h"

// [python]
// All the columns of one table share their row numbers.
enum Table {
    TABLE_ACTORS,
    TABLE_DOORS,
    TABLE_PROJECTILES,
    TABLE_DROPS,
    TABLE_GROUPS,
    TABLE_PIECES,
    TABLE_OBSTACLES,
    TABLE_LIGHTS,
    TABLE_LINKS,
    TABLE_SOUNDS,
    TABLE_SCENTS,
    TABLE_ZONES,
    TABLE_SPAWNERS,
    TABLE_CAMERAS,
    TABLE_CLOCK,
    TABLES
};

// Whether a list has ever failed to grow. The world is then no longer to be trusted.
bool gar_world_out_of_memory(const World *w);

// Sets the Relation between two sides, in both directions.
void gar_sides_relate(World *w, u8 a, u8 b, u8 relation);
// `rules` has a bit for each link rule that the side passes.
void gar_side_set_link_rules(World *w, u8 side, u64 rules);

// Where a pass lists the slots that need a decision, and a reason for each. The next pass
// overwrites both arrays.
const u32 *gar_listed_slots(const World *w);
const u32 *gar_listed_reasons(const World *w);
// [/python]

typedef struct {
    Handle attacker, victim;
    Spot shot_from;
    f64 damage;
    Spot at;    // where a shot struck, with its true height
    Vec3 way;   // in which the shot or its blast was going
    u16 weapon; // of a shot; a blow's is the one in the attacker's hand
    u8 effect, kind;
    bool by_hand, by_shot, unshielded, commanded;
} Hit;

typedef struct {
    Handle actor;
    Spot spot;
    bool walks;
} Footprint;

// What avoidance decides for one body. It is applied after all bodies have decided.
typedef struct {
    Vec velocity;
    u16 stalled;
    bool squeeze, crowded_out, jostled, drifting, has_passers;
} AvoidanceResult;

typedef struct {
    Acuity acuity;
    bool sneaking_works, keeps_facts, peripheral;
} Level;

// The outline of a zone, and the side whose alarm it has.
typedef struct {
    Vec low, high;
    f64 low_z, high_z;
    u32 first_corner, corners;
    int alarm_side; // -1 if it has no alarm
} ZoneShape;

typedef struct {
    u32 zone;
    u8 side;
} Shelter;

typedef struct {
    Sound sound;
    u32 tick;
} RecentSound;

typedef struct {
    f64 key;
    u32 slot;
} SortedSlot;

// How many allies and enemies an NPC counted near it. It is applied after all NPCs have sensed.
typedef struct {
    u8 friends, foes;
} NearCounts;

// An event that a parallel pass holds back. With a `kind` of EVENT_KINDS, a slot to list and its
// reason.
typedef struct {
    u32 share, kind;
    u64 actor, other;
    f64 amount;
} Deferred;

typedef struct {
    const Deferred *next, *end;
} DeferredRun;

// What the spatial hash notes of the living actors: the widest radius, and a bit for each side. All
// sides from SIDE_BITS on share one bit.
typedef struct {
    f64 widest;
    u64 sides;
} Census;

// What one worker may write, on cache lines of its own.
typedef struct {
    LIST(u32) slots, players, asked;
    Census census;
    LIST(Deferred) held;
    u32 share; // the first item of the batch that the worker is running
    f64 longest_stride;
    struct Paths *paths;
    char padding[128];
} Scratch;

enum { RECENT_SOUNDS = 512 };
// Two for each width of body: one that leads through closed doors, and one that does not.
enum { NAV_GRIDS = 2 * (MAX_BODY_CELLS + 1) };

// What a higher folder defines is held by pointer, as an incomplete struct.
struct World {
    Clock clock;
    u32 capacity;
    u32 used[TABLES]; // one more than the highest row ever used
#define AS_TABLE(Row, member, COLUMNS, each) Row *member;
    ACTOR_ARRAYS(AS_TABLE)
#undef AS_TABLE
    Door *doors;
    Link *links;
    Projectile *projectiles;
    Sound *sounds;
    Scent *scents;
    Zone *zones;
    Drop *drops;
    Spawner *spawners;
    Camera *cameras;
    Piece *pieces;
    Obstacle *obstacles;
    Light *lights;
    Group *groups;
    Waypoint *legs, *crumbs; // for each group: its path, and a ring buffer of its trail

    Settings settings;
    BattleRules battle;
    f64 dt, widest_radius, longest_stride;
    ActorType *types;
    Weapon *weapons;
    Skill *skills;
    Predicate *predicates;
    Technique *techniques; // a full set for each type
    Vec bearings[256], half_view;
    u64 side_link_rules[MAX_SIDES];
    u8 relations[MAX_SIDES][MAX_SIDES];
    Level levels[LEVELS];
    Acuity side_acuities[MAX_SIDES], weather;
    f64 best_level_hearing, best_side_hearing;
    LIST(ZoneShape) zone_shapes;
    LIST(Vec) corners;
    LIST(u32) alarm_zones;
    LIST(Shelter) shelters;
    Map map;           // layer 0
    Map *upper_layers; // the others
    // What the layers' `terrain` and `heights` point into. Other worlds may be reading it too.
    SharedMemory *terrain_memory, *height_memory;

    // Nothing below is saved, and none of it can change a result.
    u32 first_free, first_free_projectile, first_free_drop;
    SpatialHash spatial_hash;
    struct ObstacleIndex *obstacle_index;
    struct NavGrid *nav_grids[NAV_GRIDS];
    struct Paths *paths;      // the main thread's, for all work outside parallel passes
    struct MapCopy *map_copy; // what sliced paths see of the present map, while there are any
    LIST(struct Request) requests;
    LIST(struct Queuer) queuers;
    LIST(struct PathJob) path_jobs;
    LIST(struct PathBatch) path_batches;
    struct Stream *stream;
    struct StringTable *string_table;
    struct Blackboards *blackboards;
    LIST(struct Event) events;
    LIST(struct EventPlaces) event_places;
    LIST(Hit) hits;
    LIST(Heights) entry_heights; // by entry of the spatial hash, while NPCs look across floors
    LIST(u32) lookers;           // the slots whose senses were updated in this tick
    LIST(u32) gathered;
    LIST(u32) player_slots; // of all players, living or dead
    bool players_listed;
    LIST(f32) player_places;
    struct LightIndex *light_index;
    struct Flood *flood;
    struct Candidates *candidates; // of the latest position query
    struct AirGraph *air;
    u64 air_work;
    RecentSound recent_sounds[RECENT_SOUNDS]; // for debug drawing
    u32 recent_sound_count;
    LIST(Handle) dying;
    LIST(Footprint) footprints;
    Scratch scratch[MOST_THREADS];
    LIST(DeferredRun) deferred_runs;
    bool in_parallel;
    NearCounts *near_counts;
    u32 hostile_sides[SIDE_BITS], allied_sides[SIDE_BITS]; // as sets, while NPCs look
    // For each fact: the low byte of its actor's slot, so that a whole row is searched at once.
    u8 *fact_tags;
    u32 *first_member, *next_member; // linked lists of the attackers of each target, as slot + 1
    LIST(SortedSlot) members;
    AvoidanceResult *avoidance_results;
    u8 *company;                             // what each body found when it checked for neighbours
    u32 *grouped_slots, *first_grouped_slot; // group members' slots, by group, as of the last sync
    LIST(u32) occupants;

    u8 *marks; // by slot, for one pass
    u32 *due;  // the items of one pass
    u32 *listed_slots, *listed_reasons;
    u32 listed;
    bool out_of_memory;
};

static inline Scratch *own_scratch(World *w) { return &w->scratch[workers_own()]; }

static inline u32 actor_slots(const World *w) { return w->used[TABLE_ACTORS]; }

// The slot whose rows to prefetch, in a loop over w->lookers that is at `i`.
static inline u32 looker_ahead(const World *w, u32 i, u32 end) {
    return w->lookers.items[i + 2 * PREFETCH_AHEAD < end ? i + 2 * PREFETCH_AHEAD : i];
}

static inline bool is_present(const World *w, Handle handle) {
    return handle && slot_of(handle) < actor_slots(w) &&
           w->identities[slot_of(handle)].handle == handle;
}

static inline bool is_alive(const World *w, Handle handle) {
    return is_present(w, handle) && w->identities[slot_of(handle)].alive;
}

static inline const ActorType *type_of(const World *w, u32 slot) {
    return &w->types[w->identities[slot].type];
}

static inline Spot spot_of(const World *w, u32 slot) {
    return spot(w->bodies[slot].at, w->bodies[slot].z);
}

// What the point (x, y, z) of an exported function means, if no actor is concerned.
static inline Spot spot_given(const World *w, f64 x, f64 y, f64 z) {
    return spot_meant(&w->map, vec(x, y), z, NAN);
}

static inline bool is_on_the_map(const World *w, Vec at) {
    return is_sane_vec(at) && map_contains(&w->map, map_cell(&w->map, at));
}

// As spot_given, if this actor is concerned.
static inline Spot spot_for(const World *w, u32 slot, f64 x, f64 y, f64 z) {
    return spot_meant(&w->map, vec(x, y), z, w->bodies[slot].z);
}

// Where an actor's value at `index` is, in an array that is in planes. See Column.
static inline size_t in_plane(const World *w, u32 slot, u32 index) {
    return (size_t)index * w->capacity + slot;
}

static inline Waypoint *actor_waypoint(const World *w, u32 slot, u32 index) {
    return &w->waypoints[in_plane(w, slot, index)];
}

static inline Spot goal_of(const Order *order) { return spot(order->goal, order->goal_z); }
static inline Spot waypoint_spot(const Waypoint *w) { return spot(w->point, w->z); }
static inline Waypoint waypoint_at(Spot s, u16 link) { return (Waypoint){s.at, (f32)s.z, link}; }
static inline Spot link_entry(const Link *link) { return spot(link->entry, link->entry_z); }
static inline Spot link_exit(const Link *link) { return spot(link->exit, link->exit_z); }

static inline void set_goal(Order *order, Spot goal) {
    order->goal = goal.at;
    order->goal_z = (f32)goal.z;
}

// Where the NPC believes its target to be.
static inline Spot last_known(const Targeting *targeting) {
    return spot(targeting->last_known_position, targeting->last_known_z);
}

// The layer that the actor stands on.
static inline const Map *layer_of(const World *w, u32 slot) {
    return spot_layer(&w->map, spot_of(w, slot));
}

static inline const Weapon *weapon_of(const World *w, u32 slot) {
    return &w->weapons[w->targeting[slot].in_hand];
}

static inline bool weapon_is_loaded(const World *w, u32 slot) {
    const Fighter *fighter = &w->fighters[slot];
    return fighter->weapon &&
           (!w->weapons[fighter->weapon].is.clip || fighter->rounds || fighter->clips);
}

static inline const f64 *speeds_of(const World *w, u32 slot) {
    return w->types[w->orders[slot].speed_type].is.speeds;
}

// Whether the actor can fight: it is on the ground, or it is a mount under a rider.
static inline bool is_grounded(const World *w, u32 slot) {
    return w->identities[slot].mode == MODE_GROUND || w->attachments[slot].bond == BOND_RIDDEN;
}

// Whether the actor's attackers need turns (attack tokens).
static inline bool has_fight_circle(const World *w, u32 slot) {
    return type_of(w, slot)->is.player || type_of(w, slot)->is.champion ||
           w->combat_stats[slot].duel;
}

// Whether the NPC is fighting from cover, or is on its way there.
static inline bool is_using_cover(const World *w, u32 slot) {
    return w->targeting[slot].style == STYLE_COVER && w->orders[slot].order == ORDER_ENGAGE;
}

// Whether the actor is stunned or worse, and so cannot speak.
static inline bool is_dazed(const World *w, u32 slot) {
    u8 reaction = w->targeting[slot].hit_reaction;
    return reaction > HIT_REACTION_RECOIL && reaction != HIT_REACTION_THROWING;
}

static inline bool is_unconscious(const World *w, u32 slot) {
    return w->clock.posed && w->poses[slot].unconscious;
}

static inline Grudge *grudges_of(const World *w, u32 slot) {
    return &w->grudges[(size_t)slot * GRUDGES_PER_ACTOR];
}

// The grudge that the NPC holds against an actor, or NULL.
static inline Grudge *grudge_against(const World *w, u32 slot, Handle other) {
    for (Grudge *one = grudges_of(w, slot), *end = one + GRUDGES_PER_ACTOR; one < end; one++) {
        if (one->who == other) return one;
    }
    return NULL;
}

static inline u8 relation_of_sides(const World *w, u32 a, u32 b) {
    return w->relations[w->identities[a].side][w->identities[b].side];
}

// How `a` stands to `b`: as their sides do, unless it holds a grudge against that neutral.
static inline u8 relation_of(const World *w, u32 a, u32 b) {
    u8 relation = relation_of_sides(w, a, b);
    if (__builtin_expect(w->clock.grudges, 0) && relation == RELATION_NEUTRAL &&
        w->identities[b].handle && grudge_against(w, a, w->identities[b].handle))
        return RELATION_HOSTILE;
    return relation;
}

// Seconds as a whole number of ticks, at least 1.
static inline u32 ticks_in(const World *w, f64 seconds) {
    return (u32)clamp(seconds * w->settings.rate + 0.5, 1, 1e9);
}

// Spreads work that is done every so many ticks evenly over them.
static inline bool is_due(const World *w, u32 slot, u32 every) {
    return (w->clock.tick + slot) % every == 0;
}

static inline void wake(World *w, u32 slot, u32 reason) { w->signals[slot].pending |= reason; }

// Keeps the running step from being replaced until a tick. Wakes a planner that was waiting for a
// later one.
static inline void keep_steady(World *w, u32 slot, u32 until) {
    Signal *signal = &w->signals[slot];
    bool waiting = signal->steady_until > w->clock.tick && signal->wake_at <= signal->steady_until;
    if (waiting && until < signal->steady_until) wake(w, slot, WAKE_ORDERS);
    signal->steady_until = until;
}

static inline void request_sense(World *w, u32 slot) { w->sense_requests[slot].sense_now = true; }

static inline void set_condition(World *w, u32 slot, u64 condition, bool on) {
    u64 *conditions = &w->signals[slot].conditions;
    *conditions = on ? *conditions | condition : *conditions & ~condition;
}

// Puts what the worker raises and lists from now on in the place of this entry of the hash.
static inline void parallel_begin_entry(World *w, u32 entry) {
    if (w->in_parallel) own_scratch(w)->share = entry;
}

// Holds an event or a listed actor back until the parallel pass is over.
static inline void parallel_defer(World *w, Deferred held) {
    Scratch *scratch = own_scratch(w);
    held.share = scratch->share;
    LIST_PUSH(w, scratch->held, held);
}

// A pass lists each actor at most once.
static inline void list_actor(World *w, u32 slot, u32 reason) {
    if (w->in_parallel) {
        parallel_defer(w, (Deferred){.kind = EVENT_KINDS, .actor = slot, .other = reason});
        return;
    }
    w->listed_slots[w->listed] = slot;
    w->listed_reasons[w->listed++] = reason;
}

// gar_resolve_combat applies all queued hits together.
static inline void queue_hit(World *w, Hit hit) { LIST_PUSH(w, w->hits, hit); }
