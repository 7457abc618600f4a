#include "replication/published.h"

#include <stdlib.h>

static const Name NO_NAME;

// Each array of a table, with its items for one row.
#define ARRAYS(X, table)                                                                           \
    X((table)->handles, 1)                                                                         \
    X((table)->places, 1)                                                                          \
    X((table)->names, 1)                                                                           \
    X((table)->name_hashes, 1)                                                                     \
    X((table)->are_players, 1)                                                                     \
    X((table)->shown, (table)->count + 1)                                                          \
    X((table)->recent_low, RECENT_SCANS)                                                           \
    X((table)->recent_high, (table)->count > 64 ? RECENT_SCANS : 0)
#define BYTES_OF(array, each) ((size_t)table->capacity * (each) * sizeof *(array))

Published *gar_published_new(void) { return calloc(1, sizeof(Published)); }

void gar_published_free(Published *state) {
    if (!state) return;
    for (PublishedTable *table = state->tables; table < state->tables + STREAMED_TABLES; table++) {
#define RELEASE(array, each) memory_release(array, BYTES_OF(array, each));
        ARRAYS(RELEASE, table)
        free(table->spots.items);
        free(table->starts.items);
    }
    for (int list = 0; list < WORD_LISTS; list++) free(state->words[list].items);
    for (size_t row = 0; row < state->data.count; row++) free(state->data.items[row]);
    for (size_t row = 0; row < state->perceptions.count; row++)
        free(state->perceptions.items[row].things.items);
    free(state->data.items);
    free(state->perceptions.items);
    free(state);
}

bool gar_published_add_field(Published *state, u8 number, u32 capacity, const char *name, u8 kind,
                             u32 list, u8 bit, bool usual) {
    if (number >= STREAMED_TABLES || kind >= FIELD_KINDS || list >= WORD_LISTS ||
        bit >= MAX_FIELDS || !capacity || capacity > 1u << SLOT_BITS)
        return false;
    PublishedTable *table = &state->tables[number];
    if (state->scans || table->count == MAX_FIELDS || (!table->count && kind != FIELD_ID) ||
        (kind == FIELD_DATA && number))
        return false;
    if (!table->count) table->x = table->y = table->type = table->target = NO_FIELD;
    u8 index = (u8)table->count++;
    table->capacity = capacity;
    table->fields[index] = (Field){.kind = kind, .bit = bit, .list = (u8)list};
    strncpy(table->fields[index].name.text, name, NAME_BYTES - 1);
    table->by_bit[bit] = index;
    mask_add(&table->usual, index, usual);
    if (kind == FIELD_X && !strcmp(name, "x")) table->x = index;
    if (kind == FIELD_Y && !strcmp(name, "y")) table->y = index;
    if (kind == FIELD_WORD && !strcmp(name, "type")) table->type = index;
    if (kind == FIELD_ID && !strcmp(name, "target")) table->target = index;
    return true;
}

u32 gar_published_tick(const Published *state) { return state->tick; }

const Name *published_word(const Published *state, u32 list, u64 code) {
    return code < state->words[list].count ? &state->words[list].items[code] : &NO_NAME;
}

// FNV-1a, and 0 for no name.
static u32 hash_of(const Name *name) {
    u32 hash = 2166136261u;
    for (const char *letter = name->text; *letter; letter++) hash = (hash ^ (u8)*letter) * 16777619;
    return name->text[0] ? hash | 1 : 0;
}

Handle published_named(const Published *state, const Name *name) {
    const PublishedTable *actors = &state->tables[0];
    u32 hash = hash_of(name);
    for (u32 row = 0; hash && row < actors->used; row++) {
        if (actors->name_hashes[row] == hash && !strcmp(actors->names[row].text, name->text))
            return actors->handles[row];
    }
    return 0;
}

PublishedActor gar_published_actor(const Published *state, const char *text, u64 id) {
    const PublishedTable *actors = &state->tables[0];
    Name name = {{0}};
    Handle handle = 0;
    if (strlen(text) < NAME_BYTES)
        handle = published_named(state, (strcpy(name.text, text), &name));
    for (u32 row = 0; !*text && id && !handle && row < actors->used; row++) {
        if (id_of(actors->handles[row]) == id) handle = actors->handles[row];
    }
    if (!handle) return (PublishedActor){0, 0, 0, "", ""};
    u32 row = slot_of(handle);
    const Name *type = &NO_NAME;
    if (actors->type != NO_FIELD) {
        i64 code = published_shown(actors, row)[1 + actors->type].value;
        type = published_word(state, actors->fields[actors->type].list, (u64)code);
    }
    Vec at = actors->places[row];
    return (PublishedActor){handle, at.x, at.y, actors->names[row].text, type->text};
}

const Perceiver *published_perception(const Published *state, Handle player) {
    if (!player || slot_of(player) >= state->perceptions.count) return NULL;
    const Perceiver *own = &state->perceptions.items[slot_of(player)];
    return own->player == player ? own : NULL;
}

static u32 square_of(int column, int row) {
    return ((u32)row & (HASH_SIDE - 1)) * HASH_SIDE + ((u32)column & (HASH_SIDE - 1));
}

static u32 square_at(Vec at) {
    return square_of(floor_int(at.x / HASH_SQUARE), floor_int(at.y / HASH_SQUARE));
}

static inline u64 is_near(Vec at, Vec low, Vec high, f64 radius) {
    return distance2(at, vec(clamp(at.x, low.x, high.x), clamp(at.y, low.y, high.y))) <=
           square(radius);
}

void published_mark_near(const PublishedTable *table, Vec low, Vec high, f64 radius, u64 *marks) {
    f64 longest = max(high.x - low.x, high.y - low.y) + 2 * radius;
    if (!table->spots.count || !(longest < HASH_SQUARE * (HASH_SIDE - 2))) {
        for (u32 row = 0; row < table->used; row++) {
            if (table->handles[row])
                marks[row / 64] |= is_near(table->places[row], low, high, radius) << row % 64;
        }
        return;
    }
    int x0 = floor_int((low.x - radius) / HASH_SQUARE),
        x1 = floor_int((high.x + radius) / HASH_SQUARE);
    int y0 = floor_int((low.y - radius) / HASH_SQUARE),
        y1 = floor_int((high.y + radius) / HASH_SQUARE);
    for (int y = y0; y <= y1; y++) {
        // The squares of a row lie side by side, until the hash wraps.
        for (int x = x0, run; x <= x1; x += run) {
            run = min_int(x1 - x + 1, HASH_SIDE - (int)((u32)x & (HASH_SIDE - 1)));
            const u32 *start = &table->starts.items[square_of(x, y)];
            const StreamedPlace *end = table->spots.items + start[run];
            for (const StreamedPlace *spot = table->spots.items + *start; spot < end; spot++)
                marks[spot->row / 64] |= is_near(spot->at, low, high, radius) << spot->row % 64;
        }
    }
}

void published_begin(Published *state, u32 tick, f64 dt) {
    static u64 serials;
    state->scans++;
    state->serial = __atomic_add_fetch(&serials, 1, __ATOMIC_RELAXED);
    state->tick = tick, state->dt = dt;
}

void published_set_edition(Published *state, u32 edition) {
    if (edition == state->edition) return;
    for (u32 list = 0; list < WORD_LISTS; list++) state->words[list].count = 0;
    state->edition = edition, state->word_count = 0;
}

void published_add_word(Published *state, u32 list, const Name *word) {
    LIST_PUSH(state, state->words[list], *word);
    state->word_count++;
}

bool published_open(Published *state, u8 number, u32 used) {
    PublishedTable *table = &state->tables[number];
    if (!table->count || used > table->capacity) return false;
#define RESERVE(array, each)                                                                       \
    if (!(array) && BYTES_OF(array, each) > 0)                                                     \
        state->out_of_memory |= !((array) = memory_reserve(BYTES_OF(array, each)));
    ARRAYS(RESERVE, table)
    if (state->out_of_memory) return false;
    table->used = used > table->used ? used : table->used;
    size_t first = published_recent(table, 0, state->scans), size = table->used * sizeof(u64);
    memset(table->recent_low + first, 0, size);
    if (table->recent_high) memset(table->recent_high + first, 0, size);
    return true;
}

void published_set_id(Published *state, u8 number, u32 row, u64 id, const Name *name,
                      bool is_player) {
    PublishedTable *table = &state->tables[number];
    name = id && name ? name : &NO_NAME;
    table->handles[row] = id ? id << SLOT_BITS | row : 0;
    table->are_players[row] = is_player;
    // Most rows have no name, and their pages then take no memory.
    if (name->text[0] || table->name_hashes[row])
        table->names[row] = *name, table->name_hashes[row] = hash_of(name);
    Shown *summary = published_shown(table, row);
    for (u32 i = 0; i <= table->count; i++)
        summary[i].changed_in = summary[i].coarse_in = state->scans;
    summary[1].value = (i64)id_of(table->handles[row]);
}

void published_set_data(Published *state, u32 row, const u8 *bytes, u32 msgpack_size,
                        u32 json_size) {
    if (!msgpack_size && row >= state->data.count) return;
    if (!LIST_FIT(state, state->data, (size_t)row + 1)) return;
    while (state->data.count <= row) state->data.items[state->data.count++] = NULL;
    free(state->data.items[row]);
    Blackboard *made = msgpack_size ? malloc(sizeof *made + msgpack_size + json_size) : NULL;
    state->data.items[row] = made;
    state->out_of_memory |= msgpack_size && !made;
    if (!made) return;
    *made = (Blackboard){0, msgpack_size, json_size};
    memcpy(made->bytes, bytes, msgpack_size + json_size);
    state->longest_data = (u32)max(state->longest_data, max(msgpack_size, json_size));
}

Perceiver *published_perceive(Published *state, Handle player) {
    u32 row = slot_of(player);
    if (!LIST_FIT(state, state->perceptions, (size_t)row + 1)) return NULL;
    while (state->perceptions.count <= row)
        state->perceptions.items[state->perceptions.count++] = (Perceiver){0};
    Perceiver *own = &state->perceptions.items[row];
    own->player = player, own->scan = state->scans, own->tick = state->tick;
    own->things.count = 0;
    return own;
}

void published_close(Published *state, u8 number) {
    enum { STARTS = HASH_SIDE * HASH_SIDE + 2 };
    PublishedTable *table = &state->tables[number];
    table->spots.count = 0;
    if (table->used <= FEW_ROWS || !LIST_FIT(state, table->starts, STARTS) ||
        !LIST_FIT(state, table->spots, table->used))
        return;
    u32 *starts = memset(table->starts.items, 0, STARTS * sizeof *starts), total = 0;
    for (u32 row = 0; row < table->used; row++) {
        if (table->handles[row]) starts[square_at(table->places[row]) + 2]++;
    }
    for (u32 i = 2; i < STARTS; i++) starts[i] = total += starts[i];
    for (u32 row = 0; row < table->used; row++) {
        Vec at = table->places[row];
        if (table->handles[row])
            table->spots.items[starts[square_at(at) + 1]++] = (StreamedPlace){at, row};
    }
    table->spots.count = total;
}
