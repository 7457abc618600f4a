#include "map/bake_solids.h"

// In cells. A triangle that reaches no farther than this into a cell only touches it.
static const f64 TOUCH = 0.004;
// Lets a ramp that was built at exactly the steepest slope be ground, despite rounding.
static const f64 SLOPE_SLACK = 1e-4;
// Metres. A solid must rise this far above a body's feet to be in its way.
static const f64 ANKLE = 0.01;
// A triangle has seven corners after four cuts. Rounding could add one for each cut.
enum { MAX_CORNERS = 12 };
enum { X, Y, Z };

// x and y are in cells, and z in metres.
typedef struct {
    f64 corners[MAX_CORNERS][3];
    int count;
} Polygon;

typedef struct {
    Polygon outline;
    int gentle;  // 1 if it is gentle and looks up, -1 if it is gentle and looks down, else 0
    f64 rise[2]; // for a gentle face: metres for each cell along x and y
    i8 facing[2];
} Face;

typedef struct {
    f64 low, high;
} Range;

static Range range_of(const Polygon *polygon, int axis) {
    Range range = {INFINITY, -INFINITY};
    for (int i = 0; i < polygon->count; i++) {
        range.low = min(range.low, polygon->corners[i][axis]);
        range.high = max(range.high, polygon->corners[i][axis]);
    }
    return range;
}

static void add_corner(Polygon *polygon, const f64 corner[3]) {
    if (polygon->count == MAX_CORNERS) return;
    for (int axis = X; axis <= Z; axis++) polygon->corners[polygon->count][axis] = corner[axis];
    polygon->count++;
}

// Splits a convex polygon into what lies before `line` on this axis, and what lies after it.
static void split(const Polygon *whole, int axis, f64 line, Polygon *before, Polygon *after) {
    before->count = after->count = 0;
    for (int i = 0, last = whole->count - 1; i < whole->count; last = i++) {
        const f64 *a = whole->corners[last], *b = whole->corners[i];
        f64 from = a[axis] - line, to = b[axis] - line;
        if ((from < 0 && to > 0) || (from > 0 && to < 0)) {
            f64 share = from / (from - to), crossing[3];
            for (int k = X; k <= Z; k++) crossing[k] = a[k] + (b[k] - a[k]) * share;
            crossing[axis] = line;
            add_corner(before, crossing);
            add_corner(after, crossing);
        }
        if (to <= 0) add_corner(before, b);
        if (to >= 0) add_corner(after, b);
    }
}

// The first and the last cell that a range reaches into. There is always one, and it is on the map.
static void cells_reached(Range range, int size, int *first, int *last) {
    *first = floor_int(range.low + TOUCH);
    *last = floor_int(range.high - TOUCH);
    if (*first > *last) *first = *last = floor_int((range.low + range.high) / 2);
    *first = min_int(max_int(*first, 0), size - 1);
    *last = min_int(max_int(*last, 0), size - 1);
}

// False for a triangle with no area.
static bool make_face(const Bake *bake, const f32 *vertices, const u32 *triangle, Face *face) {
    const f32 *a = vertices + 3 * (size_t)triangle[0], *b = vertices + 3 * (size_t)triangle[1],
              *c = vertices + 3 * (size_t)triangle[2];
    f64 u[3], v[3], cell = bake->settings.cell;
    for (int k = X; k <= Z; k++) u[k] = (f64)b[k] - a[k], v[k] = (f64)c[k] - a[k];
    Vec sideways = vec(u[Y] * v[Z] - u[Z] * v[Y], u[Z] * v[X] - u[X] * v[Z]);
    f64 up = u[X] * v[Y] - u[Y] * v[X], size = sqrt(dot(sideways, sideways) + up * up);
    if (!(size > 0)) return false;
    bool gentle = fabs(up) / size >= max(bake->settings.min_normal_z - SLOPE_SLACK, SLOPE_SLACK);
    face->gentle = !gentle ? 0 : up > 0 ? 1 : -1;
    face->rise[X] = gentle ? -sideways.x / up * cell : 0;
    face->rise[Y] = gentle ? -sideways.y / up * cell : 0;
    // A wall on the very line between two cells goes into the cell behind it, so that a doorway
    // keeps its full width.
    Vec out = gentle ? vec(0, 0) : normalize_or(scale(sideways, 1 / size), vec(0, 0));
    face->facing[X] = out.x > 0.3 ? 1 : out.x < -0.3 ? 2 : 0;
    face->facing[Y] = out.y > 0.3 ? 1 : out.y < -0.3 ? 2 : 0;
    face->outline.count = 0;
    for (int i = 0; i < 3; i++) {
        const f32 *at = i == 0 ? a : i == 1 ? b : c;
        add_corner(&face->outline, (f64[]){at[X] / cell - out.x * 2 * TOUCH,
                                           at[Y] / cell - out.y * 2 * TOUCH, at[Z]});
    }
    return true;
}

static void absorb(Solid *into, const Solid *other) {
    into->low = (f32)min(into->low, other->low);
    into->high = (f32)max(into->high, other->high);
    into->ground_high = (f32)max(into->ground_high, other->ground_high);
    into->ground = (f32)max(into->ground, other->ground);
    into->underside = (f32)max(into->underside, other->underside);
    into->lowest_up = (f32)min(into->lowest_up, other->lowest_up);
    into->facing[X] |= other->facing[X];
    into->facing[Y] |= other->facing[Y];
}

// Joins the piece with every solid that leaves no room between them. The order cannot matter.
static void add_solid(Bake *bake, u32 column, Solid piece) {
    f64 room = bake->settings.headroom - 1e-3;
    Solid *solids = bake->solids.items;
    u32 below = 0, at = bake->lowest_solid[column];
    for (; at && solids[at].high + room <= piece.low; at = solids[at].next) below = at;
    if (at && solids[at].low < piece.high + room) {
        Solid *joined = &solids[at];
        absorb(joined, &piece);
        for (; joined->next && solids[joined->next].low < joined->high + room;
             joined->next = solids[joined->next].next)
            absorb(joined, &solids[joined->next]);
        return;
    }
    if (!LIST_FIT(bake, bake->solids, bake->solids.count + 1)) return;
    u32 added = (u32)bake->solids.count++;
    piece.next = at;
    bake->solids.items[added] = piece;
    *(below ? &bake->solids.items[below].next : &bake->lowest_solid[column]) = added;
}

static void add_piece(Bake *bake, const Face *face, const Polygon *piece, int x, int y) {
    if (!piece->count) return;
    Range z = range_of(piece, Z);
    const f64 *known = face->outline.corners[0];
    f32 centre = (f32)clamp(known[Z] + face->rise[X] * (x + 0.5 - known[X]) +
                                face->rise[Y] * (y + 0.5 - known[Y]),
                            z.low, z.high);
    bool up = face->gentle > 0;
    add_solid(bake, (u32)y * (u32)bake->settings.width + (u32)x,
              (Solid){.low = (f32)z.low,
                      .high = (f32)z.high,
                      .ground_high = up ? (f32)z.high : -INFINITY,
                      .ground = up ? centre : -INFINITY,
                      .underside = face->gentle < 0 ? centre : -INFINITY,
                      .lowest_up = up ? (f32)z.low : INFINITY,
                      .facing = {face->facing[X], face->facing[Y]}});
}

static void add_row(Bake *bake, const Face *face, const Polygon *row, int y) {
    if (!row->count) return;
    int first, last;
    cells_reached(range_of(row, X), bake->settings.width, &first, &last);
    Polygon piece, rests[2];
    const Polygon *rest = row;
    for (int x = first; x < last; rest = &rests[x++ & 1]) {
        split(rest, X, x + 1, &piece, &rests[x & 1]);
        add_piece(bake, face, &piece, x, y);
    }
    add_piece(bake, face, rest, last, y);
}

static void add_face(Bake *bake, const Face *face) {
    int first, last;
    cells_reached(range_of(&face->outline, Y), bake->settings.height, &first, &last);
    Polygon row, rests[2];
    const Polygon *rest = &face->outline;
    for (int y = first; y < last; rest = &rests[y++ & 1]) {
        split(rest, Y, y + 1, &row, &rests[y & 1]);
        add_row(bake, face, &row, y);
    }
    add_row(bake, face, rest, last);
}

f64 bake_work(const Bake *bake, const f32 *vertices, const u32 *triangles, u32 count) {
    f64 work = 0;
    Face face;
    for (u32 i = 0; i < count; i++) {
        if (!make_face(bake, vertices, triangles + 3 * (size_t)i, &face)) continue;
        f64(*at)[3] = face.outline.corners;
        Vec a = vec(at[0][X], at[0][Y]), b = vec(at[1][X], at[1][Y]), c = vec(at[2][X], at[2][Y]);
        Range x = range_of(&face.outline, X), y = range_of(&face.outline, Y);
        work += fabs(cross(sub(b, a), sub(c, a))) / 2 + x.high - x.low + y.high - y.low + 1;
    }
    return work;
}

void bake_solids(Bake *bake, const f32 *vertices, const u32 *triangles, u32 count) {
    bake->lowest_solid = bake_allocate(bake, bake->columns, sizeof(u32));
    LIST_PUSH(bake, bake->solids, (Solid){0});
    Face face;
    for (u32 i = 0; i < count && !bake->out_of_memory; i++) {
        if (bake->solids.count > bake->settings.max_cells + 1) return;
        if (make_face(bake, vertices, triangles + 3 * (size_t)i, &face)) add_face(bake, &face);
    }
}

bool bake_is_solid(const Bake *bake, u32 column, f64 height, f64 tall) {
    const Solid *solids = bake->solids.items;
    for (u32 at = bake->lowest_solid[column]; at; at = solids[at].next) {
        if (solids[at].high > height + ANKLE) return solids[at].low < height + tall;
    }
    return false;
}
