// The nodes that take colours apart, adjust them and mix them.

#define COLOUR_MODELS MODEL_RGB, MODEL_HSV, MODEL_HSL
enum { COLOUR_MODELS };

/// Hue, saturation, and value or lightness (Smith 1978; Joblove and Greenberg 1978).
OUT_OF_LINE float4 colour_in_model(float4 colour, int model) {
    if (model == MODEL_RGB) return colour;
    const float high = greater(colour.x, greater(colour.y, colour.z));
    const float low = lesser(colour.x, lesser(colour.y, colour.z)), chroma = high - low;
    const float level = model == MODEL_HSV ? high : lesser(0.5f * (high + low), 1.0f);
    const float most_chroma = model == MODEL_HSV ? high : level > 0.5f ? 2.0f - high - low : high + low;
    const float saturation = quotient(chroma, most_chroma);
    const float primary = colour.x == high ? 0.0f : colour.y == high ? 2.0f : 4.0f;
    const float lean = colour.x == high   ? colour.y - colour.z
                       : colour.y == high ? colour.z - colour.x
                                          : colour.x - colour.y;
    const float hue = (primary + quotient(lean, chroma)) * (1.0f / 6.0f);
    const bool has_hue = model == MODEL_HSL || saturation != 0.0f;
    return bounded_xyz(make_xyz(!has_hue ? 0.0f : hue < 0.0f ? hue + 1.0f : hue, saturation, level));
}

OUT_OF_LINE float4 colour_from_model(float4 parts, int model) {
    if (model == MODEL_RGB) return parts;
    float sixths = 6.0f * parts.x;
    // Cycles puts a hue that is out of range in the last sixth.
    if (model == MODEL_HSV && (sixths < 0.0f || sixths > 6.0f)) sixths = 5.0f + fraction_of(sixths);
    const float4 pure = saturated_xyz(
        make_xyz(fabs(sixths - 3.0f) - 1.0f, 2.0f - fabs(sixths - 2.0f), 2.0f - fabs(sixths - 4.0f)));
    const float chroma = parts.y * (model == MODEL_HSV ? parts.z : 1.0f - fabs(2.0f * parts.z - 1.0f));
    return bounded_xyz((pure + (model == MODEL_HSV ? -1.0f : -0.5f)) * chroma + parts.z);
}

// clang-format off
#define SeparateColour_SOCKETS(MODE, IN, OUT)                    \
    MODE(mode, MODEL_RGB, COLOUR_MODELS) IN(Colour, colour, 0.8) \
    OUT(Number, red) OUT(Number, green) OUT(Number, blue)
// clang-format on
DECLARE_NODE(SeparateColour)
INLINE void run_separate_colour(SeparateColourNode in, SeparateColourOutputs* out) {
    const float4 parts = colour_in_model(in.colour, in.mode);
    out->red = parts.x;
    out->green = parts.y;
    out->blue = parts.z;
}

// clang-format off
#define CombineColour_SOCKETS(MODE, IN, OUT) \
    MODE(mode, MODEL_RGB, COLOUR_MODELS)     \
    IN(Number, red, 0) IN(Number, green, 0) IN(Number, blue, 0) OUT(Colour, colour)
// clang-format on
DECLARE_NODE(CombineColour)
INLINE void run_combine_colour(CombineColourNode in, CombineColourOutputs* out) {
    out->colour = colour_from_model(make_xyz(in.red, in.green, in.blue), in.mode);
}

// clang-format off
#define HueSaturation_SOCKETS(MODE, IN, OUT)                                               \
    IN(Number, hue, 0.5) IN(Number, saturation, 1) IN(Number, value, 1) IN(Number, fac, 1) \
    IN(Colour, colour, 0.8) OUT(Colour, colour)
// clang-format on
DECLARE_NODE(HueSaturation)
INLINE void run_hue_saturation(HueSaturationNode in, HueSaturationOutputs* out) {
    const float4 old = colour_in_model(in.colour, MODEL_HSV);
    const float4 parts =
        make_xyz(fraction_of(old.x + in.hue + 0.5f), saturated(old.y * in.saturation), old.z * in.value);
    out->colour = positive_xyz(blend_xyzw(in.colour, colour_from_model(parts, MODEL_HSV), in.fac));
}

#define Invert_SOCKETS(MODE, IN, OUT) IN(Number, fac, 1) IN(Colour, colour, 0) OUT(Colour, colour)
DECLARE_NODE(Invert)
INLINE void run_invert(InvertNode in, InvertOutputs* out) {
    out->colour = bounded_xyz(blend_xyzw(in.colour, FLOAT4(1.0f) - in.colour, in.fac));
}

INLINE float with_gamma(float channel, float gamma) {
    return channel > 0.0f || gamma == 0.0f ? raised_to(channel, gamma) : channel;
}

#define Gamma_SOCKETS(MODE, IN, OUT) IN(Colour, colour, 1) IN(Number, gamma, 1) OUT(Colour, colour)
DECLARE_NODE(Gamma)
INLINE void run_gamma(GammaNode in, GammaOutputs* out) {
    out->colour = bounded_xyz(make_xyz(with_gamma(in.colour.x, in.gamma), with_gamma(in.colour.y, in.gamma),
                                       with_gamma(in.colour.z, in.gamma)));
}

// clang-format off
#define BrightContrast_SOCKETS(MODE, IN, OUT) \
    IN(Colour, colour, 1) IN(Number, bright, 0) IN(Number, contrast, 0) OUT(Colour, colour)
// clang-format on
DECLARE_NODE(BrightContrast)
INLINE void run_bright_contrast(BrightContrastNode in, BrightContrastOutputs* out) {
    out->colour = positive_xyz(in.colour * (1.0f + in.contrast) + (in.bright - 0.5f * in.contrast));
}

// Those from BLEND_HUE on do not treat the channels apart.
// clang-format off
#define BLEND_TYPES                                                                                    \
    BLEND_MIX, BLEND_DARKEN, BLEND_MULTIPLY, BLEND_BURN, BLEND_LIGHTEN, BLEND_SCREEN, BLEND_DODGE,     \
    BLEND_ADD, BLEND_OVERLAY, BLEND_SOFT_LIGHT, BLEND_LINEAR_LIGHT, BLEND_DIFFERENCE, BLEND_EXCLUSION, \
    BLEND_SUBTRACT, BLEND_DIVIDE, BLEND_HUE, BLEND_SATURATION, BLEND_COLOR, BLEND_VALUE
// clang-format on
enum { BLEND_TYPES };

OUT_OF_LINE float blended_channel(int type, float a, float b, float share) {
    const float product = a * b, screen = a + b - product;
    float full = b;
    // clang-format off
    switch (type) {
        case BLEND_DARKEN: full = lesser(a, b); break;
        case BLEND_MULTIPLY: full = product; break;
        case BLEND_LIGHTEN: full = greater(a, b); break;
        case BLEND_SCREEN: full = screen; break;
        case BLEND_ADD: full = a + b; break;
        case BLEND_OVERLAY: full = a < 0.5f ? 2.0f * product : 2.0f * screen - 1.0f; break;
        case BLEND_SOFT_LIGHT: full = blend(product, screen, a); break;
        case BLEND_LINEAR_LIGHT: full = a + 2.0f * b - 1.0f; break;
        case BLEND_DIFFERENCE: full = fabs(a - b); break;
        case BLEND_SUBTRACT: full = a - b; break;
        case BLEND_DIVIDE: full = b == 0.0f ? a : quotient(a, b); break;
        case BLEND_EXCLUSION: return held_between(blend(a, screen - product, share), 0.0f, FAR);
        case BLEND_BURN: {
            const float divisor = blend(1.0f, b, share);
            return divisor > 0.0f ? saturated(1.0f - quotient(1.0f - a, divisor)) : 0.0f;
        }
        case BLEND_DODGE: {
            const float divisor = 1.0f - b * share;
            return a == 0.0f ? 0.0f : divisor > 0.0f ? held_between(quotient(a, divisor), -FAR, 1.0f) : 1.0f;
        }
        default: break;
    }
    // clang-format on
    return blend(a, full, share);
}

INLINE float4 blended_in_hsv(int type, float4 a, float4 b, float share) {
    float4 parts = colour_in_model(a, MODEL_HSV);
    const float4 other = colour_in_model(b, MODEL_HSV);
    // A grey has no hue to give, or to strengthen.
    if (type != BLEND_VALUE && (type == BLEND_SATURATION ? parts.y : other.y) == 0.0f) return a;
    if (type == BLEND_HUE || type == BLEND_COLOR) parts.x = other.x;
    if (type == BLEND_SATURATION || type == BLEND_COLOR) parts.y = other.y;
    if (type == BLEND_VALUE) parts.z = other.z;
    return blend_xyzw(a, colour_from_model(parts, MODEL_HSV), share);
}

// clang-format off
#define MixColour_SOCKETS(MODE, IN, OUT)                                                                    \
    MODE(blend_type, BLEND_MIX, BLEND_TYPES) MODE(clamp_factor, ON, SWITCH) MODE(clamp_result, OFF, SWITCH) \
    IN(Number, factor, 0.5) IN(Colour, a, 0.5) IN(Colour, b, 0.5) OUT(Colour, result)
// clang-format on
DECLARE_NODE(MixColour)
INLINE void run_mix_colour(MixColourNode in, MixColourOutputs* out) {
    const int type = in.blend_type;
    const float share = in.clamp_factor ? saturated(in.factor) : in.factor;
    float4 result;
    if (type == BLEND_MIX)
        result = blend_xyzw(in.a, in.b, share);
    else if (type >= BLEND_HUE)
        result = blended_in_hsv(type, in.a, in.b, share);
    else
        result = make_xyz(blended_channel(type, in.a.x, in.b.x, share),
                          blended_channel(type, in.a.y, in.b.y, share),
                          blended_channel(type, in.a.z, in.b.z, share));
    out->result = in.clamp_result ? saturated_xyz(result) : bounded_xyz(result);
}

// clang-format off
#define COLOUR_NODES(NODE)                                                      \
    NODE(separate_colour, SeparateColour) NODE(combine_colour, CombineColour)   \
    NODE(hue_saturation, HueSaturation) NODE(invert, Invert) NODE(gamma, Gamma) \
    NODE(bright_contrast, BrightContrast) NODE(mix_colour, MixColour)
// clang-format on
