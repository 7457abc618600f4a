#include "navigation/graph_search.h"

#include <stdlib.h>

#include "core/world.h"

// Weighted A*. On open ground, this much on the heuristic spares most of the search.
static const f32 HEURISTIC_WEIGHT = 1.08f;

void graph_search_free(GraphSearch *search) {
    free(search->visits.items);
    free(search->visit_of.items);
    free(search->heap.items);
}

static NodePoint point_of(Cell c) { return (NodePoint){(f32)c.x, (f32)c.y}; }
static f32 smaller(f32 a, f32 b) { return a < b ? a : b; }
static f32 larger(f32 a, f32 b) { return a > b ? a : b; }
static f32 within(f32 value, f32 low, f32 high) { return smaller(larger(value, low), high); }

static f32 between(NodePoint a, NodePoint b) {
    return sqrtf((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

// Positive if b is to the right of a, as seen from `from`.
static f32 turn(NodePoint from, NodePoint a, NodePoint b) {
    return (a.x - from.x) * (b.y - from.y) - (a.y - from.y) * (b.x - from.x);
}

static Funnel funnel_at(NodePoint corner, f32 cost) {
    return (Funnel){corner, corner, corner, cost};
}

// The cost to a point beyond the funnel, on ground that costs `rate`.
static inline f32 cost_to(const Funnel *funnel, NodePoint to, f32 rate) {
    NodePoint from = funnel->corner, by;
    if (turn(from, funnel->left, to) < 0) by = funnel->left;
    else if (turn(from, funnel->right, to) > 0) by = funnel->right;
    else return funnel->cost + rate * between(from, to);
    return funnel->cost + rate * (between(from, by) + between(by, to));
}

// Narrows the funnel to a gate. Where the gate is out of view, the way turns a corner.
static inline void pass_gate(Funnel *funnel, NodePoint left, NodePoint right, f32 rate) {
    NodePoint from = funnel->corner;
    bool leftward = turn(from, funnel->left, right) < 0;
    if (leftward || turn(from, funnel->right, left) > 0) {
        NodePoint corner = leftward ? funnel->left : funnel->right;
        *funnel = (Funnel){corner, left, right, funnel->cost + rate * between(from, corner)};
        return;
    }
    if (turn(from, funnel->left, left) >= 0) funnel->left = left;
    if (turn(from, funnel->right, right) <= 0) funnel->right = right;
}

static f32 heuristic(const GraphSearch *search, NodePoint at) {
    f32 walk = between(at, point_of(search->goal.cell));
    if (search->by_link >= walk) return walk;
    NodePoint near = {within(at.x, search->links_low.x, search->links_high.x),
                      within(at.y, search->links_low.y, search->links_high.y)};
    return smaller(walk, between(at, near) + search->by_link);
}

static void push(GraphSearch *search, OpenRect entry) {
    if (!LIST_FIT(search->w, search->heap, search->heap.count + 1)) return;
    OpenRect *heap = search->heap.items;
    size_t hole = search->heap.count++;
    for (; hole && entry.key < heap[(hole - 1) / 2].key; hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = entry;
}

static u32 pop(GraphSearch *search) {
    OpenRect *heap = search->heap.items;
    u32 best = heap[0].visit;
    size_t count = --search->heap.count, hole = 0;
    for (size_t child = 1; child < count; hole = child, child = 2 * child + 1) {
        child += heap[child + 1].key < heap[child].key;
        if (heap[child].key >= heap[count].key) break;
        heap[hole] = heap[child];
    }
    heap[hole] = heap[count];
    return best;
}

// A link has a state of its own, since it may lead into a rectangle that is closed. So has the
// arrival in the goal's rectangle, which may also be the start's.
static u32 link_state(const GraphSearch *search, u16 number) {
    return (u32)search->walker.nav->graph->rects.count + number;
}

static u32 rect_state(const GraphSearch *search, u32 rect) {
    return rect == search->goal_rect ? link_state(search, 0) : rect;
}

static RectVisit *visit_to(const GraphSearch *search, u32 state) {
    u32 index = search->visit_of.items[state];
    bool valid = index < search->visits.count && search->visits.items[index].state == state;
    return valid ? &search->visits.items[index] : NULL;
}

// Keeps the visit if it is the best so far. It enters at `at`, for `cost`.
static inline void offer(GraphSearch *search, RectVisit *old, RectVisit *visit, NodePoint at,
                         f32 cost) {
    f32 left = heuristic(search, at), key = cost + HEURISTIC_WEIGHT * left;
    if (visit->rect == search->goal_rect) {
        f32 rate = search->walker.nav->graph->rects.items[visit->rect].cost;
        key = cost + (left = rate * between(at, point_of(search->goal.cell)));
    }
    visit->estimate = cost + left;
    if (old && old->estimate <= visit->estimate) return;
    if (!old) {
        if (!LIST_FIT(search->w, search->visits, search->visits.count + 1)) return;
        search->visit_of.items[visit->state] = (u32)search->visits.count;
        old = &search->visits.items[search->visits.count++];
    }
    *old = *visit;
    push(search, (OpenRect){key, (u32)(old - search->visits.items)});
}

// Where the shortest way from `from` to the goal touches the line x = `line`.
static f32 crossing(NodePoint from, NodePoint goal, f32 line) {
    f32 before = fabsf(line - from.x), beyond = fabsf(goal.x - line);
    return before + beyond > 0 ? from.y + (goal.y - from.y) * before / (before + beyond) : from.y;
}

static NodePoint flipped(NodePoint p) { return (NodePoint){p.y, p.x}; }

static void open_portal(GraphSearch *search, u32 from, const NavRect *rect, const Portal *portal,
                        RectVisit *old) {
    const NavGraph *graph = search->walker.nav->graph;
    RectVisit visit = {.rect = portal->to,
                       .state = rect_state(search, portal->to),
                       .before = from,
                       .portal = (u32)(portal - graph->portals.items),
                       .funnel = search->visits.items[from].funnel};
    int side = portal->side, ahead = !portal->leap;
    NodePoint low = point_of(cell_toward(rect_side_node(rect, side, portal->low), side, ahead));
    NodePoint high = point_of(cell_toward(rect_side_node(rect, side, portal->high), side, ahead));
    if (side == SIDE_EAST || side == SIDE_NORTH) pass_gate(&visit.funnel, low, high, rect->cost);
    else pass_gate(&visit.funnel, high, low, rect->cost);

    NodePoint at = low, corner = visit.funnel.corner, goal = point_of(search->goal.cell);
    if (runs_east_west(side)) at.y = within(crossing(corner, goal, at.x), low.y, high.y);
    else at.x = within(crossing(flipped(corner), flipped(goal), at.y), low.x, high.x);
    f32 cost = cost_to(&visit.funnel, at, rect->cost);
    visit.pinned = portal->leap || graph->rects.items[portal->to].cost != rect->cost;
    if (visit.pinned) {
        Cell node = {(int)(at.x + 0.5f), (int)(at.y + 0.5f)};
        at = point_of(cell_toward(node, side, portal->leap ? portal->span : 0));
        if (portal->leap)
            cost +=
                portal->span + (f32)((LEAP_COST + portal->drop / 100.0) * search->w->map.per_metre);
        visit.funnel = funnel_at(at, cost);
    }
    offer(search, old, &visit, at, cost);
}

static void open_links(GraphSearch *search, u32 from, const NavRect *rect) {
    const NavLink *links = search->walker.nav->graph->links.items;
    for (u16 number = rect->first_link; number; number = links[number - 1].next) {
        const NavLink *link = &links[number - 1];
        if (link->needless || !(search->walker.link_rules >> link->rule & 1)) continue;
        RectVisit *old = visit_to(search, link_state(search, number));
        if (old && old->closed) continue;
        NodePoint exit = point_of(link->exit.cell);
        f32 cost = link->cost + cost_to(&search->visits.items[from].funnel,
                                        point_of(link->entry.cell), rect->cost);
        RectVisit visit = {.rect = link->to,
                           .state = link_state(search, number),
                           .before = from,
                           .link = number,
                           .pinned = true,
                           .funnel = funnel_at(exit, cost)};
        offer(search, old, &visit, exit, cost);
    }
}

static void expand(GraphSearch *search, u32 from) {
    const NavGraph *graph = search->walker.nav->graph;
    const NavRect *rect = &graph->rects.items[search->visits.items[from].rect];
    const Portal *portals = rect_portals(graph, rect);
    for (const Portal *portal = portals; portal < portals + rect->portals; portal++) {
        RectVisit *old = visit_to(search, rect_state(search, portal->to));
        if (old && old->closed) continue;
        if (portal_is_usable(&search->w->map, portal, search->walker.leaps))
            open_portal(search, from, rect, portal, old);
    }
    if (rect->first_link) open_links(search, from, rect);
}

// A link that is cheaper than walking would make the straight distance overestimate.
static void note_cheap_links(GraphSearch *search) {
    const NavGraph *graph = search->walker.nav->graph;
    NodePoint low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
    search->by_link = INFINITY;
    for (size_t i = 0; i < graph->links.count; i++) {
        const NavLink *link = &graph->links.items[i];
        NodePoint entry = point_of(link->entry.cell), exit = point_of(link->exit.cell);
        if (!(search->walker.link_rules >> link->rule & 1) || link->cost >= between(entry, exit))
            continue;
        low = (NodePoint){smaller(low.x, entry.x), smaller(low.y, entry.y)};
        high = (NodePoint){larger(high.x, entry.x), larger(high.y, entry.y)};
        search->by_link =
            smaller(search->by_link, link->cost + between(exit, point_of(search->goal.cell)));
    }
    search->links_low = low, search->links_high = high;
}

void graph_search_begin(GraphSearch *search, World *w, const Walker *walker, NavNode start,
                        NavNode goal) {
    const NavGraph *graph = walker->nav->graph;
    search->w = w, search->walker = *walker;
    search->start = start, search->goal = goal;
    search->goal_rect = nav_graph_rect_at(&w->map, graph, goal);
    search->found = NO_RECT;
    search->visits.count = search->heap.count = 0;
    size_t states = graph->rects.count + graph->links.count + 1;
    if (!LIST_FIT(w, search->visit_of, states)) return;
    while (search->visit_of.count < states) search->visit_of.items[search->visit_of.count++] = 0;
    note_cheap_links(search);
    NodePoint at = point_of(start.cell);
    u32 rect = nav_graph_rect_at(&w->map, graph, start);
    offer(search, NULL, &(RectVisit){.rect = rect, .state = rect, .funnel = funnel_at(at, 0)}, at,
          0);
    if (rect == search->goal_rect && search->visits.count) expand(search, 0);
}

bool graph_search_continue(GraphSearch *search, i64 *allowance) {
    while (search->heap.count && search->found == NO_RECT) {
        if (*allowance <= 0) return false;
        u32 index = pop(search);
        RectVisit *visit = &search->visits.items[index];
        if (visit->closed) continue;
        visit->closed = true;
        --*allowance;
        if (visit->rect == search->goal_rect) search->found = index;
        else expand(search, index);
    }
    return true;
}

f64 graph_search_cost(const GraphSearch *search) {
    return search->visits.items[search->found].estimate;
}

bool graph_search_on_foot(const GraphSearch *search) {
    const Portal *portals = search->walker.nav->graph->portals.items;
    for (u32 index = search->found; index; index = search->visits.items[index].before) {
        const RectVisit *visit = &search->visits.items[index];
        if (visit->link || portals[visit->portal].leap) return false;
    }
    return true;
}
