// The nodes that the host adds to a graph as it compiles it.

#define Luminance_SOCKETS(MODE, IN, OUT) IN(Colour, colour, 0.5, 0.5, 0.5) OUT(Number, value)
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

#define CONVERSION_NODES(NODE) \
    NODE(luminance, Luminance) \
    NODE(average, Average) NODE(share_weight, ShareWeight) NODE(add_weights, AddWeights)
