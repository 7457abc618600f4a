#include "perception/talk.h"

#include "core/neighbours.h"
#include "core/parallel.h"
#include "core/world.h"
#include "perception/facts.h"
#include "perception/range.h"

typedef struct {
    u32 slot, now;
    u16 line;
} Speech;

static bool has_just_spoken(const World *w, u32 other, const void *context) {
    const Speech *speech = context;
    const History *theirs = &w->histories[other];
    if (!theirs->said_at || relation_of(w, speech->slot, other) != RELATION_ALLIED) return false;
    if (storeys_apart(&w->map, w->bodies[speech->slot].z, w->bodies[other].z)) return false;
    const TypeTuning *is = &type_of(w, speech->slot)->is;
    return speech->now - theirs->said_at <
           (theirs->said == speech->line ? is->same_line_ticks : is->any_line_ticks);
}

bool gar_speak(World *w, Handle actor, u16 line) {
    if (!is_alive(w, actor) || type_of(w, slot_of(actor))->is.silent) return false;
    u32 slot = slot_of(actor), now = w->clock.tick + 1; // 0 is never
    if (is_dazed(w, slot)) return false;
    const TypeTuning *is = &type_of(w, slot)->is;
    History *history = &w->histories[slot];
    if (history->said_at && now - history->said_at < is->talk_ticks) return false;
    if (neighbours_any(w, w->bodies[slot].at, is->talk_radius, has_just_spoken,
                       &(Speech){slot, now, line}))
        return false;
    history->said_at = now;
    history->said = line;
    return true;
}

static void list_greeters(void *world, u32 first, u32 end) {
    World *w = world;
    for (u32 i = first; i < end; i++) {
        u32 slot = w->lookers.items[i];
        if (!w->combat_stats[slot].greets || !w->identities[slot].alive ||
            w->minds[slot].alert > ALERT_LOW)
            continue;
        for (int n = w->minds[slot].enemies; n < w->minds[slot].enemies + w->minds[slot].friends;
             n++) {
            const Fact *fact = fact_at(w, slot, n);
            if (!fact->player || !fact->visible || !is_alive(w, fact->who)) continue;
            if (range2_between(&w->map, spot_of(w, slot), spot_of(w, slot_of(fact->who))) >
                square(type_of(w, slot)->is.greeting_range))
                continue;
            list_actor(w, slot, slot_of(fact->who));
            break;
        }
    }
}

u32 gar_greetings_due(World *w) { return parallel_for_lookers(w, list_greeters); }
