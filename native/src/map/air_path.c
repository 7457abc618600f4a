// A* over the air graph. What it has settled stays settled when it turns to the next listener.
#include "map/air_path.h"

#include "core/world.h"
#include "map/air_openings.h"

typedef struct {
    f32 x, y, z;
} Place;

static Place place_of(const Map *map, Spot at) {
    return (Place){(f32)(at.at.x - map->origin.x), (f32)(at.at.y - map->origin.y), (f32)at.z};
}

static Place middle_of(const Pocket *pocket) { return (Place){pocket->x, pocket->y, pocket->z}; }

static f32 apart(Place a, Place b) {
    f32 x = a.x - b.x, y = a.y - b.y, z = a.z - b.z;
    return sqrtf(x * x + y * y + z * z);
}

// Where the way passes through a pocket.
static Place way_through(const World *w, const AirSearch *search, u32 pocket) {
    return pocket == search->start ? place_of(&w->map, search->source)
                                   : middle_of(&w->air->pockets.items[pocket]);
}

// The metres of the radius that a way uses up: its length, and what its doors take.
static f32 cost_of(const AirSearch *search, f32 length, f32 gain) {
    return length + (f32)search->radius * (1 - gain);
}

// The length of a way in steps to eight neighbours, over open ground. Being a little too high, it
// settles one of many equal ways and not all of them.
static f32 estimate(Place a, Place b) {
    f32 x = fabsf(a.x - b.x), y = fabsf(a.y - b.y), z = a.z - b.z;
    f32 level = x > y ? x + 0.4142f * y : y + 0.4142f * x;
    return 1.001f * sqrtf(level * level + z * z);
}

static f32 key_of(const AirSearch *search, const Pocket *pocket, Place goal) {
    return cost_of(search, pocket->length, pocket->gain) + estimate(middle_of(pocket), goal);
}

// `open` is a binary heap. It has room for the new entry.
static void push(AirGraph *graph, OpenPocket entry) {
    OpenPocket *heap = graph->open.items;
    size_t at = graph->open.count++;
    for (; at && heap[(at - 1) / 2].key > entry.key; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = entry;
}

static u32 pop(AirGraph *graph) {
    OpenPocket *heap = graph->open.items, last = heap[--graph->open.count];
    u32 first = heap[0].pocket;
    size_t at = 0;
    for (size_t child = 1; child < graph->open.count; at = child, child = 2 * child + 1) {
        child += heap[child + 1].key < heap[child].key; // `last` is still behind the end
        if (heap[child].key >= last.key) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

// Orders the open pockets for a new goal.
static void turn_to(AirGraph *graph, const AirSearch *search, Place goal) {
    size_t count = graph->open.count;
    graph->open.count = 0;
    for (size_t i = 0; i < count; i++) {
        u32 index = graph->open.items[i].pocket;
        const Pocket *pocket = &graph->pockets.items[index];
        if (!pocket->settled) push(graph, (OpenPocket){key_of(search, pocket, goal), index});
    }
}

static void settle(World *w, const AirSearch *search, u32 index, Place goal) {
    AirGraph *graph = w->air;
    if (graph->pockets.items[index].first_link == NO_POCKET) air_link_pocket(w, index);
    Pocket *own = &graph->pockets.items[index];
    own->settled = true;
    if (!LIST_FIT(w, graph->open, graph->open.count + own->link_count)) return;
    Place here = way_through(w, search, index);
    for (u32 i = 0; i < own->link_count; i++) {
        u32 link = graph->links.items[own->first_link + i];
        Pocket *next = &graph->pockets.items[link];
        bool found = next->search == graph->searches;
        if (found && next->settled) continue;
        f32 length = own->length + apart(here, middle_of(next));
        f32 gain = next->door && !own->door ? own->gain * (f32)search->door : own->gain;
        if (found && cost_of(search, length, gain) >= cost_of(search, next->length, next->gain))
            continue;
        next->search = graph->searches, next->settled = false;
        next->parent = index, next->length = length, next->gain = gain;
        push(graph, (OpenPocket){key_of(search, next, goal), link});
    }
}

static void start(World *w, AirSearch *search) {
    AirGraph *graph = air_graph_prepare(w);
    search->started = true;
    search->start =
        graph && LIST_FIT(w, graph->open, 1) ? air_pocket_at(w, search->source) : NO_POCKET;
    if (search->start == NO_POCKET) return;
    Pocket *first = &graph->pockets.items[search->start];
    first->search = ++graph->searches, first->settled = false;
    first->parent = search->start, first->length = 0, first->gain = 1;
    graph->open.count = 0;
    push(graph, (OpenPocket){0, search->start});
}

static bool is_settled(const AirGraph *graph, u32 index) {
    return graph->pockets.items[index].search == graph->searches &&
           graph->pockets.items[index].settled;
}

// Goes on until the goal is settled, or every way to it must cost more than `most`.
static void search_for(World *w, AirSearch *search, u32 goal, f64 most) {
    AirGraph *graph = w->air;
    Place place = middle_of(&graph->pockets.items[goal]);
    if (!air_may_change_storey(w, &graph->pockets.items[search->start], &graph->pockets.items[goal],
                               most))
        return;
    turn_to(graph, search, place);
    for (u32 work = 0; work < AIR_WORK_PER_LISTENER && search->work_left && graph->open.count &&
                       graph->open.items[0].key <= most && !is_settled(graph, goal);) {
        u32 next = pop(graph);
        if (is_settled(graph, next)) continue;
        settle(w, search, next, place);
        work++, search->work_left--, w->air_work++;
    }
}

u64 gar_air_work(const World *w) { return w->air_work; }

bool air_reaches(World *w, AirSearch *search, Spot to, f64 range) {
    if (!search->started && !search->work_left) return false;
    if (!search->started) start(w, search);
    u32 goal = search->start == NO_POCKET ? NO_POCKET : air_pocket_at(w, to);
    if (goal == NO_POCKET) return false;
    const AirGraph *graph = w->air;
    // The middle of a pocket can be a block away from the source or the listener.
    if (!is_settled(graph, goal) && search->work_left)
        search_for(w, search, goal, max(range, search->radius) + 1.5 * graph->side * w->map.cell);
    if (!is_settled(graph, goal)) return false;
    const Pocket *last = &graph->pockets.items[goal];
    f64 length = graph->pockets.items[last->parent].length +
                 apart(way_through(w, search, last->parent), place_of(&w->map, to));
    return length <= range * last->gain;
}
