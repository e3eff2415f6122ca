// A lamp's measured brightness in each direction. engine/graph/ies.hpp describes the table.

/// The span of the rising `angles` in which an angle lies, plus how far along it. It is -1 beyond them.
OUT_OF_LINE float place_among(__global const float* angles, int count, float angle) {
    if (!(angle >= angles[0] && angle <= angles[count - 1])) return -1.0f;
    int low = 0, high = count - 1;
    for (int halving = 0; halving < 24 && high - low > 1; ++halving) {
        const int middle = (low + high) / 2;
        if (angles[middle] < angle)
            low = middle;
        else
            high = middle;
    }
    return (float)low + saturated(quotient(angle - angles[low], angles[high] - angles[low]));
}

/// Of four samples, for a place between the middle two (Catmull and Rom 1974).
INLINE float4 spline_weights(float t) {
    const float4 cubic_terms = make_float4(-0.5f, 1.5f, -1.5f, 0.5f),
                 square_terms = make_float4(1.0f, -2.5f, 2.0f, -0.5f);
    return ((cubic_terms * t + square_terms) * t + make_float4(-0.5f, 0.0f, 0.5f, 0.0f)) * t + axis_vector(1);
}

INLINE float measured_brightness(__global const float4* table, float4 direction) {
    const int azimuths = (int)table->x, inclinations = (int)table->y;
    __global const float* const angles = (__global const float*)(table + 1);
    const float from_axis = length_xyz(make_xyz(direction.x, direction.y, 0.0f));
    const float around_axis = place_among(angles, azimuths, angle_of(direction.x, direction.y) + PI);
    const float upwards = place_among(angles + azimuths, inclinations, angle_of(from_axis, -direction.z));
    if (around_axis < 0.0f || upwards < 0.0f) return 0.0f;

    const int plane = min((int)around_axis, azimuths - 2), first = min((int)upwards, inclinations - 2);
    const float4 plane_weights = spline_weights(around_axis - (float)plane),
                 weights = spline_weights(upwards - (float)first);
    float sum = 0.0f;
    for (int i = 0; i < 4; ++i) {
        __global const float* const samples =
            angles + azimuths + inclinations + (plane + i) * (inclinations + 2) + first;
        sum += dot_xyzw(plane_weights, axis_vector(i)) *
               dot_xyzw(weights, make_float4(samples[0], samples[1], samples[2], samples[3]));
    }
    return greater(sum, 0.0f);
}

#define Ies_SOCKETS(MODE, IN, OUT) IN(Incoming, vector, 0) IN(Number, strength, 1) OUT(Number, fac)
DECLARE_NODE(Ies)
INLINE void run_ies(IesNode in, IesOutputs* out) {
    const float without_file = 100.0f;  // as in Cycles
    out->fac =
        bounded(in.strength * (in.table_rows > 0 ? measured_brightness(in.table, in.vector) : without_file));
}

#define IES_NODES(NODE) NODE(ies, Ies)
