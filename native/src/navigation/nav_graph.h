// The navigation graph for bodies of one width: rectangles of open nodes, and the ways between
// them.
//
// Each layer is cut into tiles, and each tile into rectangles that have one cost and no cliff
// inside, so any straight walk within one is free. A tile depends on the present map alone, and an
// edit builds only the tiles near it again. The numbers of rectangles and regions do depend on the
// order of edits, so nothing may sort by them. navigation/graph_building.h keeps it up to date.
#pragma once

#include "navigation/nav_grid.h"

enum { TILE_SIDE = 32 };
#define NO_RECT UINT32_MAX

typedef struct {
    u16 x0, y0, x1, y1; // both ends are included
    u32 first_portal, region;
    f32 cost;
    u16 portals;
    u16 first_link; // of those that start here, in NavGraph.links, counted from 1
    u8 layer;
    // A bit for each side that has a cliff with open nodes beyond it, and for each that is above
    // lower ground or void. Ledges are found only if the graph has leaps.
    u8 cliffs, ledges;
} NavRect;

// A stretch of a rectangle's side that leads into another rectangle: by a step, or by a leap.
typedef struct {
    u32 to;
    u16 low, high; // along the side, both included
    u16 drop;      // how far a leap goes down, in centimetres
    u8 gap;        // the cells of void or lower ground that a leap crosses
    u8 span;       // how many nodes it moves the body
    u8 side;
    bool leap;
} Portal;

// An open link, with the nodes at its ends.
typedef struct {
    NavNode entry, exit;
    u32 from, to; // rectangles
    u32 from_region, to_region;
    f32 cost; // in cells
    u16 row;  // in World.links
    u16 next; // the next that starts in the same rectangle, counted from 1
    u8 rule;
    bool needless; // the straight walk between its ends is free, and costs no more
} NavLink;

// A tile's part of a list. It keeps its room when it shrinks.
typedef struct {
    u32 first, count, room;
} Share;

typedef struct {
    Share rects, portals;
} NavTile;

typedef struct NavGraph {
    int across, down; // in tiles
    NavTile *tiles;   // by column, and then by layer
    LIST(NavRect) rects;
    LIST(Portal) portals;
    LIST(NavLink) links;
    Leaps leaps;                            // it has every leap within these limits
    u32 rect_count, roughs, cliffs, ledges; // how many rectangles are in use, and of each kind

    // The rest is not for searches, and a copy must not use it.
    u8 *column_states;
    LIST(u32) stale_columns;
    LIST(Portal) found;
    bool links_stale;
    struct Regions *regions;
} NavGraph;

// The rectangle that has this node, or NO_RECT.
u32 nav_graph_rect_at(const Map *map, const NavGraph *graph, NavNode node);

static inline u32 nav_graph_column(const NavGraph *graph, Cell c) {
    return (u32)(c.y / TILE_SIDE * graph->across + c.x / TILE_SIDE);
}

static inline NavTile *nav_graph_tile(const Map *map, const NavGraph *graph, u32 column,
                                      int layer) {
    return &graph->tiles[(size_t)column * (size_t)map->layer_count + (size_t)layer];
}

static inline size_t nav_graph_tiles(const Map *map, const NavGraph *graph) {
    return (size_t)graph->across * (size_t)graph->down * (size_t)map->layer_count;
}

static inline const Portal *rect_portals(const NavGraph *graph, const NavRect *rect) {
    return graph->portals.items + rect->first_portal;
}

static inline bool runs_east_west(int side) { return side == SIDE_EAST || side == SIDE_WEST; }

// The node on a rectangle's side, at a place along that side.
static inline Cell rect_side_node(const NavRect *rect, int side, int place) {
    return runs_east_west(side) ? (Cell){side == SIDE_EAST ? rect->x1 : rect->x0, place}
                                : (Cell){place, side == SIDE_SOUTH ? rect->y1 : rect->y0};
}

static inline bool portal_is_usable(const Map *map, const Portal *portal, Leaps leaps) {
    return !portal->leap ||
           (portal->gap ? portal->gap * map->cell <= leaps.jump + 1e-6 &&
                              portal->drop <= 100 * max(leaps.drop, map->max_step) + 0.5
                        : portal->drop <= 100 * leaps.drop + 0.5);
}
