// Sounds: they wait in a table, and are heard at the start of the next refresh of the senses.
#pragma once

#include "base.h"

// [python]
// The maker may be 0. False if the place is off the map or the table is full.
bool gar_sound(World *w, u8 kind, f64 x, f64 y, f64 radius, Handle maker, bool routine);
// Lists, by slot, the NPCs who are not fighting, would hear a sound, and have any of these
// interpreters, if some are given. With a `friend`, only its allies.
u32 gar_earshot(World *w, f64 x, f64 y, f64 radius, u32 interpreters, Handle friend);
// Makes the answer the x, y, radius, kind and tick of a recent sound, the latest first.
bool gar_echo(World *w, u32 index);
// [/python]

// A sound of an actor's own. In a throng most are lost in the din, so that what each hears stays
// bounded however many there are.
void sound_from(World *w, u32 slot, u8 kind, f64 radius, bool routine);
void hearing_footstep(World *w, u32 slot);
bool hearing_reaches(const World *w, u32 listener, Vec at, f64 radius);
void hearing_spread_sounds(World *w);
