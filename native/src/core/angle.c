#include "core/angle.h"

static const f64 RADIANS_PER_DEGREE = 3.14159265358979323846 / 180;

Vec angle_vector(f64 degrees) {
    if (!(fabs(degrees) < 1e9)) return vec(1, 0);
    int quarters = floor_int(degrees / 90 + 0.5);
    f64 x = (degrees - 90.0 * quarters) * RADIANS_PER_DEGREE;
    f64 sine = 1, cosine = 1;
    for (int n = 14; n > 0; n -= 2) {
        sine = 1 - sine * x * x / (n * (n + 1));
        cosine = 1 - cosine * x * x / (n * (n - 1));
    }
    Vec way = vec(cosine, sine * x);
    for (int turn = quarters & 3; turn > 0; turn--) way = right_of(way);
    return add(way, vec(0, 0)); // no negative zeros
}

// For a slope from 0 to 1.
static f64 arctangent_degrees(f64 slope) {
    f64 half = slope / (1 + sqrt(1 + slope * slope));
    f64 sum = 0;
    for (int n = 21; n > 0; n -= 2) sum = 1.0 / n - half * half * sum;
    return 2 * half * sum / RADIANS_PER_DEGREE;
}

f64 gar_angle_of(f64 x, f64 y) {
    f64 across = fabs(x), down = fabs(y);
    if (!(across + down > 0)) return 0;
    f64 angle =
        down <= across ? arctangent_degrees(down / across) : 90 - arctangent_degrees(across / down);
    if (x < 0) angle = 180 - angle;
    if (y < 0) angle = 360 - angle;
    return angle < 360 ? angle : 0;
}

f64 gar_cosine(f64 degrees) { return angle_vector(degrees).x; }
f64 gar_sine(f64 degrees) { return angle_vector(degrees).y; }
