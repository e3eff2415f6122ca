// SmallptGPU's lighting, and all that the integrator knows of it. Light that reaches a matte surface is pi
// times too bright, a sphere that is seen any other way darkens towards its rim, and a matte surface at the
// end of a path may still look for a light. With physical lighting none of this has any effect.

/// A vertex's, which holds for its light's sample and for whatever its bounce finds.
typedef struct {
    mask is_after_matte;
} Lighting;

INLINE Lighting choose_lighting(mask condition, Lighting one, Lighting other) {
    const Lighting chosen = {condition ? one.is_after_matte : other.is_after_matte};
    return chosen;
}

INLINE Lighting lighting_at(World world, Lighting before, const ShadingPoint* point, const Bsdf* bsdf) {
    const Lighting own = {INTEGER(world.data->classic) && bsdf->is_matte};
    return choose_lighting(point->hit.in_medium, before, own);
}

/// What the radiance of the light `id` is multiplied by, given the cosine at the light.
INLINE real lighting_gain(World world, Lighting lighting, integer id, real cosine) {
    const real rim = HAS_LIGHT_TREE ? (id < FIRST_TRIANGLE ? cosine : REAL(1.0f)) : cosine;
    return lighting.is_after_matte ? REAL(PI) : world.data->classic ? rim : REAL(1.0f);
}

/// The same for a light's sample. If only matte surfaces take samples, the cosine need not be worked out.
INLINE real sampled_gain(World world, Lighting lighting, integer id, real cosine) {
    return lighting_gain(world, lighting, id,
                         HAS_GLOSSY || HAS_TRANSLUCENCY || HAS_PHASE || HAS_RECORDS ? cosine : REAL(1.0f));
}

INLINE mask is_out_of_segments(Lighting lighting, integer segments_left) {
    return (lighting.is_after_matte ? segments_left + 1 : segments_left) <= 0;
}

/// Whether the next segment could find nothing but a light.
INLINE mask has_one_segment_left(World world, integer segments_left) {
    return segments_left == (world.data->classic ? 0 : 1);
}
