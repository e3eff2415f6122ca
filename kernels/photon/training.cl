// What training samples note of photons, from which the host learns where to aim them and how many to trace.

// These are over the picture's mean.
#define LARGEST_OTHER_VALUE 8.0f  // the rest of the noise is mostly in glints that are burnt out
#define LARGEST_EXCESS 256.0f

INLINE void add_aim_value(World world, int aim, int counter, float value) {
    add_value(world, (uint)(aim * COUNTERS_PER_AIM + counter), value);
}

/// `own_part` of the gathered `light` is from the photon that stood for all. A camera path that found the
/// same would have brought `by_camera`, and photons take away the part `relief` of that noise.
INLINE void train_aim(World world, integer aim, real light, real own_part, real by_camera, real relief,
                      real excess, mask is_indirect, mask wanted) {
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        const int index = integer_in(aim, lane);
        const float value = lesser(real_in(light, lane) * world.aims->value_scale, LARGEST_VALUE);
        const float without = real_in(by_camera, lane) * world.aims->value_scale;
        add_aim_value(world, index, AIM_COUNTER_LIGHT, value);
        add_aim_value(world, index, AIM_COUNTER_SQUARES, value * value * real_in(own_part, lane));
        add_aim_value(world, index, AIM_COUNTER_SQUARES_WITHOUT,
                      lesser(value, LARGEST_OTHER_VALUE) * harm_of(without) * real_in(relief, lane));

        add_aim_value(world, index, AIM_COUNTER_EXCESS,
                      value * lesser(real_in(excess, lane), LARGEST_EXCESS));
        if (integer_in(is_indirect, lane)) world.log->photon_light.lane[lane] += real_in(light, lane);
    }
}

/// For a camera path that has ended.
INLINE void train_photon_count(World world, const Path* path, mask ended) {
    for (int lane = 0; LIGHT_PATHS && trains(world) && lane < LANES; ++lane) {
        if (!integer_in(ended, lane)) continue;
        const int place = integer_in(as_integer(path->sampler.shift >> (32 - AIM_BITS)), lane);
        const float light = real_in(average(path->radiance), lane), scale = world.aims->value_scale;
        const float before =
            integer_in(path->segments, lane) > 1 ? world.log->light_before[0].lane[lane] : light;
        const float indirect =
            lesser((light - before - world.log->photon_light.lane[lane]) * scale, LARGEST_OTHER_VALUE);
        world.log->photon_light.lane[lane] = 0.0f;
        add_aim_value(world, place, AIM_COUNTER_PATHS, 1.0f);
        add_aim_value(world, place, AIM_COUNTER_BOUNCING_PATHS,
                      integer_in(path->segments, lane) > 1 ? 1.0f : 0.0f);
        add_aim_value(world, place, AIM_COUNTER_PATH_LIGHT, lesser(light * scale, LARGEST_VALUE));
        add_aim_value(world, place, AIM_COUNTER_PATH_SQUARES, indirect * indirect);
    }
}
