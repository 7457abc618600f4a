// The columns of an NPC's cover, of the fire that it is under, and of the places that it has
// claimed or searched. They are declared as in actor_rows.h.
#pragma once

// clang-format off
// The cover that a gunman fights from.
#define COVER_COLUMNS(X)                                                                           \
    X(Vec, at, 0)                /* where it ducks */                                              \
    X(Vec, fire_from, 0)         /* where it stands to shoot */                                    \
    X(f32, z, 0)                                                                                   \
    X(u32, phase_until, 0)                                                                         \
    X(u32, seeks_at, 0)          /* it looks for no cover before then */                           \
    X(u32, flanked_until, 0)     /* of any actor: until then, an enemy is going round it */        \
    X(u8, phase, COVER_PHASES)                                                                     \
    X(u8, flanking, 2)           /* it is on its way round its target */                           \
    X(u8, fired, 2)              /* since it rose */                                               \
    X(u8, idle_rises, 0)         /* how many times in a row it rose and had no shot */

// The shots that have lately hit an NPC, or passed close to it.
#define UNDER_FIRE_COLUMNS(X)                                                                      \
    X(u64, shooter, 0)                                                                             \
    X(Vec, from, 0)              /* where it believes that the last one came from */               \
    X(f32, from_z, 0)                                                                              \
    X(u32, until, 0)             /* it counts as under fire until then; 0 if it does not */        \
    X(u32, answered_at, 0)       /* when it last did something about them */                       \
    X(u32, pinned_until, 0)                                                                        \
    X(u32, cornered_until, 0)    /* it has no shelter, so it fights whatever its pursuit area */   \
    X(u32, harries_until, 0)     /* of any actor: it has lately shot at an NPC              */  \
    X(u32, exposed_until, 0)  /* of any actor: it has hit somebody, so no area hides it */         \
    X(u16, harries, 0)        /* the pursuit area of one such */                                   \
    X(u8, helpless, 2)        /* it was pinned for lack of a way to its shooter */                 \
    X(u8, hits, 0)                                                                                 \
    X(u8, shots, 0)                                                                                \
    X(u8, times_pinned, 0)

// The answer to a position query, which allies leave to the NPC until it has set out.
#define CLAIM_COLUMNS(X)                                                                           \
    X(Vec, at, 0)                                                                                  \
    X(f32, z, 0)                                                                                   \
    X(u32, until, 0)

// A place that a searcher has looked at, measured from the map's origin.
#define LOOK_COLUMNS(X)                                                                            \
    X(f32, x, 0)                                                                                   \
    X(f32, y, 0)                                                                                   \
    X(f32, z, 0)                                                                                   \
    X(u32, until, 0)             /* when it is worth looking there again */
// clang-format on
