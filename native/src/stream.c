#include "stream.h"

#include "angle.h"
#include "packing.h"
#include "world.h"

enum { SHAPE_NUMBERS = 5 };

struct View {
    Handle *seen[STREAMED_SHEETS];
    u32 rows[STREAMED_SHEETS], touched[STREAMED_SHEETS];
    u64 scan[STREAMED_SHEETS];
    f64 *shapes, slack;
    u32 shape_count;
    bool limited;
};

static size_t shown_bytes(const World *w, u8 sheet) {
    size_t each = w->stream.sources[sheet].count + 1;
    return gar_sheet_capacity(w, sheet) * each * sizeof(Shown);
}

void stream_free(World *w) {
    for (u8 sheet = 0; sheet < STREAMED_SHEETS; sheet++) {
        memory_release(w->stream.sources[sheet].shown, shown_bytes(w, sheet));
    }
    for (int part = 0; part < PARTS; part++) free(w->stream.parts[part].items);
}

bool gar_word_set(World *w, u32 list, u32 index, const char *word) {
    if (list >= WORD_LISTS || index >= MAX_WORDS || strlen(word) >= NAME_BYTES) return false;
    strcpy(w->stream.words[list * MAX_WORDS + index].text, word);
    return true;
}

static bool suits(u8 kind, const Column *column) {
    if (kind == FIELD_CONSTANT) return true;
    if (!column || column->each != 1) return false;
    switch (kind) {
    case FIELD_ID: return column->format == 'Q';
    case FIELD_X:
    case FIELD_Y:
    case FIELD_ANGLE: return column->format == 'V';
    case FIELD_NUMBER: return column->format == 'f';
    case FIELD_NAME: return column->format == 'S';
    default: return kind < FIELD_KINDS && strchr("BHI", column->format);
    }
}

bool gar_field_add(World *w, u8 sheet, const char *name, u8 kind, const Column *column, u32 list,
                   u32 word) {
    if (sheet >= STREAMED_SHEETS || !suits(kind, column) || list >= WORD_LISTS) return false;
    Source *source = &w->stream.sources[sheet];
    if (source->shown || source->count == MAX_FIELDS || (column && column->sheet != sheet))
        return false;
    if (!source->count && kind != FIELD_ID) return false;
    Field *field = &source->fields[source->count++];
    *field = (Field){.column = column, .list = list, .word = word, .kind = kind};
    if (column) field->data = gar_column_data(w, column);
    strncpy(field->name.text, name, NAME_BYTES - 1);
    return true;
}

bool gar_stream_set_places(World *w, u8 sheet, const Column *column) {
    if (sheet >= STREAMED_SHEETS || !suits(FIELD_X, column) || column->sheet != sheet) return false;
    w->stream.sources[sheet].places = column;
    return true;
}

static const void *cell_at(const Field *field, u32 row) {
    return field->data + (size_t)row * field->column->stride;
}

static i64 rounded(f64 value, f64 per_unit) {
    f64 scaled = clamp(value * per_unit, -1e15, 1e15);
    return (i64)(scaled + (scaled < 0 ? -0.5 : 0.5));
}

static i64 read_field(const Field *field, u32 row) {
    if (field->kind == FIELD_CONSTANT) return field->word;
    const void *cell = cell_at(field, row);
    const Vec *pair = cell;
    switch (field->kind) {
    case FIELD_ID: return (i64)id_of(*(const Handle *)cell);
    case FIELD_X: return rounded(pair->x, 1000);
    case FIELD_Y: return rounded(pair->y, 1000);
    case FIELD_NUMBER: return rounded(*(const f32 *)cell, 1000);
    case FIELD_ANGLE: return rounded(gar_angle_of(pair->x, pair->y), 100) % 36000;
    case FIELD_NAME: return 0;
    default: break;
    }
    u32 size = field->column->size;
    return size == 1 ? *(const u8 *)cell : size == 2 ? *(const u16 *)cell : *(const u32 *)cell;
}

static u8 *write_field(const World *w, u8 *out, const Field *field, u32 row, i64 value) {
    out = pack_name(out, &field->name);
    switch (field->kind) {
    case FIELD_ID:
    case FIELD_OPTIONAL: return value ? pack_whole(out, (u64)value) : pack_nil(out);
    case FIELD_WHOLE: return pack_whole(out, (u64)value);
    case FIELD_ANGLE: return pack_number(out, (f64)value / 100);
    case FIELD_FLAG: return pack_bool(out, value);
    case FIELD_SECONDS: return pack_number(out, (f64)rounded((f64)value * w->dt, 1000) / 1000);
    case FIELD_NAME: return pack_name(out, cell_at(field, row));
    case FIELD_WORDS:
        out = pack_big_endian(out, (u8)(0x90 + __builtin_popcount((u8)value)), 0, 0);
        for (u32 bit = 0; bit < WORDS_IN_A_SET; bit++) {
            if (value >> bit & 1)
                out = pack_name(out, &w->stream.words[field->list * MAX_WORDS + bit]);
        }
        return out;
    case FIELD_CONSTANT:
    case FIELD_WORD:
        if (value >= MAX_WORDS) return pack_nil(out);
        return pack_name(out, &w->stream.words[field->list * MAX_WORDS + value]);
    default: return pack_number(out, (f64)value / 1000);
    }
}

static Handle handle_at(const Source *source, u32 row) {
    return *(const Handle *)cell_at(&source->fields[0], row);
}

void gar_stream_scan(World *w) {
    u64 scan = ++w->stream.scans;
    for (u8 sheet = 0; sheet < STREAMED_SHEETS; sheet++) {
        Source *source = &w->stream.sources[sheet];
        if (!source->count) continue;
        if (!source->shown && !(source->shown = memory_reserve(shown_bytes(w, sheet)))) {
            w->starved = true;
            continue;
        }
        for (u32 row = 0; row < w->used[sheet]; row++) {
            if (!handle_at(source, row)) continue;
            Shown *summary = &source->shown[(size_t)row * (source->count + 1)],
                  *shown = summary + 1;
            for (u32 i = 0; i < source->count; i++) {
                i64 value = read_field(&source->fields[i], row);
                if (value == shown[i].value) continue;
                shown[i] = (Shown){value, scan};
                summary->changed_in = scan;
            }
        }
    }
}

View *gar_view_new(const World *w) {
    View *view = calloc(1, sizeof *view);
    for (u8 sheet = 0; view && sheet < STREAMED_SHEETS; sheet++) {
        view->rows[sheet] = gar_sheet_capacity(w, sheet);
        view->seen[sheet] = memory_reserve(view->rows[sheet] * sizeof(Handle));
        if (view->seen[sheet]) continue;
        gar_view_free(view);
        return NULL;
    }
    return view;
}

void gar_view_free(View *view) {
    if (!view) return;
    for (int sheet = 0; sheet < STREAMED_SHEETS; sheet++) {
        memory_release(view->seen[sheet], view->rows[sheet] * sizeof(Handle));
    }
    free(view->shapes);
    free(view);
}

void gar_view_reset(View *view) {
    for (int sheet = 0; sheet < STREAMED_SHEETS; sheet++) {
        memset(view->seen[sheet], 0, view->touched[sheet] * sizeof(Handle));
    }
}

bool gar_view_set_shapes(View *view, const f64 *shapes, u32 count, f64 slack) {
    size_t bytes = (size_t)count * SHAPE_NUMBERS * sizeof(f64);
    if (count > view->shape_count) {
        f64 *larger = realloc(view->shapes, bytes);
        if (!larger) return false;
        view->shapes = larger;
    }
    if (count) memcpy(view->shapes, shapes, bytes);
    view->shape_count = count;
    view->slack = slack;
    view->limited = true;
    return true;
}

static bool takes_in(const View *view, Vec at, f64 slack) {
    for (u32 i = 0; i < view->shape_count; i++) {
        const f64 *shape = &view->shapes[i * SHAPE_NUMBERS];
        Vec nearest = vec(clamp(at.x, shape[0], shape[2]), clamp(at.y, shape[1], shape[3]));
        if (distance2(at, nearest) <= square(shape[4] + slack)) return true;
    }
    return !view->limited;
}

// Makes room for one more item, and returns where it starts.
static u8 *begin_item(World *w, u8 part, u32 fields) {
    size_t size = w->stream.parts[part].count;
    if (!LIST_FIT(w, w->stream.parts[part],
                  size + ((WORDS_IN_A_SET + 1) * fields + 1) * LONGEST_PACKED_VALUE))
        return NULL;
    return w->stream.parts[part].items + size;
}

static void end_item(World *w, u8 part, const u8 *end) {
    w->stream.parts[part].count = (size_t)(end - w->stream.parts[part].items);
    w->stream.items[part]++;
}

static void clear_parts(World *w) {
    for (int part = 0; part < PARTS; part++)
        w->stream.parts[part].count = w->stream.items[part] = 0;
}

static void write_whole(World *w, const Source *source, u32 row) {
    u8 *out = begin_item(w, PART_ENTERED, source->count);
    if (!out) return;
    out = pack_map(out, source->count);
    for (const Field *field = source->fields; field < source->fields + source->count; field++) {
        out = write_field(w, out, field, row, read_field(field, row));
    }
    end_item(w, PART_ENTERED, out);
}

static void write_changes(World *w, const Source *source, u32 row, u64 since) {
    const Shown *summary = &source->shown[(size_t)row * (source->count + 1)], *shown = summary + 1;
    if (summary->changed_in <= since) return;
    u8 *out = begin_item(w, PART_CHANGED, source->count);
    if (!out) return;
    u32 count = 1;
    for (u32 i = 1; i < source->count; i++) count += shown[i].changed_in > since;
    out = pack_map(out, count);
    for (u32 i = 0; i < source->count; i++) {
        if (i && shown[i].changed_in <= since) continue;
        out = write_field(w, out, &source->fields[i], row, shown[i].value);
    }
    end_item(w, PART_CHANGED, out);
}

void gar_stream_frame(World *w, View *view, u8 sheet) {
    clear_parts(w);
    if (sheet >= STREAMED_SHEETS || w->used[sheet] > view->rows[sheet]) return;
    const Source *source = &w->stream.sources[sheet];
    if (!source->shown || !source->places) return;
    const char *places = gar_column_data(w, source->places);
    for (u32 row = 0; row < w->used[sheet]; row++) {
        Handle now = handle_at(source, row), *seen = &view->seen[sheet][row];
        const Vec *at = (const Vec *)(const void *)(places + (size_t)row * source->places->stride);
        if (now && !takes_in(view, *at, now == *seen ? view->slack : 0)) now = 0;
        if (now == *seen) {
            if (now) write_changes(w, source, row, view->scan[sheet]);
            continue;
        }
        u8 *out = *seen ? begin_item(w, PART_LEFT, 0) : NULL;
        if (out) end_item(w, PART_LEFT, pack_whole(out, id_of(*seen)));
        if (now) write_whole(w, source, row);
        *seen = now;
    }
    view->touched[sheet] = w->used[sheet];
    view->scan[sheet] = w->stream.scans;
}

void gar_stream_rows(World *w, u8 sheet, i64 row) {
    clear_parts(w);
    if (sheet >= STREAMED_SHEETS || !w->stream.sources[sheet].count) return;
    const Source *source = &w->stream.sources[sheet];
    for (i64 at = row < 0 ? 0 : row; at < w->used[sheet] && (row < 0 || at == row); at++) {
        if (handle_at(source, (u32)at)) write_whole(w, source, (u32)at);
    }
}

const u8 *gar_part_bytes(const World *w, u8 part) { return w->stream.parts[part % PARTS].items; }
size_t gar_part_size(const World *w, u8 part) { return w->stream.parts[part % PARTS].count; }
u32 gar_part_items(const World *w, u8 part) { return w->stream.items[part % PARTS]; }
