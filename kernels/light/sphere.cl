// A sphere that emits, sampled evenly over the cone that it fills.

INLINE real4 light_sphere(World world, integer id) {
    const float4 lone = world.data->lone_light;
    const real4 same_for_all = {REAL(lone.x), REAL(lone.y), REAL(lone.z), REAL(lone.w)};
    return LONE_LIGHT >= 0 ? same_for_all : gather(world.spheres, sphere_index(id));
}

INLINE real sphere_light_pdf(real4 sphere, Vector viewpoint) {
    const Vector to_centre = minus(xyz(sphere), viewpoint);
    const real sine_squared = fast_div(sphere.w * sphere.w, dot3(to_centre, to_centre));
    const real pdf = fast_div((0.5f / PI) * (1.0f + safe_sqrt(1.0f - sine_squared)), sine_squared);
    return sine_squared < 1.0f ? pdf : REAL(0.0f);
}

INLINE LightSample sphere_light_sample(real4 sphere, Vector radiance, Vector viewpoint, real u, real turn) {
    const Vector to_centre = minus(xyz(sphere), viewpoint);
    const real range_squared = dot3(to_centre, to_centre), inverse_range = fast_rsqrt(range_squared);
    const real sine = sphere.w * inverse_range, sine_squared = sine * sine;
    const real depth = sine < 1.0f ? cone_depth(sine_squared) : REAL(0.0f);
    const Angle angle = sample_cone(depth, u);
    const real half_chord = safe_sqrt(sine_squared - angle.sine_squared);
    const LightSample sample = {direction_at(scaled(to_centre, inverse_range), angle, turn),
                                range_squared * inverse_range * (angle.cosine - half_chord),
                                radiance,
                                2.0f * PI * depth,
                                fast_div(half_chord, sine),
                                INTEGER(0)};
    return sample;
}

/// The sample's radiance, with that of the spheres that have records read where it meets them.
INLINE Vector radiance_from_record(World world, integer id, Vector viewpoint, LightSample sample,
                                   mask wanted) {
    const Vector outward =
        along(minus(viewpoint, xyz(light_sphere(world, id))), sample.direction, sample.distance);
    Float4Lanes radiance = to_lanes(sample.radiance, REAL(0.0f));
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted && id >= world.data->first_with_record && id < FIRST_TRIANGLE, lane)) continue;
        const float4 place = sphere_coordinates(float4_in(outward, lane));
        const ShapePoint at = shape_point(world, integer_in(id, lane), -1, place.x, place.y);
        put_vector(&radiance, lane,
                   emission_at(world, at, true) * coverage_at(world, at) *
                       graph_emission_at(world, at, integer_in(id, lane), float4_in(outward, lane),
                                         float4_in(viewpoint, lane), float4_in(sample.direction, lane),
                                         real_in(sample.distance, lane)));
    }
    return from_lanes(radiance);
}
