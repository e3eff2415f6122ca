// The shaders of a medium, and the node that reads its grids.

#define PHASES PHASE_HENYEY_GREENSTEIN, PHASE_FOURNIER_FORAND, PHASE_DRAINE, PHASE_RAYLEIGH, PHASE_MIE
enum { PHASES };

// clang-format off
#define Grid_SOCKETS(MODE, IN, OUT) IN(Colour, otherwise, 1) OUT(Colour, colour) OUT(Number, fac)
#define VolumeAbsorption_SOCKETS(MODE, IN, OUT) IN(Weight, weight, 1) IN(Colour, colour, 0.8) IN(Number, density, 1)
#define PHASE_SOCKETS(MODE, IN) \
    MODE(phase, PHASE_HENYEY_GREENSTEIN, PHASES) IN(Weight, weight, 1) IN(Number, anisotropy, 0) \
    IN(Number, ior, 1.33) IN(Number, backscatter, 0.1) IN(Number, alpha, 0.5) IN(Number, diameter, 20)
#define VolumeScatter_SOCKETS(MODE, IN, OUT) PHASE_SOCKETS(MODE, IN) IN(Colour, colour, 0.8) IN(Number, density, 1)
#define VolumeCoefficients_SOCKETS(MODE, IN, OUT) \
    PHASE_SOCKETS(MODE, IN) IN(Vector, absorption_coefficients, 1) IN(Vector, scatter_coefficients, 1) \
    IN(Vector, emission_coefficients, 0)
#define PrincipledVolume_SOCKETS(MODE, IN, OUT) \
    MODE(use_grids, ON, SWITCH) IN(Weight, weight, 1) IN(Colour, colour, 0.5) IN(Number, density, 1) \
    IN(Number, anisotropy, 0) IN(Colour, absorption_colour, 0) IN(Number, emission_strength, 0) \
    IN(Colour, emission_colour, 1) IN(Number, blackbody_intensity, 0) IN(Colour, blackbody_tint, 1) \
    IN(Number, temperature, 1000)
// clang-format on

DECLARE_NODE(Grid)
INLINE void run_grid(GridNode in, GridOutputs* out) {
    out->colour = attribute_for(in.point, in.instruction, in.instruction.attribute, in.otherwise);
    out->fac = mean_xyz(out->colour);
}

INLINE void add_absorption(Closures* closures, float4 rate) {
    closures->medium.extinction = closures->medium.extinction + lobe_colour(rate);
}

OUT_OF_LINE void add_scattering(Closures* closures, float4 rate, float anisotropy, float shape) {
    MediumPoint* medium = &closures->medium;
    rate = lobe_colour(rate);
    const float own = sum_xyz(rate), before = sum_xyz(medium->scattering), total = own + before;
    if (own < 1e-20f) return;
    medium->extinction = medium->extinction + rate;
    medium->scattering = medium->scattering + rate;
    if (before > 0.0f && next_random(&closures->random) * total < before) {
        medium->kept_scattering = medium->kept_scattering * fast_div(total, before);
        return;
    }
    medium->kept_scattering = rate * fast_div(total, own);
    medium->anisotropy =
        shape < 0.0f ? anisotropy : lobe_clamp(anisotropy, -MOST_ANISOTROPY, MOST_ANISOTROPY);
    medium->shape = shape;
}

/// Drops of water, `diameter` micrometres across, by the fits of Jendersie and d'Eon (2023). Returns the
/// anisotropies of Henyey and Greenstein's function and of Draine's, and then the latter's alpha and share.
INLINE float4 mie_fit(float diameter) {
    const float d = lobe_clamp(diameter, 1e-6f, 1e6f), size = natural_log(d);
    if (d <= 0.1f)
        return make_float4(13.8f * d * d, 1.1456f * d * circle_point(9.29044f * d).y, 250.0f,
                           0.252977f - 312.983f * raised_to(d, 4.3f));
    if (d < 1.5f) {
        const float inner =
            circle_point(fast_div((size - 0.238604f) * (size + 1.00667f), 0.507522f - 0.15677f * size)).x;
        return make_float4(
            0.862f - 0.143f * size * size,
            0.379685f * circle_point(1.19692f * inner + 1.37932f * size + 0.0625835f).x + 0.344213f, 250.0f,
            0.146209f * circle_point(3.38707f * size + 2.11193f).x + 0.316072f + 0.0778917f * size);
    }
    if (d < 5.0f) {
        const float4 turned = circle_point(size);
        return make_float4(
            0.0604931f * natural_log(size) + 0.940256f,
            0.500411f - quotient(0.081287f, quotient(turned.y, turned.x) - 2.0f * size + 1.27551f),
            7.30354f * size + 6.31675f,
            0.026914f * (size - circle_point(5.68947f * (natural_log(size) - 0.0292149f)).x) + 0.3764f);
    }
    return make_float4(decay(fast_div(0.0990567f, d - 1.67154f)),
                       decay(fast_div(2.20679f, d + 3.91029f) + 0.428934f),
                       decay(fast_div(8.29288f, d + 5.52825f) - 3.62489f),
                       decay(fast_div(0.599085f, d - 0.641583f) + 0.665888f));
}

typedef struct {
    int phase;
    float anisotropy, ior, backscatter, alpha, diameter;
} PhaseInputs;

OUT_OF_LINE void add_phase(Closures* closures, float4 rate, PhaseInputs in) {
    float anisotropy = in.phase == PHASE_RAYLEIGH ? 0.0f : in.anisotropy;
    float shape = in.phase == PHASE_RAYLEIGH ? 1.0f : in.phase == PHASE_DRAINE ? lobe_amount(in.alpha) : 0.0f;
    if (in.phase == PHASE_FOURNIER_FORAND) {
        const float excess = lobe_clamp(in.ior, 1.001f, 1.8f) - 1.0f,
                    level = fast_div(2.0f / 3.0f, excess * excess);
        anisotropy =
            -fast_div(fast_log2(2.0f * lobe_clamp(in.backscatter, 1e-3f, 0.499f) * (level - 1.0f) + 1.0f),
                      fast_log2(level));
        shape = -2.0f * level;
    } else if (in.phase == PHASE_MIE) {
        const float4 fit = mie_fit(in.diameter);
        add_scattering(closures, rate * (1.0f - fit.w), fit.x, 0.0f);
        rate = rate * fit.w;
        anisotropy = fit.y;
        shape = fit.z;
    }
    add_scattering(closures, rate, anisotropy, shape);
}

DECLARE_NODE(VolumeAbsorption)
INLINE void run_volume_absorption(VolumeAbsorptionNode in, VolumeAbsorptionOutputs* out) {
    (void)out;
    if (HAS_VOLUME_GRAPHS)
        add_absorption(in.closures, (FLOAT4(1.0f) - in.colour) * lobe_amount(in.density * in.weight));
}

#define PHASE_INPUTS {in.phase, in.anisotropy, in.ior, in.backscatter, in.alpha, in.diameter}

DECLARE_NODE(VolumeScatter)
INLINE void run_volume_scatter(VolumeScatterNode in, VolumeScatterOutputs* out) {
    (void)out;
    const PhaseInputs phase = PHASE_INPUTS;
    if (HAS_VOLUME_GRAPHS) add_phase(in.closures, in.colour * lobe_amount(in.density * in.weight), phase);
}

DECLARE_NODE(VolumeCoefficients)
INLINE void run_volume_coefficients(VolumeCoefficientsNode in, VolumeCoefficientsOutputs* out) {
    (void)out;
    if (!HAS_VOLUME_GRAPHS) return;
    const PhaseInputs phase = PHASE_INPUTS;
    add_phase(in.closures, in.scatter_coefficients * in.weight, phase);
    add_absorption(in.closures, in.absorption_coefficients * in.weight);
    in.closures->emission = in.closures->emission + in.emission_coefficients * in.weight;
}

#define STEFAN_BOLTZMANN_RADIANCE (5.670373e-14f / PI)  // in megawatts, as Blender has it

DECLARE_NODE(PrincipledVolume)
INLINE void run_principled_volume(PrincipledVolumeNode in, PrincipledVolumeOutputs* out) {
    (void)out;
    if (!HAS_VOLUME_GRAPHS) return;
    const float4 one = FLOAT4(1.0f), colour = lobe_colour(in.colour), left = in.absorption_colour;
    float density = lobe_amount(in.density * in.weight);
    if (in.use_grids && density > 0.0f)
        density *= lobe_amount(attribute_at(in.point, ATTRIBUTE_DENSITY, one, one).x);
    add_scattering(in.closures, colour * density, in.anisotropy, 0.0f);
    const float4 absorbed = one - make_xyz(safe_sqrt(left.x), safe_sqrt(left.y), safe_sqrt(left.z));
    add_absorption(in.closures, lobe_colour(one - colour) * absorbed * density);
    float4 emission = in.emission_colour * lobe_amount(in.emission_strength);
    if (in.blackbody_intensity > 0.0f) {
        const float heat =
            lobe_clamp(in.temperature *
                           (in.use_grids ? attribute_at(in.point, ATTRIBUTE_TEMPERATURE, one, one).x : 1.0f),
                       0.0f, 1e7f);
        const float level =
            STEFAN_BOLTZMANN_RADIANCE * blend(1.0f, (heat * heat) * (heat * heat), in.blackbody_intensity);
        emission = emission + in.blackbody_tint * blackbody_colour(heat) * greater(level, 0.0f);
    }
    in.closures->emission = in.closures->emission + emission * in.weight;
}

// clang-format off
#define VOLUME_NODES(NODE) \
    NODE(volume_absorption, VolumeAbsorption) NODE(volume_scatter, VolumeScatter) \
    NODE(volume_coefficients, VolumeCoefficients) NODE(principled_volume, PrincipledVolume)
// clang-format on
