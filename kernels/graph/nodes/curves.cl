// The nodes that look a value up in their table, whose rows are evenly spaced samples. Without a table, a
// ramp runs from black to white and a curve changes nothing.

enum { TABLE_STEPS, TABLE_LINES, TABLE_LINES_BEYOND };

/// `place` is 0 at the first row and 1 at the last.
OUT_OF_LINE float4 table_sample(__global const float4* table, int rows, float place, int reading) {
    const float last = (float)(rows - 1), held = saturated(place) * last;
    if (reading == TABLE_STEPS || rows == 1) return table[(int)held];
    const int row = min((int)held, rows - 2);
    const float share = (reading == TABLE_LINES_BEYOND ? place * last : held) - (float)row;
    return blend_xyzw(table[row], table[row + 1], share);
}

#define RAMP_INTERPOLATIONS RAMP_LINEAR, RAMP_CONSTANT
enum { RAMP_INTERPOLATIONS };
// clang-format off
#define Ramp_SOCKETS(MODE, IN, OUT)                       \
    MODE(interpolation, RAMP_LINEAR, RAMP_INTERPOLATIONS) \
    IN(Number, fac, 0.5) OUT(Colour, colour) OUT(Number, alpha)
// clang-format on
DECLARE_NODE(Ramp)
INLINE void run_ramp(RampNode in, RampOutputs* out) {
    const int reading = in.interpolation == RAMP_LINEAR ? TABLE_LINES : TABLE_STEPS;
    const float level = saturated(in.fac);
    out->colour = in.table_rows > 0 ? table_sample(in.table, in.table_rows, level, reading)
                                    : make_float4(level, level, level, 1.0f);
    out->alpha = out->colour.w;
}

/// Each of the first `channels` goes through its own column.
OUT_OF_LINE float4 curved(__global const float4* table, int rows, float4 value, int channels, float min_x,
                          float max_x, int extrapolates, float share) {
    if (rows == 0) return value;
    const int reading = extrapolates ? TABLE_LINES_BEYOND : TABLE_LINES;
    const float4 place = (value + -min_x) * quotient(1.0f, max_x - min_x);
    float4 result = table_sample(table, rows, place.x, reading);
    if (channels > 1) {
        result.y = table_sample(table, rows, place.y, reading).y;
        result.z = table_sample(table, rows, place.z, reading).z;
    }
    return bounded_xyz(blend_xyzw(value, result, share));
}

#define CURVED(in, value, channels, share) \
    curved((in).table, (in).table_rows, value, channels, (in).min_x, (in).max_x, (in).extrapolate, share)

// clang-format off
#define RgbCurves_SOCKETS(MODE, IN, OUT)                                    \
    MODE(extrapolate, ON, SWITCH) IN(Number, min_x, 0) IN(Number, max_x, 1) \
    IN(Number, fac, 1) IN(Colour, colour, 1) OUT(Colour, colour)
// clang-format on
DECLARE_NODE(RgbCurves)
INLINE void run_rgb_curves(RgbCurvesNode in, RgbCurvesOutputs* out) {
    out->colour = CURVED(in, in.colour, 3, in.fac);
}

// clang-format off
#define VectorCurves_SOCKETS(MODE, IN, OUT)                                 \
    MODE(extrapolate, ON, SWITCH) IN(Number, min_x, 0) IN(Number, max_x, 1) \
    IN(Number, fac, 1) IN(Vector, vector, 0) OUT(Vector, vector)
// clang-format on
DECLARE_NODE(VectorCurves)
INLINE void run_vector_curves(VectorCurvesNode in, VectorCurvesOutputs* out) {
    out->vector = CURVED(in, in.vector, 3, in.fac);
}

// clang-format off
#define FloatCurve_SOCKETS(MODE, IN, OUT)                                   \
    MODE(extrapolate, ON, SWITCH) IN(Number, min_x, 0) IN(Number, max_x, 1) \
    IN(Number, factor, 1) IN(Number, value, 1) OUT(Number, value)
// clang-format on
DECLARE_NODE(FloatCurve)
INLINE void run_float_curve(FloatCurveNode in, FloatCurveOutputs* out) {
    out->value = CURVED(in, FLOAT4(in.value), 1, in.factor).x;
}

// clang-format off
#define CURVE_NODES(NODE)                                                          \
    NODE(ramp, Ramp) NODE(rgb_curves, RgbCurves) NODE(vector_curves, VectorCurves) \
    NODE(float_curve, FloatCurve)
// clang-format on
