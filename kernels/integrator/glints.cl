// The glint of a small light in curved glass or a mirror is far smaller than a pixel, so few rays find it,
// and those are fireflies. No photon can help, since the camera sees it through delta lobes alone.
//
// Such a ray therefore sees the light enlarged and dimmed (Kaplanyan and Dachsbacher 2013), but only to
// within the pixel's footprint, which two neighbouring rays give (Igehy 1999). The blur shrinks like the
// photons'.

#define GLINT_RADIUS 1.5f   // in pixels
#define WIDEST_GLINT 0.18f  // in radians; under half a region of the sky
#define WIDEST_OFFSET 0.7f  // of a neighbouring ray's direction

/// How a ray differs from those of the pixels beside and above. It is kept apart, like the TrainingLog.
struct Footprint {
    float4 origin[LANES][2], direction[LANES][2];
};

INLINE mask has_footprint(const Path* path) {
    return HAS_GLINTS ? path->merging == BEFORE_MERGING && path->segments > 1 : INTEGER(0);
}

INLINE void start_footprint(World world, int lane, float4 direction) {
    __global const ViewCone* view = &world.aims->view;
    const float4 pole =
        fabs(direction.y) < 0.9f ? make_float4(0.0f, 1.0f, 0.0f, 0.0f) : make_float4(1.0f, 0.0f, 0.0f, 0.0f);
    const float4 across = unit_or(cross_xyz(direction, pole), pole);
    for (int side = 0; side < 2; ++side) {
        const float4 step =
            (side == 0 ? across : cross_xyz(direction, across)) * lesser(world.pixel_height, COARSEST_PIXEL);
        world.footprint->origin[lane][side] = step * view->height;
        world.footprint->direction[lane][side] = step * view->slope;
    }
}

/// `index` is the one beyond the surface over the one before it, or 0 for a reflection.
INLINE float4 deflected(float4 direction, float4 normal, float index) {
    const float cosine = -dot_xyz(direction, normal);
    if (index == 0.0f) return direction + normal * (2.0f * cosine);
    const float bend = fast_div(1.0f, index);
    return direction * bend +
           normal * (bend * cosine - safe_sqrt(1.0f - bend * bend * (1.0f - cosine * cosine)));
}

/// Takes the footprint on from a vertex, for the lanes that have met nothing but delta lobes.
INLINE void carry_footprint(World world, const Path* path, const Vertex* vertex, BsdfSample sample,
                            mask wanted) {
    wanted = wanted && sample.is_delta && path->merging == BEFORE_MERGING;
    if (!HAS_GLINTS || !ANY(wanted)) return;
    const ShadingPoint* point = vertex->point;
    const real index = crosses_surface(point, sample.direction)
                           ? index_crossed(vertex->bsdf, point, sample.direction)
                           : REAL(0.0f);
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        const float4 direction = float4_in(path->ray.direction, lane), face = float4_in(point->normal, lane);
        if (integer_in(path->segments, lane) == 1) start_footprint(world, lane, direction);
#pragma unroll 1
        for (int side = 0; side < 2; ++side) {
            float4 turn = world.footprint->direction[lane][side];
            float4 shift = world.footprint->origin[lane][side] + turn * real_in(point->hit.distance, lane);
            shift = shift +
                    direction * fast_div(dot_xyz(shift, face), greater(real_in(point->cosine, lane), 0.01f));
            turn = deflected(unit_or(direction + turn, direction), normal_nearby(world, point, lane, shift),
                             real_in(index, lane)) -
                   float4_in(sample.direction, lane);
            const float scale = lesser(WIDEST_OFFSET * fast_rsqrt(dot_xyz(turn, turn) + 1e-30f), 1.0f);
            world.footprint->origin[lane][side] = shift * scale;
            world.footprint->direction[lane][side] = turn * scale;
        }
    }
}

/// The angle around a lane's ray that a light at one over this distance may be spread over. It goes by the
/// footprint's narrower axis.
INLINE float glint_angle(World world, const Path* path, int lane, float nearness) {
    BESIDE_PATH const struct Footprint* footprint = world.footprint;
    const float4 direction = float4_in(path->ray.direction, lane);
    const float4 first = cross_xyz(footprint->origin[lane][0] * nearness + footprint->direction[lane][0],
                                   direction),
                 second = cross_xyz(footprint->origin[lane][1] * nearness + footprint->direction[lane][1],
                                    direction);
    const float narrower = fabs(dot_xyz(cross_xyz(first, second), direction)) *
                           fast_rsqrt(greater(dot_xyz(first, first), dot_xyz(second, second)) + 1e-30f);
    return lesser(saturated(GLINT_RADIUS * narrower), WIDEST_GLINT) *
           blur_left(integer_in(path->sampler.index, lane));
}

/// As lamp_along(), for the enlarged lamp.
INLINE OneLightSample glint_of_lamp(World world, const Path* path, int lane, __global const Lamp* lamp,
                                    float4 origin, bool is_enlarged) {
    float4 direction = float4_in(path->ray.direction, lane);
    float scale = 1.0f;
    if (HAS_GLINTS && is_enlarged) {
        const bool is_sun = lamp->kind == LAMP_SUN;
        const float4 offset = is_sun ? -lamp->direction : lamp->position - origin;
        const float inverse_length = fast_rsqrt(dot_xyz(offset, offset) + 1e-36f);
        const float4 centre = offset * inverse_length;
        const float own = is_sun ? fast_sqrt(2.0f * lamp->position.w) : lamp->position.w * inverse_length;
        const float wanted = glint_angle(world, path, lane, is_sun ? 0.0f : inverse_length);
        if (wanted > own) {
            scale = dot_xyz(direction, centre) > 0.0f ? fast_div(own, wanted) : 1.0f;
            direction = unit_or(centre + (direction - centre) * scale, direction);
        }
    }
    OneLightSample sample = lamp_along(lamp, origin, direction);
    sample.radiance = sample.radiance * (scale * scale);
    return sample;
}

/// The mean of the sky over a cone around the ray, by MIS between a direction in the cone and a sample of
/// each of the four nearest regions. Returns the first of those directions, and sets the cone's depth.
INLINE Vector jitter_for_glint(World world, const Path* path, real* depth, mask wanted) {
    RealLanes angle = {REAL(0.0f)};
    for (int lane = 0; lane < LANES; ++lane) {
        if (integer_in(wanted, lane)) angle.lane[lane] = glint_angle(world, path, lane, 0.0f);
    }
    // A cone that is narrower than a few texels gains nothing.
    *depth =
        angle.all * (float)world.data->sky.height > 2.0f * PI ? 0.5f * angle.all * angle.all : REAL(0.0f);
    const Angle within = sample_cone(*depth, draw(path->sampler, DRAW_BOUNCE_RADIUS));
    return choose(*depth > 0.0f,
                  direction_at(path->ray.direction, within, draw_turn(path->sampler, DRAW_BOUNCE_TURN)),
                  path->ray.direction);
}

INLINE Vector glint_of_sky(World world, const Path* path, SkyView jittered, real depth) {
    Float4Lanes radiance = to_lanes(jittered.radiance, REAL(0.0f));
    const SkyPlace place = place_in_sky(world, path->ray.direction);
    for (int lane = 0; lane < LANES; ++lane) {
        const float cone = 2.0f * PI * real_in(depth, lane);
        if (!(cone > 0.0f)) continue;
        const int left = (int)(saturated(real_in(place.across, lane)) * (float)SKY_REGION_COLUMNS + 0.5f) +
                         SKY_REGION_COLUMNS - 1;
        const int top =
            min(max((int)(saturated(real_in(place.down, lane)) * (float)SKY_REGION_ROWS + 0.5f) - 1, 0),
                SKY_REGION_ROWS - 2);
        float4 sum = FLOAT4(0.0f);
        float own_share = 1.0f;
#pragma unroll 1
        for (int corner = 0; corner < 4; ++corner) {
            const int region =
                (top + (corner >> 1)) * SKY_REGION_COLUMNS + (left + (corner & 1)) % SKY_REGION_COLUMNS;
            const float own = real_in(jittered.inverse_pdf, lane);
            if (integer_in(jittered.id, lane) == FIRST_SKY_REGION + region && own > 0.0f)
                own_share = fast_div(own * own, own * own + cone * cone);
            const OneLightSample sample =
                sky_sample(world, region, real_in(draw(path->sampler, DRAW_LIGHT_RADIUS), lane),
                           real_in(draw(path->sampler, DRAW_LIGHT_TURN), lane));
            const float4 chord = sample.direction - float4_in(path->ray.direction, lane);
            if (dot_xyz(chord, chord) * PI >= cone) continue;
            const float other = sample.inverse_pdf;
            sum = sum + sample.radiance * fast_div(other * cone, other * other + cone * cone);
        }
        put_vector(&radiance, lane, float4_in(jittered.radiance, lane) * own_share + sum);
    }
    return from_lanes(radiance);
}
