// A triangle that emits.

INLINE float4 triangle_emission(World world, __global const Triangle* triangle, float u, float v,
                                bool from_front) {
    if (HAS_CULLING && !from_front && (flags_of(triangle) & TRIANGLE_SINGLE_SIDED)) return FLOAT4(0.0f);
    return emission_at(world, triangle, u, v);
}

INLINE OneLightSample triangle_light_sample(World world, __global const Triangle* triangle, float4 viewpoint,
                                            float u, float v) {
    const float4 a = triangle->a;
    OneLightSample sample = sample_polygon(a - viewpoint, triangle->b - a, triangle->c - a, &u, &v);
    sample.radiance =
        triangle_emission(world, triangle, u, v, sample.cosine > 0.0f) * coverage_at(world, triangle, u, v);
    return sample;
}

INLINE float triangle_light_pdf(__global const Triangle* triangle, float4 viewpoint, float4 direction,
                                float distance) {
    const float4 a = triangle->a;
    return fast_div(
        1.0f, polygon_inverse_pdf(a - viewpoint, triangle->b - a, triangle->c - a, direction, distance));
}
