// The last few sounds, kept only for debug views.
#pragma once

#include "core/world_rows.h"

// [python]
// Records a sound for debug views. No actor hears it.
void gar_recent_sound_add(World *w, u8 kind, f64 x, f64 y, f64 z, f64 radius);
typedef struct {
    f64 x, y, z, radius;
    u32 kind, tick;
} SoundRecord;
// How many recent sounds are recorded: at most RECENT_SOUNDS.
u32 gar_recent_sound_count(const World *w);
// One recent sound. The latest has the index 0. All zeros past the last.
SoundRecord gar_recent_sound(const World *w, u32 index);
// [/python]

// Records a sound of this tick, in place of the oldest.
void recent_sounds_note(World *w, const Sound *sound);
