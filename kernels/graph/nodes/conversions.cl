// Conversions, and the arithmetic of weights that the host makes of mixed and added shaders.

#define Luminance_SOCKETS(MODE, IN, OUT) IN(Colour, colour, 0.5) OUT(Number, value)
DECLARE_NODE(Luminance)
INLINE void run_luminance(LuminanceNode in, LuminanceOutputs* out) {
    out->value = luminance(in.colour);
}

#define Average_SOCKETS(MODE, IN, OUT) IN(Vector, vector, 0) OUT(Number, value)
DECLARE_NODE(Average)
INLINE void run_average(AverageNode in, AverageOutputs* out) {
    out->value = mean_xyz(in.vector);
}

// clang-format off
#define ShareWeight_SOCKETS(MODE, IN, OUT) \
    IN(Number, weight, 1) IN(Number, fac, 0.5) OUT(Number, first) OUT(Number, second)
// clang-format on
DECLARE_NODE(ShareWeight)
INLINE void run_share_weight(ShareWeightNode in, ShareWeightOutputs* out) {
    out->first = in.weight * (1.0f - saturated(in.fac));
    out->second = in.weight * saturated(in.fac);
}

#define AddWeights_SOCKETS(MODE, IN, OUT) IN(Number, first, 0) IN(Number, second, 0) OUT(Number, sum)
DECLARE_NODE(AddWeights)
INLINE void run_add_weights(AddWeightsNode in, AddWeightsOutputs* out) {
    out->sum = in.first + in.second;
}

/// Its table is three rows of a matrix.
#define Transform_SOCKETS(MODE, IN, OUT) IN(Vector, vector, 0) OUT(Vector, vector)
DECLARE_NODE(Transform)
INLINE void run_transform(TransformNode in, TransformOutputs* out) {
    out->vector = transformed(in.table, in.vector, 1.0f);
}

#define WEIGHT_NODES(NODE) NODE(share_weight, ShareWeight) NODE(add_weights, AddWeights)
#define CONVERSION_NODES(NODE) \
    NODE(transform, Transform) NODE(luminance, Luminance) NODE(average, Average) WEIGHT_NODES(NODE)
