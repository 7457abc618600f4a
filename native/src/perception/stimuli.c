#include "perception/stimuli.h"

bool notice(World *w, u32 slot, enum Stimulus stimulus, Handle who, Spot at) {
    if (is_engaged_or_in_group(w, slot) || is_unconscious(w, slot)) return false;
    Attention *attention = &w->attentions[slot];
    const TypeTuning *is = &type_of(w, slot)->is;
    u32 quiet = stimulus == STIMULUS_ALLY_NOISE ? is->ally_noise_ticks : is->notice_ticks;
    bool fresh = w->minds[slot].alert_triggers & TRIGGER_NOTICED ||
                 w->clock.tick - attention->noticed_at < quiet;
    if (fresh && stimulus <= attention->stimulus) return false;
    attention->stimulus = (u8)stimulus;
    attention->who = who;
    attention->x = (f32)(at.at.x - w->map.origin.x);
    attention->y = (f32)(at.at.y - w->map.origin.y);
    attention->z = (f32)at.z;
    attention->noticed_at = w->clock.tick;
    w->minds[slot].alert_triggers |= TRIGGER_NOTICED;
    return true;
}

bool count_faint_stimulus(World *w, u32 slot) {
    const TypeTuning *is = &type_of(w, slot)->is;
    if (!(is->interpreters & INTERPRETER_DELAYED_DISTURBANCE)) return false;
    Attention *attention = &w->attentions[slot];
    u32 now = w->clock.tick, gap = now - attention->faint_at;
    if (!attention->faint_at || (gap > is->patience_ticks && gap > is->patience_gap_ticks))
        attention->faint_since = now;
    attention->faint_at = now;
    return now - attention->faint_since >= is->patience_ticks;
}

bool notice_enemy(World *w, u32 slot, enum Stimulus stimulus, Handle who, Spot at) {
    if (is_engaged_or_in_group(w, slot)) return false;
    bool at_once = type_of(w, slot)->is.interpreters & INTERPRETER_ENEMY_DISTURBANCE;
    return (at_once || count_faint_stimulus(w, slot)) && notice(w, slot, stimulus, who, at);
}

bool notice_presence(World *w, u32 slot, enum Stimulus stimulus, const Fact *fact, Spot at) {
    if (fact->standing == STANDING_SHUNNED) return false;
    if (fact->out_of_reach) {
        u32 look = w->settings.look_ticks,
            looks = (type_of(w, slot)->is.recheck_ticks + look - 1) / look;
        if (!is_due(w, slot, looks * look) || w->minds[slot].alert_triggers & TRIGGER_NOTICED)
            return false;
    }
    return notice_enemy(w, slot, stimulus, fact->who, at);
}
