// The nodes of curves and points, and the shaders of hair.

#define HAIR_COMPONENTS HAIR_REFLECTION, HAIR_TRANSMISSION
#define HAIR_MODELS HAIR_CHIANG, HAIR_HUANG
#define HAIR_COLOURINGS HAIR_ABSORPTION, HAIR_MELANIN, HAIR_COLOR
enum { HAIR_COMPONENTS };
enum { HAIR_MODELS };
enum { HAIR_COLOURINGS };

// clang-format off
#define CurvesInfo_SOCKETS(MODE, IN, OUT) \
    OUT(Number, is_strand) OUT(Number, intercept) OUT(Number, length) OUT(Number, thickness) \
    OUT(Vector, tangent_normal) OUT(Number, random)
#define PointInfo_SOCKETS(MODE, IN, OUT) OUT(Vector, position) OUT(Number, radius) OUT(Number, random)
#define Hair_SOCKETS(MODE, IN, OUT) \
    MODE(component, HAIR_REFLECTION, HAIR_COMPONENTS) \
    IN(Weight, weight, 1) IN(Colour, colour, 0.8) IN(Number, offset, 0) IN(Number, roughness_u, 0.1) \
    IN(Number, roughness_v, 1) IN(Tangent, tangent, 0)
/// A negative `random` stands for the strand's own.
#define PrincipledHair_SOCKETS(MODE, IN, OUT) \
    MODE(model, HAIR_CHIANG, HAIR_MODELS) MODE(parametrization, HAIR_COLOR, HAIR_COLOURINGS) \
    IN(Weight, weight, 1) IN(Colour, colour, THREE(0.017513, 0.005763, 0.002059)) IN(Number, melanin, 0.8) \
    IN(Number, melanin_redness, 1) IN(Colour, tint, 1) \
    IN(Vector, absorption_coefficient, THREE(0.245531, 0.52, 1.365)) IN(Number, aspect_ratio, 0.85) \
    IN(Number, roughness, 0.3) IN(Number, radial_roughness, 0.3) IN(Number, coat, 0) IN(Number, ior, 1.55) \
    IN(Number, offset, 0.034907) IN(Number, random_colour, 0) IN(Number, random_roughness, 0) \
    IN(Number, random, -1) IN(Number, reflection, 1) IN(Number, transmission, 1) \
    IN(Number, secondary_reflection, 1) IN(Tangent, tangent, 0)
// clang-format on

/// How far along its strand the point is, the strand's length, and a random number for the strand or point.
INLINE float4 strand_facts(const GraphPoint* point) {
    if (!is_on(point, SHAPE_CURVES) && !is_on(point, SHAPE_POINTS)) return FLOAT4(0.0f);
    const float4 facts = attribute_at(point, ATTRIBUTE_STRAND, weights_for(point, 0.0f, 0.0f), FLOAT4(0.0f));
    return make_xyz(facts.x, facts.y, (float)hash_words((uint)facts.z, 0, 0, 0, 2) * 0x1p-32f);
}

DECLARE_NODE(CurvesInfo)
INLINE void run_curves_info(CurvesInfoNode in, CurvesInfoOutputs* out) {
    if (!is_on(in.point, SHAPE_CURVES)) return;
    const float4 facts = strand_facts(in.point);
    out->is_strand = 1.0f;
    out->intercept = facts.x;
    out->length = facts.y;
    out->thickness =
        2.0f * length_xyz(out_of_object(in.point, FLOAT4(0.57735027f * in.point->axis.w), AS_VECTOR));
    if (in.wants_tangent_normal)
        out->tangent_normal = lobe_tangent(in.point->incoming, strand_tangent(in.point));
    out->random = facts.z;
}

DECLARE_NODE(PointInfo)
INLINE void run_point_info(PointInfoNode in, PointInfoOutputs* out) {
    if (!is_on(in.point, SHAPE_POINTS)) return;
    out->position = out_of_object(in.point, in.point->axis, AS_POINT) + in.point->anchor;
    out->radius = length_xyz(out_of_object(in.point, FLOAT4(0.57735027f * in.point->axis.w), AS_VECTOR));
    out->random = strand_facts(in.point).z;
}

INLINE Lobe new_hair_lobe(const Closures* closures, int kind, float4 tangent) {
    const float square = dot_xyz(tangent, tangent);
    return new_lobe(kind, square > 1e-30f && square < 1e30f
                              ? tangent * fast_rsqrt(square)
                              : lobe_tangent(closures->outgoing, closures->normal));
}

DECLARE_NODE(Hair)
INLINE void run_hair(HairNode in, HairOutputs* out) {
    (void)out;
    if (!HAS_HAIR) return;
    Lobe lobe = new_hair_lobe(in.closures,
                              in.component == HAIR_REFLECTION ? LOBE_HAIR_REFLECTION : LOBE_HAIR_TRANSMISSION,
                              in.tangent);
    lobe.shape.plain_hair.along = lobe_clamp(in.roughness_u, 0.001f, 1.0f);
    lobe.shape.plain_hair.around = lobe_clamp(in.roughness_v, 0.001f, 1.0f);
    lobe.shape.plain_hair.tilt = lobe_clamp(in.offset, -0.5f * PI, 0.5f * PI);
    add_lobe(in.closures, &lobe, lobe_colour(in.colour) * in.weight, FLOAT4(1.0f), 0.0f);
}

// The fits below are those of Chiang et al. (2016): their equations 7, 8 and 9.

INLINE float hair_variance(float roughness) {
    roughness = lobe_clamp(roughness, 0.001f, 1.0f);
    const float deviation = roughness * (0.726f + 0.812f * roughness) + 3.7f * raised_to(roughness, 20.0f);
    return deviation * deviation;
}

INLINE float hair_spread(float roughness) {
    roughness = lobe_clamp(roughness, 0.001f, 1.0f);
    return 0.62665707f * (roughness * (0.265f + 1.194f * roughness) + 5.372f * raised_to(roughness, 22.0f));
}

/// A mass of hair has the colour exp(-sqrt(absorption) times this).
INLINE float hair_colour_depth(float roughness) {
    const float x = saturated(roughness);
    return 5.969f + x * (-0.215f + x * (2.532f + x * (-10.73f + x * (5.574f + 0.245f * x))));
}

INLINE float4 absorption_for_colour(float4 colour, float roughness) {
    colour = lobe_unit_colour(colour) + 1e-20f;
    const float4 root = make_xyz(natural_log(colour.x), natural_log(colour.y), natural_log(colour.z)) *
                        fast_div(1.0f, hair_colour_depth(roughness));
    return root * root;
}

INLINE uint hair_gain(float gain, int order) {
    return (uint)(lobe_clamp(gain, 0.0f, 3.99f) * HAIR_GAIN_UNIT + 0.5f) << (10 * order);
}

/// Fills in what depends on where the ray meets the strand. Returns the reflectance there.
INLINE float enter_fibre(Lobe* lobe, const Closures* closures, float4 absorption, float index) {
    const HairDirection normal = hair_direction(lobe, closures->outgoing, closures->normal);
    const float sine = dot_xyz(closures->outgoing, lobe_vector(&lobe->normal)), cosine = lobe_sine(sine);
    const float outer_turn = lobe_clamp(normal.turn, -0.25f, 0.25f);
    float offset, facing;
    sine_and_cosine(outer_turn, &offset, &facing);
    const float inner_run = safe_sqrt(index * index - sine * sine),
                inner_offset = fast_div(offset * cosine, inner_run);
    const float inner_facing = lobe_sine(inner_offset);
    LobeHair* hair = &lobe->shape.hair;
    hair->outer_turn = outer_turn;
    hair->inner_turn = atan2_turns(inner_offset, inner_facing);
    hair->passage = lobe_triple(decay_xyz(absorption * fast_div(2.0f * inner_facing * index, inner_run)));
    return hair->reflectance = dielectric_reflectance(cosine * facing, index);
}

DECLARE_NODE(PrincipledHair)
/// Huang's model gets Chiang's lobes, with its own gains and its one roughness.
INLINE void run_principled_hair(PrincipledHairNode in, PrincipledHairOutputs* out) {
    (void)out;
    if (!HAS_HAIR) return;
    const bool is_huang = in.model == HAIR_HUANG,
               is_varied = in.random_colour != 0.0f || in.random_roughness != 0.0f;
    const float chance = 2.0f * (in.random < 0.0f && is_varied ? strand_facts(in.point).z : in.random) - 1.0f;
    const float along = in.roughness * (1.0f + chance * in.random_roughness);
    const float around = is_huang ? along : in.radial_roughness * (1.0f + chance * in.random_roughness);
    float4 absorption = lobe_colour(in.absorption_coefficient);
    if (in.parametrization != HAIR_ABSORPTION)
        absorption = absorption_for_colour(in.parametrization == HAIR_COLOR ? in.colour : in.tint, around);
    if (in.parametrization == HAIR_MELANIN) {
        // The scale, and the colours of the two pigments, are Blender's.
        const float melanin = -natural_log(
            lobe_clamp(1.0f - in.melanin * (1.0f + chance * saturated(in.random_colour)), 1e-4f, 1.0f));
        absorption =
            absorption + blend_xyzw(make_xyz(0.506f, 0.841f, 1.653f), make_xyz(0.343f, 0.733f, 1.924f),
                                    saturated(in.melanin_redness)) *
                             melanin;
    }
    Lobe lobe = new_hair_lobe(in.closures, LOBE_HAIR, in.tangent);
    LobeHair* hair = &lobe.shape.hair;
    hair->variance = hair_variance(along);
    hair->first_variance = is_huang || in.coat == 0.0f
                               ? hair->variance
                               : hair_variance(saturated(along) * (1.0f - saturated(in.coat)));
    hair->spread = hair_spread(around);
    hair->tilt_sine = circle_point(in.offset).y;
    hair->gains = hair_gain(is_huang ? in.reflection : 1.0f, 0) |
                  hair_gain(is_huang ? in.transmission : 1.0f, 1) |
                  hair_gain(is_huang ? in.secondary_reflection : 1.0f, 2);
    const float reflectance = enter_fibre(&lobe, in.closures, absorption, lobe_clamp(in.ior, 1.001f, 1e3f));
    const float4 root = make_xyz(safe_sqrt(absorption.x), safe_sqrt(absorption.y), safe_sqrt(absorption.z));
    add_lobe(in.closures, &lobe, FLOAT4(in.weight),
             lobe_towards_white(decay_xyz(root * hair_colour_depth(around)), reflectance), 0.1f);
}

#define STRAND_NODES(NODE) NODE(curves_info, CurvesInfo) NODE(point_info, PointInfo)
#define HAIR_NODES(NODE) NODE(hair, Hair) NODE(principled_hair, PrincipledHair)
