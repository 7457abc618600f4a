#include "navigation/nav_graph.h"

u32 nav_graph_rect_at(const Map *map, const NavGraph *graph, NavNode node) {
    Cell c = node.cell;
    if (!map_contains(map, c)) return NO_RECT;
    Share share = nav_graph_tile(map, graph, nav_graph_column(graph, c), node.layer)->rects;
    for (u32 i = share.first; i < share.first + share.count; i++) {
        const NavRect *rect = &graph->rects.items[i];
        if ((c.x >= rect->x0) & (c.x <= rect->x1) & (c.y >= rect->y0) & (c.y <= rect->y1)) return i;
    }
    return NO_RECT;
}
