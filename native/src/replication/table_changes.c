#include "replication/table_changes.h"

#include <stdlib.h>

#include "core/world.h"

// Under a budget, an actor this many metres from the view's middle waits twice as long as one that
// is there, and an idle actor waits FIGHTER_WEIGHT times as long as one with a target.
static const f64 HALVING_DISTANCE = 10, FIGHTER_WEIGHT = 4;

typedef struct {
    ChangeScratch *scratch;
    View *view;
    const Published *state;
    const PublishedTable *table;
    Section *parts;
    FieldMask fields;
    Handle player;
    bool has_slots; // compact, and of actors
    SharedChange *shared;
    u32 stamp;
} Writer;

static void release_shared(SharedChanges *shared) {
    memory_release(shared->items, shared->room * sizeof *shared->items);
    *shared = (SharedChanges){0};
}

void changes_forget(ChangeScratch *scratch) {
    scratch->first_stamp += KEPT_KEYS;
    scratch->key_count = 0;
    if (scratch->first_stamp) return;
    for (int table = 0; table < STREAMED_TABLES; table++) release_shared(&scratch->shared[table]);
}

void changes_free(ChangeScratch *scratch) {
    free(scratch->marks.items);
    free(scratch->kept.items);
    free(scratch->rows.items);
    free(scratch->by_slot.items);
    free(scratch->candidates.items);
    free(scratch->put_off.items);
    free(scratch->trial.items);
    for (int table = 0; table < STREAMED_TABLES; table++) release_shared(&scratch->shared[table]);
}

static u32 stamp_for(ChangeScratch *scratch, ChangeKey key) {
    for (u32 i = 0; i < scratch->key_count; i++) {
        const ChangeKey *known = &scratch->keys[i];
        if (known->table == key.table && known->since == key.since &&
            known->encoding == key.encoding && mask_equal(known->fields, key.fields))
            return scratch->first_stamp + i + 1;
    }
    if (scratch->key_count == KEPT_KEYS) changes_forget(scratch);
    scratch->keys[scratch->key_count++] = key;
    return scratch->first_stamp + scratch->key_count;
}

static inline FieldMask fields_of(const Writer *wr, const Seen *seen) {
    return seen->handle == wr->player ? mask_or(wr->fields, wr->view->player_fields) : wr->fields;
}

static FieldMask changes_in(const Writer *wr, const Seen *seen) {
    const PublishedTable *table = wr->table;
    u32 row = slot_of(seen->handle), since = seen_scan(wr->state, seen), now = wr->state->scans;
    bool plain = wr->view->encoding == ENCODING_PLAIN;
    FieldMask mask = {0};
    if (!plain && now - since <= RECENT_SCANS) {
        for (u32 scan = now; scan != since; scan--)
            mask.low |= table->recent_low[published_recent(table, row, scan)];
        for (u32 scan = now; table->recent_high && scan != since; scan--)
            mask.high |= table->recent_high[published_recent(table, row, scan)];
        return mask_and(mask, fields_of(wr, seen));
    }
    const Shown *summary = published_shown(table, row), *shown = summary + 1;
    if (summary->changed_in <= since) return mask;
    for (u32 i = 1; i < table->count; i++) {
        if (plain) mask_add(&mask, i, shown[i].changed_in > since);
        else mask_add(&mask, table->fields[i].bit, shown[i].coarse_in > since);
    }
    return mask_and(mask, fields_of(wr, seen));
}

// Writes the number that the client knows a row by, unless the record itself has it.
static inline u8 *write_row(const Writer *wr, Section *section, u8 *out, const Seen *seen) {
    u32 row = slot_of(seen->handle);
    if (wr->view->encoding == ENCODING_PLAIN) return out;
    if (wr->view->encoding == ENCODING_COMPACT)
        return pack_varint(out, wr->has_slots ? seen->slot : row);
    out = pack_varint(out, row - section->last_row);
    section->last_row = row;
    return out;
}

static inline void end_item(Section *section, const u8 *end) {
    bytes_end_at(&section->bytes, end);
    section->items++;
}

static void write_left(const Writer *wr, const Seen *seen) {
    Section *section = &wr->parts[PART_LEFT];
    u8 *out = seen->told ? bytes_room(&section->bytes, 10) : NULL;
    if (!out) return;
    bool plain = wr->view->encoding == ENCODING_PLAIN;
    end_item(section,
             plain ? pack_whole(out, id_of(seen->handle)) : write_row(wr, section, out, seen));
    if (wr->has_slots) LIST_PUSH(wr->view, wr->view->free_slots, (u32)seen->slot);
}

static u8 *entered_record(const Writer *wr, u8 *out, Seen *seen) {
    FieldMask fields = fields_of(wr, seen);
    switch (wr->view->encoding) {
    case ENCODING_PLAIN:
        return record_plain(wr->state, wr->table, out, slot_of(seen->handle), fields);
    case ENCODING_PACKED: return record_packed(wr->state, wr->table, out, seen, fields);
    default: return record_entered(wr->state, wr->table, out, seen, fields, wr->fields);
    }
}

static void write_entered(const Writer *wr, Seen *seen) {
    View *view = wr->view;
    Section *section = &wr->parts[PART_ENTERED];
    u8 *out = record_room(wr->state, wr->table, &section->bytes);
    if (!out) return;
    if (view->encoding == ENCODING_COMPACT && !section->items) out = pack_mask(out, wr->fields);
    if (wr->has_slots) {
        size_t *free_count = &view->free_slots.count;
        seen->slot =
            (*free_count ? view->free_slots.items[--*free_count] : view->slots++) & 0x1FFFFF;
    }
    seen->told = true;
    end_item(section, entered_record(wr, write_row(wr, section, out, seen), seen));
}

// All of a change that is the same for every view. `change` gets the position that it leaves.
static u8 *change_record(const Writer *wr, u8 *out, Seen seen, FieldMask mask,
                         CompactChange *change) {
    if (wr->has_slots) return record_compact_rest(wr->state, wr->table, out, &seen, mask, change);
    if (wr->view->encoding == ENCODING_PLAIN) {
        mask_add(&mask, 0, true); // the id
        out = record_plain(wr->state, wr->table, out, slot_of(seen.handle), mask);
    } else {
        out = record_packed(wr->state, wr->table, out, &seen, mask);
    }
    *change = (CompactChange){seen.x, seen.y, 0};
    return out;
}

static inline u8 *begin_change(const Writer *wr, u8 *out, Seen *seen, CompactChange change) {
    Section *section = &wr->parts[PART_CHANGED];
    if (!wr->has_slots) {
        seen->x = change.x, seen->y = change.y;
        return write_row(wr, section, out, seen);
    }
    u32 skip = (u32)seen->slot - section->last_row;
    section->last_row = (u32)seen->slot + 1;
    return record_compact_head(out, seen, change, skip);
}

enum { UNCHANGED = 255, LONGEST_BEGINNING = 32, FIELDS_PER_LINE = CACHE_LINE / sizeof(Shown) };

// `shared` is where to keep the change for other views, or NULL.
static void write_new_change(const Writer *wr, Seen *seen, SharedChange *shared) {
    FieldMask mask = changes_in(wr, seen);
    if (!mask_any(mask)) {
        if (shared) shared->stamp = wr->stamp, shared->size = UNCHANGED;
        return;
    }
    Section *section = &wr->parts[PART_CHANGED];
    u8 *out = record_room(wr->state, wr->table, &section->bytes);
    if (!out) return;
    CompactChange change;
    u8 *record = out + LONGEST_BEGINNING;
    size_t size = (size_t)(change_record(wr, record, *seen, mask, &change) - record);
    if (shared && size <= sizeof shared->bytes) {
        shared->stamp = wr->stamp, shared->change = change, shared->size = (u8)size;
        memcpy(shared->bytes, record, size);
    }
    out = begin_change(wr, out, seen, change);
    end_item(section, (u8 *)memmove(out, record, size) + size);
}

// The first view to need a row's change reads the published row, which is seldom in the cache.
static inline void prefetch_change(const Writer *wr, const Seen *seen) {
    const PublishedTable *table = wr->table;
    u32 row = slot_of(seen->handle), now = wr->state->scans;
    if (seen->told && wr->shared[row].stamp == wr->stamp) return;
    const Shown *shown = published_shown(table, row) + 1;
    u32 first = seen->told ? table->x : 0,
        end = seen->told ? first + 2 * FIELDS_PER_LINE : MAX_FIELDS;
    for (u32 i = first; i < end && i < table->count; i += FIELDS_PER_LINE) prefetch(shown + i);
    for (u32 scan = now; scan != wr->view->scan && now - scan < RECENT_SCANS; scan--)
        prefetch(table->recent_low + published_recent(table, row, scan));
}

static inline void write_change(const Writer *wr, Seen *seen) {
    SharedChange *shared = &wr->shared[slot_of(seen->handle)];
    bool usual = seen->scan == (wr->view->scan & 0xFFFFFF) && seen->handle != wr->player;
    if (!usual || shared->stamp != wr->stamp) {
        write_new_change(wr, seen, usual ? shared : NULL);
    } else if (shared->size != UNCHANGED) {
        Section *section = &wr->parts[PART_CHANGED];
        u8 *out = bytes_room(&section->bytes, LONGEST_BEGINNING + sizeof shared->bytes);
        if (!out) return;
        out = begin_change(wr, out, seen, shared->change);
        end_item(section, (u8 *)memcpy(out, shared->bytes, sizeof shared->bytes) + shared->size);
    }
    seen->scan = wr->state->scans & 0xFFFFFF;
}

// Lists the marked rows, and returns how many. A word has few marks, and how many cannot be
// predicted, so this writes three at a time and then keeps those that were real.
static u32 list_marks(const u64 *marks, u32 words, u32 *rows) {
    u32 count = 0;
    for (u32 word = 0; word < words; word++) {
        u64 bits = marks[word];
        do {
            for (int i = 0; i < 3; i++) {
                rows[count] = word * 64 + (u32)__builtin_ctzll(bits | 1ull << 63);
                count += bits != 0, bits &= bits - 1;
            }
        } while (bits);
    }
    return count;
}

// Fills `kept` with the rows that are in view, and writes those that have left. Returns how many.
static u32 merge(const Writer *wr, const ViewTable *known, Seen *kept) {
    u32 *rows = wr->scratch->rows.items, left = known->count;
    u32 count = list_marks(wr->scratch->marks.items, wr->table->used / 64 + 1, rows);
    const Seen *old = known->items;
    for (u32 i = 0; i < count; i++) {
        Handle handle = wr->table->handles[rows[i]];
        prefetch(&wr->shared[rows[i]]);
        for (; left && old->handle != handle && slot_of(old->handle) <= rows[i]; left--)
            write_left(wr, old++);
        if (left && old->handle == handle) kept[i] = *old++, left--;
        else kept[i] = (Seen){.handle = handle, .scan = wr->view->scan & 0xFFFFFF};
    }
    for (; left; left--) write_left(wr, old++);
    return count;
}

// It grows with each scan that a row has waited, so every row's turn comes.
static f64 urgency_of(const Writer *wr, const Seen *seen) {
    const PublishedTable *table = wr->table;
    u32 row = slot_of(seen->handle);
    f64 away2 = wr->view->windows.count ? INFINITY : 0;
    for (size_t i = 0; i < wr->view->windows.count; i++) {
        const Window *one = &wr->view->windows.items[i];
        if (one->follows == seen->handle) return INFINITY;
        away2 = min(away2, distance2(table->places[row], scale(add(one->low, one->high), 0.5)));
    }
    bool fights = table->target != NO_FIELD && published_shown(table, row)[1 + table->target].value;
    f64 waited = wr->state->scans - seen_scan(wr->state, seen);
    return waited * (fights ? FIGHTER_WEIGHT : 1) / (1 + sqrt(away2) / HALVING_DISTANCE);
}

static int by_urgency(const void *left, const void *right) {
    const WaitingRow *a = left, *b = right;
    if (a->urgency != b->urgency) return a->urgency < b->urgency ? 1 : -1;
    return (a->seen > b->seen) - (a->seen < b->seen);
}

// About how many bytes a row's record would take.
static f64 size_of(const Writer *wr, Seen seen) {
    u8 *start = record_room(wr->state, wr->table, &wr->scratch->trial), *end;
    if (!start) return 0;
    if (!seen.told) return 1 + (f64)(entered_record(wr, start, &seen) - start);
    CompactChange change;
    end = change_record(wr, start, seen, changes_in(wr, &seen), &change);
    return (f64)((wr->has_slots ? record_compact_head(end, &seen, change, 0) : end + 1) - start);
}

// Marks the least urgent rows that do not fit. The followed actors and one more always go.
static void put_off_rows(const Writer *wr, Seen *kept, u32 count, f64 room, u8 *put_off) {
    ChangeScratch *scratch = wr->scratch;
    scratch->candidates.count = 0;
    for (Seen *seen = kept; seen < kept + count; seen++) {
        if (!seen->told || mask_any(changes_in(wr, seen)))
            LIST_PUSH(scratch, scratch->candidates, (WaitingRow){urgency_of(wr, seen), seen});
    }
    WaitingRow *candidates = scratch->candidates.items;
    size_t total = scratch->candidates.count, taken = 0;
    if (total) qsort(candidates, total, sizeof *candidates, by_urgency);
    for (bool owed = true; taken < total; taken++) {
        room -= size_of(wr, *candidates[taken].seen);
        if (room < 0 && !owed) break;
        owed = isinf(candidates[taken].urgency);
    }
    for (; taken < total; taken++) put_off[candidates[taken].seen - kept] = true;
}

static void remember(View *view, ViewTable *known, const Seen *kept, u32 count) {
    if (count > known->room) {
        // Little to spare, since a view of the whole world is large, and there may be many.
        u32 room = count + count / 16 + 32;
        free(known->items);
        known->items = malloc(room * sizeof *kept);
        view->out_of_memory |= !known->items;
        known->room = known->items ? room : 0;
    }
    known->count = count <= known->room ? count : 0;
    if (known->count) memcpy(known->items, kept, count * sizeof *kept);
}

static bool fit_shared(ChangeScratch *scratch, SharedChanges *shared, size_t rows) {
    if (rows <= shared->room) return true;
    release_shared(shared);
    shared->items = memory_reserve(2 * rows * sizeof *shared->items);
    shared->room = shared->items ? 2 * rows : 0;
    scratch->out_of_memory |= !shared->items;
    return shared->items;
}

static bool make_room(ChangeScratch *scratch, const View *view, u8 number) {
    size_t rows = view->state->tables[number].used;
    if (!LIST_FIT(scratch, scratch->marks, rows / 64 + 1) ||
        !LIST_FIT(scratch, scratch->kept, rows) || !LIST_FIT(scratch, scratch->put_off, rows) ||
        !LIST_FIT(scratch, scratch->rows, rows + 1) ||
        !LIST_FIT(scratch, scratch->by_slot, (size_t)view->slots + 1))
        return false;
    memset(scratch->marks.items, 0, (rows / 64 + 1) * sizeof(u64));
    return true;
}

void changes_write(ChangeScratch *scratch, View *view, u8 number, Section *parts, f64 room) {
    const PublishedTable *table = &view->state->tables[number];
    ViewTable *known = &view->tables[number];
    if (!table->used || !mask_any(known->fields) || table->x == NO_FIELD ||
        !make_room(scratch, view, number))
        return;
    view_mark_rows(view, number, scratch->marks.items);
    bool actors = number == TABLE_ACTORS;
    Writer wr = {.scratch = scratch,
                 .view = view,
                 .state = view->state,
                 .table = table,
                 .parts = parts,
                 .fields = known->fields,
                 .player = actors ? view->player : 0,
                 .has_slots = actors && view->encoding == ENCODING_COMPACT};
    wr.stamp = stamp_for(scratch, (ChangeKey){table, wr.fields, view->scan, view->encoding});
    if (!fit_shared(scratch, &scratch->shared[number], table->used)) return;
    wr.shared = scratch->shared[number].items;
    Seen *kept = scratch->kept.items;
    u32 count = merge(&wr, known, kept), slots = wr.has_slots ? view->slots : 0;
    u8 *put_off = memset(scratch->put_off.items, 0, count);
    if (room < INFINITY) put_off_rows(&wr, kept, count, room, put_off);

    for (u32 i = 0; view->limited && i < count; i++) prefetch_change(&wr, &kept[i]);

    // Compact changes go in the order of their slots, which is not that of their rows.
    u32 *by_slot = memset(scratch->by_slot.items, 0, slots * sizeof *by_slot);
    for (u32 i = 0; i < count; i++) {
        if (put_off[i]) continue;
        if (!kept[i].told) write_entered(&wr, &kept[i]), kept[i].scan = wr.state->scans & 0xFFFFFF;
        else if (wr.has_slots) by_slot[kept[i].slot] = i + 1;
        else write_change(&wr, &kept[i]);
    }
    for (u32 slot = 0; slot < slots; slot++) {
        if (by_slot[slot]) write_change(&wr, &kept[by_slot[slot] - 1]);
    }
    remember(view, known, kept, count);
}
