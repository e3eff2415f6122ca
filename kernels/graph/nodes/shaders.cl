// The nodes that give closures.

#define Emission_SOCKETS(MODE, IN, OUT) \
    IN(Weight, weight, 1) IN(Colour, colour, 1, 1, 1) IN(Number, strength, 1)
DECLARE_NODE(Emission)
INLINE void run_emission(EmissionNode in, EmissionOutputs* out) {
    (void)out;
    in.closures->emission = in.closures->emission + in.colour * (in.strength * in.weight);
}

#define Transparent_SOCKETS(MODE, IN, OUT) IN(Weight, weight, 1) IN(Colour, colour, 1, 1, 1)
DECLARE_NODE(Transparent)
INLINE void run_transparent(TransparentNode in, TransparentOutputs* out) {
    (void)out;
    in.closures->transparency = in.closures->transparency + in.colour * in.weight;
}

#define SHADER_NODES(NODE) NODE(emission, Emission) NODE(transparent, Transparent)
