#include "replication/logged_events.h"

enum { MILLI = 1000, DAMAGE_SCALE = 10000, SHAPE_FROM_SPAWNER = EVENT_KINDS + 1 };

// clang-format off
#define ACTOR {"actor", VALUE_OPTIONAL, 0}
#define TARGET {"target", VALUE_OPTIONAL, 0}
#define WEAPON {"weapon", VALUE_TEXT, 0}
#define POINT(name) {name, VALUE_POINT, MILLI}
#define PROJECTILE {"projectile", VALUE_WHOLE, 0}

// These agree with Batch.unpack in systems/core/events.py, and a test holds them to it.
static const Shape SHAPES[] = {
    [1 + EVENT_SPOTTED] = {"spotted", {ACTOR, TARGET}},
    [1 + EVENT_LOST] = {"lost", {ACTOR, TARGET}},
    [1 + EVENT_ATTACK] = {"attack", {ACTOR, TARGET}},
    [1 + EVENT_HIT] = {"hit", {ACTOR, TARGET, {"damage", VALUE_NUMBER, DAMAGE_SCALE}, POINT("at"),
                               POINT("direction"), WEAPON, {"damage_kind", VALUE_TEXT, 0}}},
    [1 + EVENT_PUSHED] = {"pushed", {ACTOR, POINT("to")}},
    [1 + EVENT_LANDED] = {"landed", {ACTOR, {"drop", VALUE_NUMBER, MILLI}}},
    [1 + EVENT_SPAWNED] = {"spawned", {ACTOR}},
    [1 + EVENT_DIED] = {"died", {ACTOR, {"by", VALUE_OPTIONAL, 0}}},
    [1 + EVENT_REMOVED] = {"removed", {ACTOR}},
    [1 + EVENT_ALERTNESS] = {"alertness", {ACTOR, {"level", VALUE_TEXT, 0}}},
    [1 + EVENT_TECHNIQUE] = {"technique", {ACTOR, TARGET, {"technique", VALUE_TEXT, 0}}},
    [1 + EVENT_BLOCKED] = {"blocked", {ACTOR, TARGET}},
    [1 + EVENT_DODGED] = {"dodged", {ACTOR, TARGET}},
    [1 + EVENT_THROWN] = {"thrown", {ACTOR, TARGET}},
    [1 + EVENT_SHOT] = {"shot", {ACTOR, PROJECTILE, POINT("from"), POINT("velocity"), WEAPON}},
    [1 + EVENT_IMPACT] = {"impact", {ACTOR, PROJECTILE, POINT("at"), POINT("velocity"), TARGET,
                                     {"spent", VALUE_FLAG, 0}, WEAPON}},
    [1 + EVENT_GRUDGE] = {"grudge", {ACTOR, TARGET, {"held", VALUE_FLAG, 0}}},
    [SHAPE_FROM_SPAWNER] = {"spawned", {ACTOR, {"spawner", VALUE_TEXT, 0}}},
};
// clang-format on

const Shape *gar_event_shape(u32 shape) {
    return shape && shape < COUNT_OF(SHAPES) ? &SHAPES[shape] : NULL;
}

bool gar_event_block_is_sound(const EventBlock *block, size_t size) {
    for (u32 i = 0, start = 0; i < block->count; start = block->events[i++].end) {
        const LoggedEvent *event = &block->events[i];
        if (event->end < start || event->end > size || event->shape >= COUNT_OF(SHAPES))
            return false;
    }
    return true;
}

size_t gar_event_body_room(const EventNames *names) { return 128 + 2 * (size_t)names->longest; }

// Rounds as Python's round does, so that a frame and the Python API agree to the last digit.
static u8 *pack_scaled(u8 *out, f64 value, f64 scale) {
    f64 scaled = clamp(value * scale, -9e15, 9e15), whole = nearbyint(scaled);
    if (fabs(scaled - whole) == 0.5) {
        f64 lost = fma(value, scale, -scaled);
        whole = lost > 0 ? scaled + 0.5 : lost < 0 ? scaled - 0.5 : whole;
    }
    return pack_signed(out, (i64)whole);
}

static u8 *pack_point(u8 *out, u32 count, f64 x, f64 y, f64 z) {
    out = pack_varint(out, count);
    if (count) out = pack_scaled(pack_scaled(out, x, MILLI), y, MILLI);
    return count > 2 ? pack_scaled(out, z, MILLI) : out;
}

static const char *text_at(const Texts *texts, f64 index) {
    return index >= 0 && index < texts->count ? texts->items[(u32)index] : "";
}

static u8 *pack_string(u8 *out, const char *text) {
    size_t size = strlen(text);
    return (u8 *)memcpy(pack_varint(out, size), text, size) + size;
}

static u8 *pack_placed(const EventNames *names, const Event *e, u8 *out) {
    bool hit = e->kind == EVENT_HIT,
         aimless = hit && e->way_x == 0 && e->way_y == 0 && e->way_z == 0;
    if (hit) out = pack_scaled(pack_varint(out, e->other), e->amount, DAMAGE_SCALE);
    else out = pack_varint(out, (u64)clamp(e->amount, 0, 9e15));
    out = pack_point(out, 3, names->origin_x + e->x, names->origin_y + e->y, e->z);
    out = pack_point(out, aimless ? 0 : 3, e->way_x, e->way_y, e->way_z);
    if (e->kind == EVENT_IMPACT)
        out = pack_varint(pack_varint(out, e->other), e->damage_kind == DAMAGE_OTHER);
    out = pack_string(out, text_at(&names->weapons, e->weapon));
    if (!hit) return out;
    const char *own = text_at(&names->weapon_damage, e->weapon);
    return pack_string(out, *own ? own : text_at(&names->damage_kinds, e->damage_kind));
}

static u8 *pack_body(const EventNames *names, const Event *e, EventPlaces at, u8 *out) {
    out = pack_varint(out, e->actor);
    switch (e->kind) {
    case EVENT_HIT:
    case EVENT_SHOT:
    case EVENT_IMPACT: return pack_placed(names, e, out);
    case EVENT_PUSHED: return pack_point(out, 2 + names->has_floors, at.x, at.y, e->amount);
    case EVENT_LANDED: return pack_scaled(out, e->amount, MILLI);
    case EVENT_SPAWNED:
        return e->amount == 0 ? out : pack_string(out, text_at(&names->spawners, e->amount - 1));
    case EVENT_REMOVED: return out;
    case EVENT_ALERTNESS: return pack_string(out, text_at(&names->levels, e->amount));
    case EVENT_TECHNIQUE:
        return pack_string(pack_varint(out, e->other), text_at(&names->lines, e->amount));
    case EVENT_GRUDGE: return pack_varint(pack_varint(out, e->other), e->amount != 0);
    default: return pack_varint(out, e->other);
    }
}

u32 gar_log_events(const EventNames *names, const Event *events, const EventPlaces *places,
                   u32 count, u32 tick, u32 offset, LoggedEvent *logged, u8 *bodies) {
    u8 *out = bodies;
    for (u32 i = 0; i < count; i++) {
        Event e;
        EventPlaces at;
        // Python's buffers need not be aligned.
        memcpy(&e, (const u8 *)events + i * sizeof e, sizeof e);
        memcpy(&at, (const u8 *)places + i * sizeof at, sizeof at);
        e.kind %= EVENT_KINDS;
        out = pack_body(names, &e, at, out);
        u32 shape = e.kind == EVENT_SPAWNED && e.amount != 0 ? SHAPE_FROM_SPAWNER : 1u + e.kind;
        logged[i] = (LoggedEvent){
            e.actor, e.other, tick, offset + (u32)(out - bodies), names->kinds[e.kind], shape};
    }
    return (u32)(out - bodies);
}

static u8 *plain_value(u8 *out, const ShapeValue *value, Reader *body) {
    if (value->kind == VALUE_NUMBER) return pack_number(out, (f64)read_signed(body) / value->scale);
    if (value->kind == VALUE_TEXT) {
        Reader text = read_span(body, UINT16_MAX);
        return bytes_left(&text) ? pack_str(out, text.at, bytes_left(&text)) : pack_nil(out);
    }
    u64 whole = value->kind == VALUE_POINT ? read_bounded(body, 3) : read_varint(body);
    if (value->kind == VALUE_FLAG) return pack_bool(out, whole);
    if (!whole && value->kind != VALUE_WHOLE) return pack_nil(out);
    if (value->kind != VALUE_POINT) return pack_whole(out, whole);
    for (*out++ = (u8)(0x90 | whole); whole; whole--)
        out = pack_number(out, (f64)read_signed(body) / value->scale);
    return out;
}

// Skips the header of a msgpack map of up to 65,535 keys, and returns how many it has.
static u32 read_map_header(Reader *map) {
    if (bytes_left(map) >= 3 && *map->at == 0xDE)
        return map->at += 3, (u32)(map->at[-2] << 8 | map->at[-1]);
    return bytes_left(map) ? *map->at++ & 15 : 0;
}

void event_write_plain(Bytes *to, const EventBlock *block, u32 index) {
    Reader body = event_body(block, index);
    const Shape *shape = gar_event_shape(block->events[index].shape);
    u8 *out = bytes_room(to, 512 + bytes_left(&body));
    if (!out) return;
    u32 keys = 1;
    if (shape) {
        while (shape->values[keys - 1].name) keys++;
    } else {
        body = read_span(&body, UINT32_MAX);
        keys = read_map_header(&body);
    }
    out = pack_map(out, 2 + keys);
    out = pack_whole(pack_key(out, "seq"), block->first_seq + index);
    out = pack_whole(pack_key(out, "tick"), block->events[index].tick);
    if (shape) {
        out = pack_key(pack_key(out, "kind"), shape->kind);
        for (const ShapeValue *value = shape->values; value->name; value++)
            out = plain_value(pack_key(out, value->name), value, &body);
    } else {
        out = (u8 *)memcpy(out, body.at, bytes_left(&body)) + bytes_left(&body);
    }
    bytes_end_at(to, out);
}
