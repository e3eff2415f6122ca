// Training. A path notes its vertices, and when it ends adds what each one led to into its cell's counters.
// They are integers, so that their totals do not depend on who added what, or when.

#define LARGEST_VALUE 2048.0f  // times the picture's mean; one firefly must not decide a cell
#define LARGEST_RAW_VALUE 0x1p24f
#define FIRST_CELL_COUNTER (LIGHT_PATHS ? AIM_COUNTERS : 0)

/// Kept apart from the Path, or a GPU would keep all of that in memory.
struct TrainingLog {
    IntegerLanes first_counter[TRAINED_VERTICES], counter[TRAINED_VERTICES];
    RealLanes weight[TRAINED_VERTICES];
    RealLanes light_before[TRAINED_VERTICES];
    IntegerLanes direct_first_counter, direct_counter;  // these describe the shadow ray that is under way
    RealLanes direct_value, direct_square;
    RealLanes photon_light;  // gathered since the first bounce
};

INLINE bool trains(World world) {
    return LEARNS && world.trains;
}

INLINE void add_to_counter(World world, uint counter, Fixed amount) {
    add_to_halves(world.training + 2 * counter, amount);
}

INLINE void add_value(World world, uint counter, float value) {
    if (value > 0.0f)
        add_to_counter(world, counter, (Fixed)(lesser(value, LARGEST_RAW_VALUE) * (float)(1 << VALUE_BITS)));
}

INLINE float scaled_value(World world, float light) {
    const float value = light * learned_header(world)->value_scale;
    return learned_header(world)->visit_slots > 0 ? value : lesser(value, LARGEST_VALUE);
}

INLINE int first_counter_of(World world, int cell) {
    const uint visit_slots = learned_header(world)->visit_slots;
    return FIRST_CELL_COUNTER + (visit_slots > 0 ? ROOT_SLOTS + visit_slots : 0) +
           (cell >> 3) * (COUNTER_CLUSTERS + world.data->cluster_count);
}

/// In the first stage, counts the vertex in every cube of the octree that holds it.
INLINE void count_visit(World world, float4 point, int cell, bool is_spherical) {
    const uint visit_slots = learned_header(world)->visit_slots;
    const GridPlace place = grid_place(world, point, cell & 7, is_spherical);
    uint key = place.root_slot;
    add_to_counter(world, FIRST_CELL_COUNTER + key, 1);
    for (int level = OCTREE_DEPTH - 1; level >= 0; --level) {
        key = child_key(key, octant_at(place, level));
        add_to_counter(world, FIRST_CELL_COUNTER + visit_counter(key, visit_slots), 1);
    }
}

/// `weight` is the path's throughput times the surface's albedo.
INLINE void train_vertex(World world, const ShadingPoint* point, Cell cell, real weight, mask is_spherical,
                         mask wanted) {
    for (int lane = 0; trains(world) && lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        const int index = integer_in(cell.index, lane), first = first_counter_of(world, index);
        if (learned_header(world)->visit_slots > 0)
            count_visit(world, float4_in(point->position, lane), index, integer_in(is_spherical, lane));
        add_value(world, first + COUNTER_VISITS, real_in(weight, lane));
        add_value(world, first + COUNTER_DIRECT_WEIGHTS, real_in(weight * weight, lane));
    }
}

/// Notes what a shadow ray will bring if it arrives: `value` by the balance heuristic, as the cluster's share
/// of a mixture is estimated, and `square` as it would be without roulette.
INLINE void log_direct_light(World world, Cell cell, integer cluster, real value, real square, mask wanted) {
    for (int lane = 0; trains(world) && lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        const int first = first_counter_of(world, integer_in(cell.index, lane));
        world.log->direct_first_counter.lane[lane] = first;
        world.log->direct_counter.lane[lane] = first + COUNTER_CLUSTERS + integer_in(cluster, lane);
        world.log->direct_value.lane[lane] = real_in(value, lane);
        world.log->direct_square.lane[lane] = real_in(square, lane);
    }
}

/// `left` is the share of it that got through the media.
INLINE void train_direct_light(World world, real left, mask arrived) {
    for (int lane = 0; trains(world) && lane < LANES; ++lane) {
        if (!integer_in(arrived, lane)) continue;
        const float root =
            scaled_value(world, fast_sqrt(world.log->direct_square.lane[lane]) * real_in(left, lane));
        add_value(world, world.log->direct_counter.lane[lane],
                  scaled_value(world, world.log->direct_value.lane[lane] * real_in(left, lane)));
        add_value(world, world.log->direct_first_counter.lane[lane] + COUNTER_DIRECT_SQUARES, root * root);
    }
}

/// Notes that the path leaves its latest vertex, in a direction of this bin or of none.
INLINE void log_bounce(World world, integer vertex, Cell cell, integer bin, real weight, mask trained,
                       mask wanted) {
    for (int lane = 0; trains(world) && lane < LANES; ++lane) {
        const int place = integer_in(vertex, lane) - 1;
        if (!integer_in(wanted, lane) || place >= TRAINED_VERTICES) continue;
        const int first = first_counter_of(world, integer_in(cell.index, lane));
        world.log->first_counter[place].lane[lane] = integer_in(trained, lane) ? first : -1;
        world.log->counter[place].lane[lane] = first + COUNTER_BINS + integer_in(bin, lane);
        world.log->weight[place].lane[lane] = real_in(weight, lane);
    }
}

/// Notes the light that the path has before the end of the segment that leaves `vertex` adds any.
INLINE void log_arrival(World world, integer vertex, real light, mask wanted) {
    for (int lane = 0; trains(world) && lane < LANES; ++lane) {
        const int place = integer_in(vertex, lane) - 1;
        if (integer_in(wanted, lane) && place >= 0 && place < TRAINED_VERTICES)
            world.log->light_before[place].lane[lane] = real_in(light, lane);
    }
}

/// For a path that has ended after `segments`, with this much light.
INLINE void train_path(World world, integer segments, real light, mask ended) {
    for (int lane = 0; trains(world) && lane < LANES; ++lane) {
        if (!integer_in(ended, lane)) continue;
        for (int place = 0; place < min(integer_in(segments, lane) - 1, (int)TRAINED_VERTICES); ++place) {
            const int first = world.log->first_counter[place].lane[lane];
            if (first < 0) continue;
            const float value =
                scaled_value(world, real_in(light, lane) - world.log->light_before[place].lane[lane]);
            const float weight = world.log->weight[place].lane[lane];
            add_value(world, first + COUNTER_INDIRECT_WEIGHTS, weight * weight);
            add_value(world, first + COUNTER_INDIRECT_SQUARES, value * value);
            add_value(world, world.log->counter[place].lane[lane], value);
        }
    }
}
