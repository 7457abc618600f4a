#include "replication/derived_fields.h"

#include "combat/shooting.h"
#include "core/world.h"
#include "map/stature.h"

f64 derived_number(const World *w, enum Derived which, u32 slot) {
    switch (which) {
    case DERIVED_FEET: return feet_z(w, slot);
    case DERIVED_EXPOSURE: return w->clock.lit ? 1 - (f64)w->poses[slot].shade : 1;
    default: return w->identities[slot].alive ? shooting_pitch(w, slot) : 0;
    }
}
