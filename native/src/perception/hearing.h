// Sounds: they wait in a table, and are heard at the start of the next refresh of the senses.
#pragma once

#include "core/base.h"

// [python]
// The maker may be 0. False if the place is off the map or the table is full.
bool gar_sound(World *w, u8 kind, f64 x, f64 y, f64 radius, Handle maker, bool routine);
// Lists, by slot, the NPCs who are not fighting, would hear a sound, and have any of these
// interpreters, if some are given. With a `friend`, only its allies.
u32 gar_earshot(World *w, f64 x, f64 y, f64 radius, u32 interpreters, Handle friend);

// These three are for a call that reaches too many to be heard in one tick.
// Lists, by slot, those who would hear it but for walls. With interpreters, as gar_earshot does.
u32 gar_within_hearing(World *w, f64 x, f64 y, f64 radius, u32 interpreters);
// Whether it is not fighting, and would hear that.
bool gar_in_earshot(World *w, Handle actor, f64 x, f64 y, f64 radius);
// Has it hear a sound at once, if it can, and returns whether it took notice.
bool gar_hear(World *w, Handle actor, u8 kind, f64 x, f64 y, f64 radius, Handle maker);

void gar_recent_sound_add(World *w, u8 kind, f64 x, f64 y, f64 radius);
typedef struct {
    f64 x, y, radius;
    u32 kind, tick;
} SoundRecord;
u32 gar_recent_sound_count(const World *w);
// The latest has the index 0. All zeros past the last.
SoundRecord gar_recent_sound(const World *w, u32 index);
// [/python]

// A sound of an actor's own. In a throng most are lost in the din, so that what each hears stays
// bounded however many there are.
void sound_from(World *w, u32 slot, u8 kind, f64 radius, bool routine);
void hearing_footstep(World *w, u32 slot);
bool hearing_reaches(const World *w, u32 listener, Vec at, f64 radius);
void hearing_spread_sounds(World *w);
