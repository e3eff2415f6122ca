// A camera path's vertex gathers the photons that landed near it.
//
// The order of a list depends on the device, and must not show. So the photons' weights are summed as
// integers, and one of them is chosen by its own random key to stand for all (Efraimidis and Spirakis 2006).
// The BSDF is then evaluated only once.

#define WEIGHT_UNIT 0x1p26f  // finer than the film's sums
#define LARGEST_WEIGHT 0x1p30f
#define LAYER_GAP 0.25f  // of the radius: a parallel surface beyond this is another one

typedef struct {
    float4 point, normal;
    int sample;
    float radius, photons_expected;
    int first_level, last_level;
    float scale, lamp_scale;  // from a photon's level to about what it adds to the picture
    int most_bounces;
    uint salt;
} PhotonQuery;

/// What the camera sees directly, or in mirrors and through glass, gathers within a pixel. Other vertices
/// take all that the grid allows.
INLINE PhotonQuery photon_query(World world, float4 point, int sample, bool is_seen) {
    __global const ViewCone* view = &world.aims->view;
    const ViewSize size = view_size(view, point);
    const float relative = relative_radius(world.photon_block, sample);
    // A photon nearby may lie where the cells have another size.
    const float usual = relative * size.whole,
                margin = relative * view->steepness * 0.5f * cell_side(grid_level(usual));
    PhotonQuery query = {point};
    query.sample = sample;
    query.first_level = grid_level(greater(usual - margin, 0.25f * usual));
    query.last_level = grid_level(usual + margin);
    const float widest = 0.5f * cell_side(query.first_level);
    query.radius = is_seen ? lesser(relative * size.seen, widest) : widest;
    const float part = fast_div(query.radius, size.whole);
    query.photons_expected = photons_per_sample(world.photon_block) * world.aims->density * PI * part * part;
    return query;
}

typedef struct {
    float4 direction;
    uint colour, history;
    float weight, total;  // its own, and that of all
} ChosenPhoton;

/// About what the photon adds to the picture, were the surface white and matte.
INLINE float photon_weight(const PhotonQuery* query, Photon photon, float4 offset) {
    const float height = fabs(dot_xyz(offset, query->normal));
    const bool is_on_another_layer = height > LAYER_GAP * query->radius &&
                                     (int)(photon.direction >> 30) == normal_class(query->normal) >> 1;
    const int bounces = (int)(photon.history >> HISTORY_BOUNCE_SHIFT) & HISTORY_BOUNCES;
    if (is_on_another_layer || bounces > query->most_bounces) return 0.0f;
    const float cosine = fabs(dot_xyz(unpacked_direction(photon.direction), query->normal));
    return photon.level * (photon.history & HISTORY_FROM_LAMP ? query->lamp_scale : query->scale) *
           greater(cosine, 0.05f) * photon_share(PI * query->photons_expected, spread_in(photon.history));
}

INLINE ChosenPhoton choose_photon(World world, const PhotonQuery* query) {
    __global uint* lists = photon_lists(world, query->sample);
    __global const Photon* records = photon_records(world, lists);
    Fixed total = 0;
    uint chosen = 0;
    float chosen_key = INFINITY, chosen_weight = 0.0f;
    for (int level = query->first_level; level <= query->last_level; ++level) {
        const GridPlace cell = photon_cell(world, query->point, level, 0.5f);
        // All eight loads are under way before any is needed.
        uint links[8];
        uint waiting = 0;
        UNROLL
        for (uint i = 0; i < 8; ++i) {
            links[i] =
                lists[bucket_of(world, cell.x + (i & 1u), cell.y + (i >> 1 & 1u), cell.z + (i >> 2), level)];
            waiting |= links[i] != 0 ? 1u << i : 0u;
        }
        for (uint link = 0; link != 0 || waiting != 0;) {
            if (link == 0) {
                UNROLL
                for (uint i = 0; i < 8; ++i) link = (waiting >> i & 1u) != 0 ? links[i] : link;
                waiting &= ~(0x80000000u >> clz(waiting));
            }
            const uint number = link;
            const Photon photon = records[number - 1u];
            link = photon.next;
            const float4 offset = make_float4(photon.x, photon.y, photon.z, 0.0f) - query->point;
            if (!(dot_xyz(offset, offset) < query->radius * query->radius)) continue;
            const float weight = lesser(photon_weight(query, photon, offset), LARGEST_WEIGHT);
            if (!(weight * WEIGHT_UNIT >= 1.0f)) continue;
            total += (Fixed)(weight * WEIGHT_UNIT + 0.5f);
            const float uniform = (float)(child_key(query->salt, number) >> 8 | 1u) * 0x1p-24f;
            const float key = fast_div(-fast_log2(uniform), weight);
            if (key > chosen_key || (key == chosen_key && number > chosen)) continue;
            chosen = number;
            chosen_key = key;
            chosen_weight = weight;
        }
    }
    ChosenPhoton result = {query->normal};
    if (chosen == 0) return result;
    const Photon photon = records[chosen - 1u];
    result.direction = unpacked_direction(photon.direction);
    result.colour = photon.colour;
    result.history = photon.history;
    result.weight = chosen_weight;
    result.total = (float)total * (1.0f / WEIGHT_UNIT);
    return result;
}

/// Adds the light of the photons near the vertex, and notes how many there were to be expected.
INLINE void merge_photons(World world, Path* path, Vertex* vertex, mask wanted) {
    const ShadingPoint* point = vertex->point;
    const mask is_seen = path->merging == BEFORE_MERGING;
    wanted = wanted && !point->hit.in_medium;
    if (LIMITS_PATHS) wanted = wanted && bounces_of(path, 8) < world.data->limits.diffuse;
    if (!has_photons(world) || !ANY(wanted)) return;

    const real strength = average(path->throughput) * path->caustic_weight;
    const integer salt = as_integer(draw_bits(path->sampler, DRAW_LIGHT));
    Float4Lanes incoming = to_lanes(point->normal, REAL(0.0f)), colour = to_lanes(grey(0.0f), REAL(0.0f));
    RealLanes expected = {REAL(0.0f)}, own_part = expected;
    IntegerLanes history = {INTEGER(0)};
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(wanted, lane)) continue;
        PhotonQuery query = photon_query(world, float4_in(point->position, lane),
                                         integer_in(path->sampler.index, lane), integer_in(is_seen, lane));
        expected.lane[lane] = query.photons_expected;
        __global const Block* block = world.photon_block;
        if (!has_photon_map((uint)query.sample, block->photon_period, block->seed_low)) continue;
        query.normal = float4_in(point->normal, lane);
        query.scale = fast_div(real_in(strength, lane), PI * PI * query.radius * query.radius *
                                                            photons_per_sample(world.photon_block));
        query.lamp_scale = HAS_LAMP_GAIN ? query.scale * real_in(path->lamp_gain, lane) : query.scale;
        query.most_bounces = max(integer_in(path->segments_left, lane) - 1, 0);
        query.salt = (uint)integer_in(salt, lane);
        const ChosenPhoton photon = choose_photon(world, &query);
        if (photon.total == 0.0f) continue;
        put_float4(&incoming, lane, photon.direction, photon.total);
        put_float4(&colour, lane, unpacked_colour(photon.colour), spread_in(photon.history));
        history.lane[lane] = (int)photon.history;
        own_part.lane[lane] = fast_div(photon.weight, photon.total);
    }
    vertex->photons_expected = expected.all;
    const mask found = incoming.w.all > 0.0f;
    if (!ANY(found)) return;

    // What photon_weight() only guessed at is divided out, and the truth put in its place.
    const Vector direction = from_lanes(incoming);
    const BsdfValue value = bsdf_eval(vertex->bsdf, point, direction);
    const real spread = colour.w.all, merging = expected.all * receiving_width(point, direction, value.pdf);
    const real guessed = strength * (1.0f / PI) * greater(fabs(dot3(direction, point->normal)), REAL(0.05f)) *
                         photon_share(PI * expected.all, spread);
    const real share = photon_share(merging, spread);
    const real weight = fast_div(incoming.w.all, guessed) * value.pdf * share *
                        (is_seen ? REAL(1.0f) : 1.0f - value.narrow_share);
    Vector light = carried(path, times(path->throughput, value.weight), from_lanes(colour), weight);
    light = scaled(light, clamp_factor(world, light, found));
    const mask lit = found && value.pdf > 0.0f && guessed > 1e-30f;
    add_indirect_light(path, lit, light);
    if (!trains(world)) return;
    const real brightest = fast_div(REAL(world.aims->irradiance), spread + 1e-20f);
    const real by_camera = average(times(path->throughput, value.weight)) * brightest;
    const real by_photon = fast_div(average(light) * own_part.all, share + 1e-20f);
    // Photons seldom fall within a narrow lobe, so there they are little better, unless nothing else can
    // work. Nor can they help a path whose own weight is high.
    const real relief = spread > 0.0f ? lesser(fast_div(merging, PI * expected.all), REAL(1.0f)) : REAL(1.0f);
    train_aim(world, history.all & (AIM_LIMIT - 1), average(light), own_part.all,
              lesser(by_camera, brightest), relief,
              fast_div(by_photon * merging, by_camera * (spread + 1e-20f) + 1e-30f), path->segments > 1, lit);
}
