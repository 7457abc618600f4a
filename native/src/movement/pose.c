#include "movement/pose.h"

#include "core/world.h"

bool gar_set_posture(World *w, Handle actor, u8 posture, bool own) {
    if (!is_alive(w, actor) || posture >= POSTURES) return false;
    w->clock.posed |= posture != POSTURE_STAND;
    if (!w->clock.posed) return true;
    Pose *pose = &w->poses[slot_of(actor)];
    pose->posture = posture;
    if (own) pose->own_posture = posture;
    return true;
}

bool gar_set_lift_and_pitch(World *w, Handle actor, f64 lift, f64 pitch) {
    if (!is_alive(w, actor) || lift < 0 || lift > -NO_FLOOR || fabs(pitch) > 90) return false;
    w->clock.posed = true;
    if (!isnan(lift)) w->poses[slot_of(actor)].lift = (f32)lift;
    if (!isnan(pitch)) w->poses[slot_of(actor)].pitch = (f32)pitch;
    return true;
}

bool gar_set_visibility(World *w, Handle actor, f64 visibility) {
    if (!is_present(w, actor) || visibility < 0 || visibility > 1) return false;
    bool given = visibility >= 0;
    w->clock.lit |= given;
    if (!w->clock.lit) return true;
    Pose *pose = &w->poses[slot_of(actor)];
    pose->shade_given = given;
    if (given) pose->shade = (f32)(1 - visibility);
    return true;
}

bool gar_set_torch(World *w, Handle actor, f64 radius) {
    if (!is_present(w, actor) || !(radius >= 0 && radius <= MAX_LIGHT_RADIUS)) return false;
    if (radius > 0) w->clock.posed = w->clock.torches = true;
    if (w->clock.torches) w->poses[slot_of(actor)].torch = (f32)radius;
    return true;
}
