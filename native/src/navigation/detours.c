#include "navigation/detours.h"

#include <string.h>

#include "core/world.h"
#include "navigation/graph_building.h"
#include "navigation/map_copy.h"

// In cells. A blocker closes at least the nodes this near, so that no path slips between them.
static const f64 LEAST_REACH = 0.75;
enum { MAX_STEPS_BACK = 8 };

static f64 closing_reach(const Map *map, const Blockers *blockers, int index) {
    return max(blockers->items[index].reach, LEAST_REACH * map->cell);
}

static CellRect nodes_round(const Map *map, const NavGrid *nav, const Blockers *blockers,
                            int index) {
    Vec centre = blockers->items[index].centre.at;
    f64 reach = closing_reach(map, blockers, index);
    Cell low = nav_cell_at(map, nav, sub(centre, vec(reach, reach)));
    Cell high = nav_cell_at(map, nav, add(centre, vec(reach, reach)));
    return map_clip(map, low.x, low.y, high.x - low.x + 1, high.y - low.y + 1);
}

static void close_nodes(World *w, NavGrid *nav, const Blockers *blockers, int index) {
    const Map *map = &w->map;
    Spot centre = blockers->items[index].centre;
    CellRect nodes = nodes_round(map, nav, blockers, index);
    for (NavNode node = {{0, 0}, 0}; node.layer < map->layer_count; node.layer++) {
        for (node.cell.y = nodes.y0; node.cell.y < nodes.y1; node.cell.y++) {
            for (node.cell.x = nodes.x0; node.cell.x < nodes.x1; node.cell.x++) {
                if (!nav_is_walkable(map, nav, node)) continue;
                Spot at = nav_node_spot(map, nav, node);
                Collider thin = {.radius = map->cell / 100, .barriers = CELL_BARRED};
                if (distance(at.at, centre.at) < closing_reach(map, blockers, index) &&
                    collision_walk_cost(map, centre, at, &thin) >= 0)
                    bit_set(&nav->open[node.layer], node.cell.x, node.cell.y, false);
            }
        }
    }
    nav_graph_invalidate(w, nav, nodes);
}

// A walker that touches a blocker may stand on a node that is now closed.
static Spot step_back(const Map *map, const Walker *walker, Spot from) {
    const Blockers *blockers = walker->blockers;
    Vec away = vec(0, 0);
    for (int i = 0; i < blockers->count; i++) {
        Vec offset = sub(from.at, blockers->items[i].centre.at);
        away = along(away, offset, 1 / max(square(dot(offset, offset)), 1e-6));
    }
    Collider collider = walker_collider(walker);
    Vec step = scale(normalize_or(away, vec(1, 0)), map->cell / 2);
    NavNode node;
    for (int i = 0; i < MAX_STEPS_BACK && !nav_node_beside(map, walker->nav, from, &node); i++)
        from = collision_slide(map, from, step, &collider);
    return from;
}

static void start_path_at(World *w, Spot from) {
    Waypoints *points = &w->paths->points;
    if (same(points->items[0].point, from.at) || !LIST_FIT(w, *points, points->count + 1)) return;
    memmove(points->items + 1, points->items, points->count++ * sizeof *points->items);
    points->items[0] = waypoint_at(from, 0);
}

bool path_round_blockers(World *w, PathJob job, Spot to, const Blockers *blockers) {
    const Map *map = &w->map;
    NavGrid *nav = job.walker.nav;
    if (!nav) return false;
    sliced_paths_detach(w);
    for (int i = 0; i < blockers->count; i++) close_nodes(w, nav, blockers, i);
    Spot from = job.from;
    job.walker.blockers = blockers;
    job.from = step_back(map, &job.walker, from);
    bool found = path_choose_ends(w, &job, to, false) && !job.falls_short;
    job.region = 0; // only the graph knows of the closed nodes
    if ((found = found && path_trace(w->paths, &job))) start_path_at(w, from);
    for (int i = 0; i < blockers->count; i++) {
        CellRect nodes = nodes_round(map, nav, blockers, i);
        nav_graph_invalidate(w, nav, nav_grid_refresh(map, nav, nodes));
    }
    // Searches on the worker threads take the graph to be up to date.
    nav_graph_for(w, &job.walker);
    return found;
}
