#include "viewers.h"

#include <stdlib.h>

#include "core/actors.h"
#include "core/workers.h"

Viewers viewers_of(const Published *state) {
    Viewers all = {.writer = gar_frame_writer_new()};
    for (u32 i = 0; i < VIEWERS; i++) {
        View *view = all.views[i] = gar_view_new(state, (u8)(i % ENCODINGS));
        for (u8 table = 0; table < STREAMED_TABLES; table++)
            gar_view_set_fields(view, table, mask_first(MAX_FIELDS));
        gar_view_set_events(view, "\1", 1, 0);
        if (i & 1) gar_view_add_area(view, 0, 0, 10, 20);
        if (i & 2) gar_view_set_budget(view, 3);
        if (i & 4) gar_view_set_player(view, "a", mask_first(MAX_FIELDS), i & 8);
    }
    return all;
}

u64 viewers_write(Viewers *all, f64 x, f64 y, f64 radius) {
    static const u8 BODY[] = {1, 2, 255, 3, 9, 9};
    LoggedEvent event = {1, 2, 0, sizeof BODY, 0, 1 + EVENT_HIT};
    EventBlock block = {&(EventPlaces){1, 1, 1, 1}, &event, BODY, 1, 1};
    EventWindow events = {(const EventBlock *[]){&block}, 1, 1, 1};
    for (u32 i = 0; i < VIEWERS; i += 5) gar_view_follow(all->views[i], 1, x, y, radius);
    u64 ends[VIEWERS], hash = 0;
    u32 threads = workers_count();
    gar_set_threads(2);
    for (u32 done = 0, count; done < VIEWERS; done += count) {
        count =
            gar_write_frames(all->writer, all->views + done, VIEWERS - done, &events, false, ends);
        for (u64 at = 0; at < ends[count - 1]; at++)
            hash = hash * 31 + gar_frame_bytes(all->writer)[at];
    }
    gar_set_threads(threads);
    return hash;
}

void viewers_damage(Viewers *all, Published *state, RelayWriter *relay, const Published *from,
                    u64 *stream) {
    size_t size = gar_relay_write(relay, from, &(RelayCursor){0});
    char *bytes = malloc(size);
    for (int round = 0; round < 8; round++) {
        memcpy(bytes, gar_relay_bytes(relay), size);
        for (int i = 0; i <= round; i++)
            bytes[(size_t)(gar_random_from(stream) * (f64)size)] =
                (char)(int)(gar_random_from(stream) * 256);
        gar_relay_read(state, bytes, size);
        viewers_write(all, 0, 0, 1);
    }
    free(bytes);
}

void viewers_free(Viewers *all) {
    for (u32 i = 0; i < VIEWERS; i++) gar_view_free(all->views[i]);
    gar_frame_writer_free(all->writer);
}
