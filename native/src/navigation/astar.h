// A* over the cells of one layer, and the nodes, open list and heuristic that it shares with jump
// point search.
//
// Every search runs backward, from one goal to any number of starts. So many walkers can share one
// search, and each node points to the next one toward the goal.
#pragma once

#include <stdlib.h>

#include "navigation/nav_grid.h"

enum { PAGE_SIDE = 8, PAGE_NODES = PAGE_SIDE * PAGE_SIDE };

typedef struct {
    i64 cost;
    u32 stamp;
    u16 on_x, on_y; // the next node toward the goal
    u8 layer;       // only search_escape sets it
    i8 came_x, came_y;
    bool closed;
} Node;

typedef struct {
    u32 stamp, index;
} Page;

typedef struct {
    i64 estimate;
    u32 left; // the heuristic, which breaks ties: the smaller comes first
    u16 x, y;
} OpenNode;

// Nodes come in pages, handed out afresh to each search, so that memory follows the largest
// search and not the map.
typedef struct {
    World *w;
    Page *pages;
    Node *nodes;
    int pages_across;
    u32 stamp, pages_used;
    LIST(OpenNode) heap;
    BitRows sought_rows, sought_columns; // set only during a search
    Cell low, high;                      // the box round the starts
    u32 sought;                          // how many starts it has not yet reached
    u64 scans;                           // of rows and columns, by jump point search
} Search;

static inline size_t search_pages(const Map *map) {
    return (size_t)(map->width / PAGE_SIDE + 1) * (size_t)(map->height / PAGE_SIDE + 1);
}

// A lower bound on the cost from a node to any start.
static inline i64 search_heuristic(const Search *search, Cell c) {
    return octile(max_int(max_int(search->low.x - c.x, c.x - search->high.x), 0),
                  max_int(max_int(search->low.y - c.y, c.y - search->high.y), 0));
}

static inline Node *search_node(Search *search, Cell c) {
    Page *page = &search->pages[(c.y >> 3) * search->pages_across + (c.x >> 3)];
    if (page->stamp != search->stamp) *page = (Page){search->stamp, search->pages_used++};
    Node *node =
        &search->nodes[(size_t)page->index * PAGE_NODES + (size_t)((c.y & 7) * 8 + (c.x & 7))];
    if (node->stamp != search->stamp) *node = (Node){.cost = INT64_MAX, .stamp = search->stamp};
    return node;
}

// False if memory runs out. Call search_free even then.
bool search_make(Search *search, World *w);
void search_free(Search *search);

// Starts a search at `goal`, and marks the starts as sought.
void search_begin(Search *search, Cell goal, const Cell *starts, u32 count);
// Clears the marks that search_begin made.
void search_end(Search *search, const Cell *starts, u32 count);
// Opens the node `c`, with `on` as its next node, if `cost` is the best so far. Returns it then,
// and otherwise NULL.
Node *search_open(Search *search, Cell c, Cell on, i64 cost, i64 heuristic);
// Closes and returns the most promising open node; NULL if there is none.
Node *search_close_best(Search *search, Cell *c);

// A*, which allows for rough ground and heights, between search_begin and search_end. Closes up to
// `most` nodes, and returns whether the search is over.
bool astar_continue(Search *search, const NavGrid *nav, u64 most);
// The cost of a step to a neighbouring node, or 0 if the step is not allowed.
i64 search_step_cost(const Map *map, const NavGrid *nav, Cell from, Cell to);
// Searches through harmful cells for the nearest cell that paths may use. The nodes point back to
// `from`.
bool search_escape(Search *search, const Map *layer, Cell from, Cell *found);
