// ---- The shapes of events ----------------------------------------------------------------------
//
// In Schema.shapes, a shape is its kind as a tape's text, a byte that counts its fields, and the
// fields. Each is its name as a tape's text, a byte for its kind, and any scale as a double.

// In the order of the names in read_shape_field. A kind from a later version is SHAPE_WHOLE.
enum { SHAPE_NUMBER, SHAPE_POINT, SHAPE_OPTIONAL, SHAPE_FLAG, SHAPE_TEXT, SHAPE_WHOLE };

static bool has_scale(unsigned kind) { return kind == SHAPE_NUMBER || kind == SHAPE_POINT; }

static bool read_shape_name(Memory *memory, Buffer *shapes, GarrisonValue name) {
    if (name.type != GARRISON_TEXT || name.size > MAX_SHAPE_NAME_BYTES) return false;
    tape_text(memory, shapes, TAG_TEXT, name.text, name.size);
    return true;
}

static bool read_shape_field(Memory *memory, Buffer *shapes, GarrisonValue field) {
    static const char *const NAMES[] = {"number", "point", "optional", "flag", "text"};
    unsigned kind = index_of(garrison_get(field, "kind").text, NAMES, SHAPE_WHOLE);
    double scale = garrison_get(field, "scale").number;
    if (!read_shape_name(memory, shapes, garrison_get(field, "name"))) return false;
    append_byte(memory, shapes, kind);
    if (!has_scale(kind)) return true;
    append(memory, shapes, &scale, sizeof scale);
    return scale > 0;
}

static bool read_shape(Memory *memory, Buffer *shapes, GarrisonValue shape) {
    GarrisonValue fields = garrison_get(shape, "fields");
    if (fields.type != GARRISON_LIST || fields.size > MAX_FIELDS) return false;
    if (!read_shape_name(memory, shapes, garrison_get(shape, "kind"))) return false;
    append_byte(memory, shapes, (unsigned)fields.size);
    for (GarrisonValue field = garrison_first(fields); field.type; field = garrison_next(field)) {
        if (!read_shape_field(memory, shapes, field)) return false;
    }
    return true;
}

static bool read_shapes(GarrisonClient *client, Schema *schema, GarrisonValue shapes) {
    schema->has_shapes = shapes.type == GARRISON_LIST;
    for (GarrisonValue shape = garrison_first(shapes); shape.type; shape = garrison_next(shape)) {
        uint32_t start = (uint32_t)schema->shapes.size;
        append(&client->memory, &schema->shape_starts, &start, sizeof start);
        if (read_shape(&client->memory, &schema->shapes, shape)) continue;
        return fail(&client->fault, BAD_FRAME,
                    "welcome: shapes: each needs a kind and up to %u fields, with names of up to "
                    "%u bytes and scales above 0",
                    MAX_FIELDS, MAX_SHAPE_NAME_BYTES);
    }
    return !(schema->shapes.failed || schema->shape_starts.failed) || no_memory(client);
}
