// A triangle that emits, sampled evenly over its area.

INLINE OneLightSample triangle_light_sample(World world, __global const Triangle* triangle, float4 viewpoint,
                                            float first, float second) {
    const float spread = fast_sqrt(first), u = spread * second, v = spread - u;
    const float4 a = triangle->a, to_b = triangle->b - a, to_c = triangle->c - a;
    const float4 radiance = emission_at(world, triangle, u, v) * coverage_at(world, triangle, u, v);
    OneLightSample sample = sample_of_point(to_b * u + to_c * v + (a - viewpoint), radiance, 0.5f);
    sample.inverse_pdf *= fabs(dot_xyz(cross_xyz(to_b, to_c), sample.direction));
    return sample;
}

INLINE float triangle_light_pdf(__global const Triangle* triangle, float4 direction, float distance) {
    const float4 area = cross_xyz(triangle->b - triangle->a, triangle->c - triangle->a);
    return fast_div(2.0f * distance * distance, fabs(dot_xyz(area, direction)));
}
