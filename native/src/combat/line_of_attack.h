// Whether walls, heights and friends let an NPC hit or see its target.
#pragma once

#include "core/world.h"
#include "map/stature.h"

// [python]
// Whether walls and heights would let the actor see its target's last known position from (x, y,
// z). False if it has no living target.
bool gar_sees_target_from(World *w, Handle actor, f64 x, f64 y, f64 z);
// [/python]

// A body as a shot sees it. `height` and `eye` are metres above its feet.
typedef struct {
    Spot feet;
    f64 height, eye;
} Figure;

// Where a shot leaves from and what it is aimed at, with their true heights.
typedef struct {
    Spot muzzle, mark;
} LineOfFire;

static inline Figure figure_of(const World *w, u32 slot) {
    const TypeTuning *is = &type_of(w, slot)->is;
    f64 share = stature_share(w, slot);
    return (Figure){spot(w->bodies[slot].at, feet_z(w, slot)), is->height * share, is->eye * share};
}

// The actor as it would be in a Posture, on the ground at `place`.
static inline Figure figure_at(const World *w, u32 slot, Spot place, u8 posture) {
    const TypeTuning *is = &type_of(w, slot)->is;
    f64 share = is->posture_heights[posture];
    return (Figure){place, is->height * share, is->eye * share};
}

// The point at this share of a figure's height.
static inline Spot figure_point(Figure figure, f64 share) {
    return spot(figure.feet.at, figure.feet.z + figure.height * share);
}

static inline Spot figure_eyes(Figure figure) {
    return spot(figure.feet.at, figure.feet.z + figure.eye);
}

// The z at which the actor would aim at `other` in the open.
static inline f64 aim_height(const World *w, u32 slot, u32 other) {
    return figure_point(figure_of(w, other), weapon_of(w, slot)->is.aim_point).z;
}

// Whether a shot from `slot` passes through `other`. It passes through the shooter's own pack, so
// that the back row can shoot.
static inline bool projectile_ignores(const World *w, u32 slot, u32 other) {
    return w->targeting[slot].pack && w->targeting[slot].pack == w->targeting[other].pack;
}

// Whether walls and heights let a blow from `slot` reach `other`. Range is not tested.
bool has_line_of_attack(const World *w, u32 slot, u32 other);
// Finds a line or an arc that no wall stops. The shooter aims higher than its weapon's `aim_point`,
// or raises the weapon to its eye, if it must. If there is none, `line` is the one for the open.
bool find_line_of_fire(const World *w, const WeaponTuning *weapon, u8 mode, Figure shooter,
                       Figure target, LineOfFire *line);
// A player's shot goes where it is aimed, at this share of the target's height. On a level with
// floors or from a mesh, the weapon is raised to the eye if that clears a parapet.
LineOfFire players_line(const World *w, Figure shooter, Figure target, f64 share);
// Whether this shot or lunge, or its blast, would endanger the actor or any that is not hostile.
// Overwrites World.gathered.
bool endangers_friend(World *w, u32 slot, const WeaponTuning *weapon, LineOfFire line);
// Whether walls would keep the shots of `shooter` off a figure's chest.
bool is_covered_from(const World *w, Figure figure, Figure shooter);
// As gar_sees_target_from, for an actor that is known to have a target.
bool sees_target_from(const World *w, u32 slot, Spot place);
