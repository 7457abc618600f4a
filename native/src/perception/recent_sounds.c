#include "perception/recent_sounds.h"

#include "core/world.h"

void recent_sounds_note(World *w, const Sound *sound) {
    w->recent_sounds[w->recent_sound_count++ % RECENT_SOUNDS] =
        (RecentSound){*sound, w->clock.tick};
}

void gar_recent_sound_add(World *w, u8 kind, f64 x, f64 y, f64 z, f64 radius) {
    if (kind >= SOUNDS || !is_on_the_map(w, vec(x, y)) || !is_sane(radius)) return;
    Sound sound = {
        .at = vec(x, y), .z = (f32)spot_given(w, x, y, z).z, .radius = (f32)radius, .kind = kind};
    recent_sounds_note(w, &sound);
}

u32 gar_recent_sound_count(const World *w) {
    return w->recent_sound_count < RECENT_SOUNDS ? w->recent_sound_count : RECENT_SOUNDS;
}

SoundRecord gar_recent_sound(const World *w, u32 index) {
    if (index >= gar_recent_sound_count(w)) return (SoundRecord){0};
    const RecentSound *recent =
        &w->recent_sounds[(w->recent_sound_count - 1 - index) % RECENT_SOUNDS];
    const Sound *sound = &recent->sound;
    return (SoundRecord){sound->at.x,   sound->at.y, sound->z,
                         sound->radius, sound->kind, recent->tick};
}
