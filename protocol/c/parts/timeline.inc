// ---- The drawn tick, and poses -----------------------------------------------------------------

static void set_time(GarrisonClient *client, double now) {
    Timeline *line = &client->timeline;
    double share =
        line->interval > 0 ? (now - line->arrived) / (FRAMES_BEHIND * line->interval) : 1;
    client->now = now;
    line->drawn = line->ticks[0];
    if (share < 1) line->drawn = line->start + (line->ticks[0] - line->start) * larger(share, 0);
}

static void cut_timeline(Timeline *line, double tick) {
    line->ticks[0] = line->ticks[1] = line->ticks[2] = line->start = line->drawn = tick;
    line->interval = 0;
    line->cut_in = ++line->frame;
}

// Sets the clock for a frame that has just arrived.
static void advance_timeline(GarrisonClient *client, double tick, bool is_cut) {
    Timeline *line = &client->timeline;
    double rate = client->schema->rate, elapsed = tick - line->ticks[0];
    if (is_cut || !line->running || elapsed < 0 || elapsed > CUT_SECONDS * rate) {
        cut_timeline(line, tick);
        line->running = true;
    } else if (elapsed > 0) {
        double nominal = elapsed / rate, interval = line->interval;
        if (interval > 0)
            interval += (smaller(client->now - line->arrived, 2 * interval + 0.01) - interval) / 4;
        else interval = nominal;
        line->interval = clamp(interval, 0.001, larger(nominal, 0.3));
        line->arrived = client->now;
        line->start = line->drawn = larger(line->drawn, line->ticks[1]);
        line->ticks[2] = line->ticks[1];
        line->ticks[1] = line->ticks[0];
        line->ticks[0] = tick;
        line->frame++;
    }
}

// The record's sample in the frame that is `back` before the latest.
static const Sample *sample_at(const Timeline *line, const GarrisonRecord *record, unsigned back) {
    uint64_t age = line->frame - record->sampled_in;
    return &record->samples[age < back ? back - age : 0];
}

static void take_sample(const Timeline *line, GarrisonRecord *record) {
    if (!GARRISON_KEEPS_POSES) return;
    const Fields *fields = &record->fields;
    const Byte *roles = fields->table->roles;
    Sample *samples = record->samples;
    samples[2] = *sample_at(line, record, 2);
    samples[1] = *sample_at(line, record, 1);
    samples[0].x = cell_number(fields, roles[ROLE_X]);
    samples[0].y = cell_number(fields, roles[ROLE_Y]);
    samples[0].z = cell_number(fields, roles[ROLE_Z]);
    samples[0].teleports = cell_number(fields, roles[ROLE_TELEPORTS]);
    samples[0].heading = (float)cell_number(fields, roles[ROLE_HEADING]);
    samples[0].look = (float)cell_number(fields, roles[ROLE_LOOK]);
    if (record->entered_in == line->frame) samples[2] = samples[1] = samples[0];
    record->sampled_in = line->frame;
}

static double gap(double a, double b) { return a < b ? b - a : a - b; }
static double blend(double from, double to, double share) { return from + (to - from) * share; }

static double blend_degrees(float from, float to, double share) {
    return (double)from + (wrap_degrees((double)to - (double)from + 180) - 180) * share;
}

GarrisonPose garrison_pose(const GarrisonClient *client, const GarrisonRecord *record) {
    const Timeline *line = &client->timeline;
    unsigned later = line->drawn < line->ticks[1] ? 1 : 0;
    const Sample *from = sample_at(line, record, later + 1), *to = sample_at(line, record, later);
    double ticks = line->ticks[later] - line->ticks[later + 1], share = 0;
    double moved = gap(from->x, to->x) + gap(from->y, to->y) + gap(from->z, to->z);
    if (line->drawn >= line->ticks[later]) {
        from = to;
    } else if (gap(from->teleports, to->teleports) < 0.5 &&
               moved <= TELEPORT_SPEED * ticks / record->fields.words->schema->rate) {
        share = (line->drawn - line->ticks[later + 1]) / ticks;
    }
    GarrisonVec at = vec(blend(from->x, to->x, share), blend(from->y, to->y, share),
                         blend(from->z, to->z, share));
    GarrisonPose pose = {
        garrison_to_engine(client->axes, at),
        garrison_to_yaw(client->axes, blend_degrees(from->heading, to->heading, share)),
        garrison_to_yaw(client->axes, blend_degrees(from->look, to->look, share))};
    return pose;
}

int64_t garrison_tick(const GarrisonClient *client) { return (int64_t)client->timeline.ticks[0]; }
double garrison_drawn_tick(const GarrisonClient *client) { return client->timeline.drawn; }
