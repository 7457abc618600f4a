// ---- Comparing a mirror with the server's list of actors ----------------------------------------

// What rounding may change, in metres and degrees; and how far past the radius an actor may stay.
#define TOLERANCE 0.0101
#define ANGLE_TOLERANCE 0.72
#define LINGER 1.0

static bool values_agree(GarrisonValue own, GarrisonValue true_value, double tolerance) {
    if (own.type != true_value.type || own.size != true_value.size) return false;
    if (own.type == GARRISON_TEXT) return memcmp(own.text, true_value.text, own.size) == 0;
    GarrisonValue item = garrison_first(own), other = garrison_first(true_value);
    for (; item.type; item = garrison_next(item), other = garrison_next(other)) {
        if (!values_agree(item, *item.key ? garrison_get(true_value, item.key) : other, 0))
            return false;
    }
    return gap(own.number, true_value.number) <= tolerance;
}

static bool field_agrees(const GarrisonRecord *record, GarrisonValue field) {
    GarrisonValue own = garrison_field(record, field.key);
    if (own.type == GARRISON_NUMBER && (same(field.key, "heading") || same(field.key, "look")))
        return gap(wrap_degrees(own.number - field.number + 180), 180) <= ANGLE_TOLERANCE;
    return values_agree(own, field, TOLERANCE);
}

// Whether a point is nearer to the centre than `radius`.
static bool is_within(GarrisonValue x, GarrisonValue y, GarrisonVec centre, double radius) {
    double east = x.number - centre.x, south = y.number - centre.y;
    return radius > 0 && east * east + south * south < radius * radius;
}

static bool wrong(FrameReader *reader, int64_t actor, const char *what, const char *field) {
    reader->fault.code = NULL;
    return fail(&reader->fault, INVALID, "the mirror of actor %lld at tick %lld: actor %lld %s%s",
                (long long)reader->actor, (long long)garrison_tick(reader->client),
                (long long)actor, what, field);
}

// Marks the actor's record with the number of this check.
static bool check_actor(FrameReader *reader, GarrisonValue actor, GarrisonVec centre) {
    int64_t id = garrison_get(actor, "id").integer;
    GarrisonRecord *record = garrison_find_actor(reader->client, id);
    GarrisonValue x = garrison_get(actor, "x"), y = garrison_get(actor, "y");
    if (!record)
        return !is_within(x, y, centre, reader->radius - TOLERANCE) ||
               wrong(reader, id, "is missing", "");
    if (!is_within(x, y, centre, reader->radius + LINGER + TOLERANCE))
        return wrong(reader, id, "is out of range", "");
    garrison_set_user_data(record, (void *)(intptr_t)reader->checks);
    for (GarrisonValue field = garrison_first(actor); field.type; field = garrison_next(field)) {
        if (!field_agrees(record, field)) return wrong(reader, id, "has the wrong ", field.key);
    }
    return true;
}

// A player's list lacks the actors that linger just past its radius.
static bool may_be_unlisted(const FrameReader *reader, const GarrisonRecord *record,
                            GarrisonVec centre) {
    GarrisonValue x = garrison_field(record, "x"), y = garrison_field(record, "y");
    return reader->is_player && !is_within(x, y, centre, reader->radius - 2 * TOLERANCE) &&
           is_within(x, y, centre, reader->radius + LINGER + 2 * TOLERANCE);
}

// Whether the mirror has every actor in range, none out of range, and the right fields.
static bool check_mirror(FrameReader *reader, GarrisonValue truth) {
    GarrisonValue actor = garrison_first(truth);
    while (actor.type && garrison_get(actor, "id").integer != reader->actor)
        actor = garrison_next(actor);
    if (!actor.type) return wrong(reader, reader->actor, "is not in the server's list", "");
    GarrisonVec centre = vec(garrison_get(actor, "x").number, garrison_get(actor, "y").number, 0);
    for (actor = garrison_first(truth); actor.type; actor = garrison_next(actor)) {
        if (!check_actor(reader, actor, centre)) return false;
    }
    const GarrisonRecord *record = garrison_first_actor(reader->client);
    for (; record; record = garrison_next_record(record)) {
        if ((intptr_t)garrison_user_data(record) != reader->checks &&
            !may_be_unlisted(reader, record, centre))
            return wrong(reader, garrison_id(record), "is not in the server's list", "");
    }
    return true;
}
