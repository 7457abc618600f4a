#include "map/bake_surfaces.h"

#include <stdlib.h>

#include "map/bake_solids.h"

// Metres. Heights that differ by no more than this are the same height, but for rounding.
static const f64 NOISE = 0.005;
// Metres. An island that holds no square with this side is too small for a body.
static const f64 SMALLEST_ISLAND = 0.6;
// A tile's kind, once it has been found not to be ground.
enum { DROPPED = BAKED_WALL + 1 };

// Tiles that are joined by steps.
typedef struct {
    const u32 *tiles;
    u32 count;
} Island;

static void index_tiles(Bake *bake) {
    u32 tile = 0;
    for (u32 column = 0; column <= bake->columns; column++) {
        while (tile < bake->tiles.count && bake->tiles.items[tile].column < column) tile++;
        bake->first_tile[column] = tile;
    }
}

// Whether the next face above this solid is seen from behind, as the top of a box is from within.
static bool is_under_a_top(const Bake *bake, const Solid *solid) {
    const Solid *above = &bake->solids.items[solid->next];
    return solid->next && above->lowest_up <= above->low + NOISE;
}

static void add_ground(Bake *bake, u32 column, u32 at) {
    const Solid *solid = &bake->solids.items[at];
    f64 step = bake->settings.max_step;
    Tile tile = {.column = column, .solid = at, .group = NO_TILE, .kind = BAKED_GROUND};
    if (solid->high <= solid->ground_high + 4 * NOISE) {
        tile.height = solid->ground;
    } else if (solid->high <= solid->ground + step) {
        tile.height = solid->high; // something low lies on the ground, and is stepped on
    } else if (solid->high <= solid->underside + step && solid->ground == -INFINITY) {
        tile.height = solid->underside;
        tile.flipped = true;
    } else {
        return;
    }
    LIST_PUSH(bake, bake->tiles, tile);
}

// Marks an island's tiles with `group`, and lists them in `found`.
static Island flood(Bake *bake, u32 seed, u32 *found) {
    Tile *tiles = bake->tiles.items;
    u32 count = 0;
    tiles[found[count++] = seed].group = seed;
    for (u32 i = 0; i < count; i++) {
        for (int side = 0; side < SIDES; side++) {
            u32 next = bake_step(bake, found[i], side);
            if (next != NO_TILE && tiles[next].group == NO_TILE &&
                tiles[next].flipped == tiles[seed].flipped)
                tiles[found[count++] = next].group = seed;
        }
    }
    return (Island){found, count};
}

// A face that looks down is a ceiling if something is below it, and the bottom of a solid if that
// solid's top is above it. Otherwise it is a floor whose corners were listed the wrong way round.
static bool is_flipped_floor(const Bake *bake, Island island) {
    u32 like_floor = 0;
    for (u32 i = 0; i < island.count; i++) {
        const Tile *tile = &bake->tiles.items[island.tiles[i]];
        const Solid *solid = &bake->solids.items[tile->solid];
        like_floor += bake->lowest_solid[tile->column] == tile->solid &&
                      solid->low > tile->height - bake->settings.max_step &&
                      !(solid->next && bake->solids.items[solid->next].ground > -INFINITY);
    }
    return like_floor > island.count / 2;
}

// Counts a wall on this side of a tile: 1 if it is seen from behind, and -1 if from the front.
static int wall_vote(const Bake *bake, u32 column, f64 height, int side) {
    const Solid *solids = bake->solids.items;
    u32 at = bake->lowest_solid[column];
    while (solids[at].next && solids[at].high <= height) at = solids[at].next;
    int facing = solids[at].facing[side & 1], away = side < WEST ? 1 : 2;
    return facing == away ? 1 : facing == 3 - away ? -1 : 0;
}

// The floor often runs on under a thick wall or a pillar. It is then roofed, and walled in by the
// backs of faces.
static bool is_inside_a_solid(const Bake *bake, Island island) {
    i64 votes = 0;
    bool under_a_top = false;
    for (u32 i = 0; i < island.count; i++) {
        const Tile *tile = &bake->tiles.items[island.tiles[i]];
        const Solid *solid = &bake->solids.items[tile->solid];
        if (!solid->next) return false;
        under_a_top |= is_under_a_top(bake, solid);
        for (int side = 0; side < SIDES; side++) {
            if (bake_step(bake, island.tiles[i], side) != NO_TILE) continue;
            u32 column = bake_beside(bake, tile->column, side);
            if (column == NO_TILE || !bake_blocks_body(bake, column, tile->height)) return false;
            votes += wall_vote(bake, column, tile->height, side);
        }
    }
    return under_a_top && votes > 0;
}

static bool holds_square(const Bake *bake, u32 corner, int side) {
    for (int y = 0; y < side; y++) {
        if (y && (corner = bake_step(bake, corner, SOUTH)) == NO_TILE) return false;
        u32 tile = corner;
        for (int x = 1; x < side; x++) {
            if ((tile = bake_step(bake, tile, EAST)) == NO_TILE) return false;
        }
    }
    return true;
}

static bool has_room(const Bake *bake, Island island) {
    int side = -floor_int(1e-9 - SMALLEST_ISLAND / bake->settings.cell);
    for (u32 i = 0; i < island.count; i++) {
        if (holds_square(bake, island.tiles[i], side)) return true;
    }
    return false;
}

static void judge_flipped(Bake *bake, Island island) {
    if (!bake->tiles.items[island.tiles[0]].flipped || is_flipped_floor(bake, island)) return;
    for (u32 i = 0; i < island.count; i++) bake->tiles.items[island.tiles[i]].kind = DROPPED;
}

static void judge_ground(Bake *bake, Island island) {
    bool inside = is_inside_a_solid(bake, island);
    if (!inside && has_room(bake, island)) return;
    for (u32 i = 0; i < island.count; i++) {
        Tile *tile = &bake->tiles.items[island.tiles[i]];
        Solid *solid = &bake->solids.items[tile->solid];
        tile->kind = DROPPED;
        if (inside) solid->high = bake->solids.items[solid->next].low;
    }
}

// `judge` may drop an island's tiles. Those that are left are then plain ground.
static void judge_islands(Bake *bake, u32 *scratch, void (*judge)(Bake *, Island)) {
    Tile *tiles = bake->tiles.items;
    for (u32 t = 0; t < bake->tiles.count; t++) {
        if (tiles[t].group == NO_TILE) judge(bake, flood(bake, t, scratch));
    }
    u32 kept = 0;
    for (u32 t = 0; t < bake->tiles.count; t++) {
        tiles[t].group = NO_TILE;
        tiles[t].flipped = false;
        if (tiles[t].kind != DROPPED) tiles[kept++] = tiles[t];
    }
    bake->tiles.count = kept;
    index_tiles(bake);
}

static bool is_level(const Bake *bake, u32 tile) {
    const Tile *tiles = bake->tiles.items;
    for (int side = 0; side < SIDES; side++) {
        u32 next = bake_step(bake, tile, side);
        if (next != NO_TILE && fabs(tiles[next].height - tiles[tile].height) > NOISE / 5)
            return false;
    }
    return true;
}

// Gives one height to all the tiles round the seed that are within NOISE of it.
static void level_from(Bake *bake, u32 seed, u32 *found) {
    Tile *tiles = bake->tiles.items;
    f32 height = (f32)(floor_int(tiles[seed].height * 1000.0 + 0.5) / 1000.0);
    u32 count = 0;
    tiles[found[count++] = seed].group = seed;
    for (u32 i = 0; i < count; i++) {
        tiles[found[i]].height = height;
        for (int side = 0; side < SIDES; side++) {
            u32 next = bake_step(bake, found[i], side);
            if (next != NO_TILE && tiles[next].group == NO_TILE &&
                fabs(tiles[next].height - height) <= NOISE)
                tiles[found[count++] = next].group = seed;
        }
    }
}

static void remove_noise(Bake *bake, u32 *scratch) {
    for (u32 t = 0; t < bake->tiles.count; t++) {
        if (bake->tiles.items[t].group == NO_TILE && is_level(bake, t))
            level_from(bake, t, scratch);
    }
}

// The lowest ground beside the column that is at `least` or above, and from which a body would walk
// into something solid. INFINITY if there is none.
static f64 next_blocked_height(const Bake *bake, u32 column, f64 least) {
    f64 lowest = INFINITY;
    for (int side = 0; side < SIDES_AND_CORNERS; side++) {
        u32 beside = bake_beside(bake, column, side);
        if (beside == NO_TILE) continue;
        for (u32 t = bake->first_tile[beside]; t < bake->first_tile[beside + 1]; t++) {
            f64 height = bake->tiles.items[t].height;
            if (height >= least && height < lowest && bake_blocks_body(bake, column, height))
                lowest = height;
        }
    }
    return lowest;
}

static bool has_solid_between(const Bake *bake, u32 column, f64 low, f64 high) {
    const Solid *solids = bake->solids.items;
    u32 at = bake->lowest_solid[column];
    while (at && solids[at].high <= low) at = solids[at].next;
    return at && solids[at].low < high;
}

// Adds the column's walls that lie between two of its cells, of which either may be infinitely far.
static void add_walls_between(Bake *bake, Tiles *all, u32 column, f64 below, f64 above) {
    f64 spacing = bake_spacing(bake);
    // Most columns have one thin face, with nothing over or under it.
    bool is_end = below == -INFINITY || above == INFINITY;
    if (is_end && !has_solid_between(bake, column, below + spacing, above - spacing)) return;
    for (f64 last_needed = -INFINITY;;) {
        f64 ground = next_blocked_height(bake, column, below + spacing);
        if (ground >= above - bake->settings.max_step) return;
        // With nothing below it to be mistaken for, a high step serves as its own wall.
        if (below == -INFINITY && above - ground <= bake->settings.headroom) return;
        f64 height = min(ground, above - spacing);
        if (height < below + spacing) return;
        Tile wall = {.height = (f32)height, .column = column, .kind = BAKED_WALL};
        wall.spare = ground - last_needed < bake->settings.headroom;
        if (!wall.spare) last_needed = height;
        LIST_PUSH(bake, *all, wall);
        if (height < ground) return;
        below = height;
    }
}

static void add_walls(Bake *bake) {
    Tiles all = {0};
    for (u32 column = 0; column < bake->columns; column++) {
        if (!bake->lowest_solid[column]) continue;
        f64 below = -INFINITY;
        for (u32 t = bake->first_tile[column]; t < bake->first_tile[column + 1]; t++) {
            const Tile *ground = &bake->tiles.items[t];
            add_walls_between(bake, &all, column, below, ground->height);
            LIST_PUSH(bake, all, *ground);
            below = ground->height;
        }
        add_walls_between(bake, &all, column, below, INFINITY);
    }
    free(bake->tiles.items);
    bake->tiles = all;
    index_tiles(bake);
}

void bake_surfaces(Bake *bake) {
    for (u32 column = 0; column < bake->columns; column++) {
        for (u32 at = bake->lowest_solid[column]; at; at = bake->solids.items[at].next)
            add_ground(bake, column, at);
    }
    bake->first_tile = bake_allocate(bake, bake->columns + 1, sizeof(u32));
    u32 *scratch = bake_allocate(bake, bake->tiles.count, sizeof(u32));
    if (!bake->out_of_memory) {
        index_tiles(bake);
        judge_islands(bake, scratch, judge_flipped);
        judge_islands(bake, scratch, judge_ground);
        remove_noise(bake, scratch);
        add_walls(bake);
    }
    free(scratch);
}
