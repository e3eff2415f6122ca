// The state of a path.

#define MEDIUM_DEPTH 3
#define BEFORE_MERGING (-1.0f)  // Path::merging, until the camera's path meets a lobe that is not a delta

/// A light's sample that only the BVH can still block.
typedef struct {
    Vector radiance;
    integer medium;  // the material that it is inside, or -1
    mask pending;
    Ray ray;
    real distance;
    integer light;
    // The rest is for passing through glass.
    Vector to_light;  // from the ray's origin; of unit length if the light is distant
    mask in_pane;     // it has entered a solid, and not yet left it
    real nearer_by;   // see pane_gain()
    real nearness;    // one over the distance from the vertex to the light
    integer crossings;
    integer glass_left, sheer_left;  // how many more of each it may cross, with LIMITS_PATHS
    integer rules;                   // of its query, with HAS_LIGHT_RULES
} ShadowRay;

/// What film.cl keeps of a path, besides its radiance.
#define PASS_MEMBER(name, NAME, letters, scale) Vector name;
typedef struct {
    real alpha;
    real unsettled;  // the share of it that sheer surfaces have left to what is behind them
    FILM_PASSES(PASS_MEMBER, PASS_MEMBER)
    integer bounces;
    mask caught;  // its first hit was a shadow catcher
} Passes;

/// How the lobes of a vertex share the light from one direction.
typedef struct {
    Vector diffuse;
    integer rest;  // the SURFACE_ flag that lobe_rule_towards() gives for the other lobes
} LobeShares;

/// What lobe_passes.cl keeps of a path's first vertex.
typedef struct {
    Vector environment, shown_environment;
    Vector diffuse_colour, glossy_colour, transmission_colour;
    Vector sampled_light;  // what its shadow ray brought
    LobeShares of_sample, of_bounce;
} LobePasses;

/// Members that change together lie together, since a pool stores only the rows that have changed.
typedef struct {
    Vector radiance;
    integer segments;  // traced so far
    Ray ray;
    Vector throughput;
    real bsdf_pdf;           // of the ray, or 0 if no light's sample could have taken its place
    Vector receiver_normal;  // with `cell`, what chose the light at the vertex that the ray left
    integer cell;
    Lighting lighting;
    real roulette_scale;  // one over the noise that is expected of the whole path; 0 while that is not known
    integer segments_left;
    real travelled;              // through clear glass, since the vertex that `bsdf_pdf` belongs to
    mask only_transmitted;       // it has met nothing but smooth glass, and gone through
    bits ray_flags, ray_depths;  // as in RayHistory
    Sampler sampler;
    // The rest seldom change.
    integer media[MEDIUM_DEPTH];  // the materials that it is inside, innermost first; -1 for none
    real lamp_gain;  // one over the squared index of refraction that it is in, beside the camera's
    mask in_pane;
    Vector before_pane;         // its direction as it entered
    real merging, chain_width;  // see photon/weights.cl
    real least_roughness;
    integer lobe_rule;  // the SURFACE_ flag of what the last bounce does not see
    integer unlit_by;   // the mask of the surface that it left
    real
        caustic_weight;  // times the film's exposure; kept out of the throughput, or roulette would undo both
    real place_in_spectrum;  // negative until dispersion narrows the path's light to it
    integer shadowless;      // see shadowless.cl
    bits time;               // within the shutter's interval
    integer medium_bounces;
    ShadowRay shadow;
    Passes passes;
    LobePasses lobe_passes;
} Path;

/// What shade_surface() has worked out at the end of a segment.
typedef struct {
    const ShadingPoint* point;
    const Bsdf* bsdf;
    Lighting lighting;
    Cell cell;
    real weight;                            // the throughput times the albedo
    real shadow_survival, bounce_survival;  // under roulette; the second is 0 if it is not known
    real photons_expected;                  // within the radius that it gathered from
    integer unlit_by;
} Vertex;

/// False if none is left. A lone lane's mask becomes a constant, which NVIDIA's compiler would not work out.
INLINE bool keep_lanes(mask* alive, mask wanted) {
    *alive = *alive && wanted;
    if (!ANY(*alive)) return false;
    if (LANES == 1) *alive = !INTEGER(0);
    return true;
}

/// Photons land where things are at one moment, so all the paths of one sample's index share it.
INLINE bits shared_time(World world, bits phase) {
    return HAS_MOTION ? (phase + world.photon_block->seed_low) >> (32 - TIME_BITS) : BITS(0);
}

INLINE void start_path(World world, Path* path, mask starts, Pixel pixel, Sampler sampler) {
    const KernelData* data = world.data;
    const bits time = HAS_INSTANCES && has_photons(world) ? shared_time(world, sampler.phase)
                                                          : draw_bits(sampler, DRAW_TIME) >> (32 - TIME_BITS);
    if (HAS_MOTION) path->time = starts ? time : path->time;
    mask is_seen = starts;
    const Ray ray = camera_ray(world, pixel, sampler, time, &is_seen);
    path->ray.origin = choose(starts, ray.origin, path->ray.origin);
    path->ray.direction = choose(starts, ray.direction, path->ray.direction);
    path->throughput = choose(starts, grey(1.0f), path->throughput);
    if (HAS_DISTORTION) path->throughput = choose(starts && !is_seen, grey(0.0f), path->throughput);
    path->caustic_weight = starts ? REAL(film_exposure(data)) : path->caustic_weight;
    path->radiance = choose(starts, grey(0.0f), path->radiance);
    path->bsdf_pdf = starts ? REAL(0.0f) : path->bsdf_pdf;
    path->segments_left = starts ? INTEGER(data->segment_limit) : path->segments_left;
    const Lighting from_camera = {INTEGER(0)};
    path->lighting = choose_lighting(starts, from_camera, path->lighting);
    path->roulette_scale = starts ? REAL(0.0f) : path->roulette_scale;
    path->segments = starts ? INTEGER(0) : path->segments;
    for (int depth = 0; depth < MEDIUM_DEPTH; ++depth)
        path->media[depth] = starts ? INTEGER(-1) : path->media[depth];
    path->travelled = starts ? REAL(0.0f) : path->travelled;
    path->only_transmitted = path->only_transmitted || starts;
    path->least_roughness = starts ? REAL(0.0f) : path->least_roughness;
    if (HAS_LAMP_GAIN) path->lamp_gain = starts ? REAL(1.0f) : path->lamp_gain;
    if (LIGHT_PATHS) path->merging = starts ? REAL(BEFORE_MERGING) : path->merging;
    if (LIGHT_PATHS) path->sampler.index = starts ? sampler.index : path->sampler.index;
    if (HAS_SHADOWLESS) path->shadowless = starts ? INTEGER(0) : path->shadowless;
    if (HAS_LIGHT_RULES) path->unlit_by = starts ? INTEGER(0) : path->unlit_by;
    if (KEEPS_HISTORY) {
        path->ray_flags = starts ? BITS(PATH_CAMERA) : path->ray_flags;
        path->ray_depths = starts ? BITS(0) : path->ray_depths;
    }
    if (HAS_VOLUMES) path->medium_bounces = starts ? INTEGER(0) : path->medium_bounces;
    if (HAS_PARTIAL_COVER) {
        path->passes.alpha = starts ? REAL(0.0f) : path->passes.alpha;
        path->passes.unsettled = starts ? REAL(1.0f) : path->passes.unsettled;
    }
    if (HAS_DISPERSION)
        path->place_in_spectrum = starts ? -1e-9f - draw(sampler, DRAW_ROULETTE) : path->place_in_spectrum;
    if (HAS_CATCHER) {
        Passes* passes = &path->passes;
        passes->caught = passes->caught && !starts;
        passes->unshadowed = choose(starts, grey(0.0f), passes->unshadowed);
        passes->backdrop = choose(starts, grey(0.0f), passes->backdrop);
        passes->clear_catcher = choose(starts, grey(0.0f), passes->clear_catcher);
    }
    if (CHANNELS > EMITTED_CHANNEL) {
        path->passes.bounces = starts ? INTEGER(0) : path->passes.bounces;
        path->passes.direct = choose(starts, grey(0.0f), path->passes.direct);
    }
    if (HAS_LOBE_PASSES) {
        LobePasses* lobes = &path->lobe_passes;
        lobes->environment = choose(starts, grey(0.0f), lobes->environment);
        lobes->shown_environment = choose(starts, grey(0.0f), lobes->shown_environment);
        lobes->diffuse_colour = choose(starts, grey(0.0f), lobes->diffuse_colour);
        lobes->glossy_colour = choose(starts, grey(0.0f), lobes->glossy_colour);
        lobes->transmission_colour = choose(starts, grey(0.0f), lobes->transmission_colour);
        lobes->sampled_light = choose(starts, grey(0.0f), lobes->sampled_light);
        lobes->of_bounce.diffuse = choose(starts, grey(1.0f), lobes->of_bounce.diffuse);
        lobes->of_sample.diffuse = choose(starts, grey(1.0f), lobes->of_sample.diffuse);
    }
    path->sampler.phase = starts ? sampler.phase : path->sampler.phase;
    path->sampler.shift = starts ? sampler.shift : path->sampler.shift;
}

/// From the first dispersive glass onwards, a path carries one colour of the spectrum.
INLINE void narrow_spectrum(Path* path, mask wanted) {
    const mask narrows = wanted && path->place_in_spectrum < 0.0f;
    path->place_in_spectrum = narrows ? -path->place_in_spectrum : path->place_in_spectrum;
    path->throughput =
        choose(narrows, times(path->throughput, spectrum_colour(path->place_in_spectrum)), path->throughput);
}

/// What reaches the camera of `radiance` at the path's end.
INLINE Vector carried(const Path* path, Vector throughput, Vector radiance, real weight) {
    return scaled(times(throughput, radiance), weight * path->caustic_weight);
}

/// With --clamp or --clamp-direct, what limits the light of one way to the camera.
INLINE real clamp_factor(World world, Vector light, mask is_indirect) {
    const real level = average(light),
               most = is_indirect ? REAL(world.data->clamp) : REAL(world.data->direct_clamp);
    return CLAMPS ? (level > most ? fast_div(most, level) : REAL(1.0f)) : REAL(1.0f);
}

/// For a ray query. A shadow ray's chances must not be those of the segment before it.
INLINE bits salt_of(const Path* path, bool for_shadow) {
    const bits drawn = draw_bits(path->sampler, DRAW_FLIGHT), salt = for_shadow ? ~drawn : drawn;
    return HAS_MOTION ? (salt >> TIME_BITS) | (path->time << (32 - TIME_BITS)) : salt;
}

INLINE GraphRay graph_ray(const Path* path) {
    const GraphRay ray = {path->ray_flags, path->ray_depths, path->travelled,
                          scramble(draw_bits(path->sampler, DRAW_LOBE)), true};
    return ray;
}

INLINE GraphRay shadow_graph_ray(const Path* path) {
    GraphRay ray = graph_ray(path);
    ray.flags = BITS(PATH_SHADOW) + (as_bits(path->shadow.crossings) << 8);
    ray.travelled = REAL(0.0f);
    ray.may_survey = false;
    return ray;
}

/// Notes a bounce, for the graphs that its ray will meet.
INLINE void add_to_history(Path* path, const ShadingPoint* point, const Bsdf* bsdf, BsdfSample sample) {
    const integer lobe = sample.is_diffuse || bsdf->is_one_wide_lobe ? INTEGER(PATH_DIFFUSE)
                         : sample.is_delta                           ? INTEGER(PATH_GLOSSY | PATH_SINGULAR)
                                                                     : INTEGER(PATH_GLOSSY);
    const integer side =
        crosses_surface(point, sample.direction) ? INTEGER(PATH_TRANSMISSION) : INTEGER(PATH_REFLECTION);
    integer flags = is_graph(bsdf) ? sample.path_flags : lobe | side;
    if (HAS_PHASE) flags = point->hit.in_medium ? INTEGER(PATH_SCATTER) : flags;
    const integer kind = flags == (int)PATH_SCATTER              ? INTEGER(0)
                         : (flags & (int)PATH_TRANSMISSION) != 0 ? INTEGER(1 << 24)
                         : (flags & (int)PATH_DIFFUSE) != 0      ? INTEGER(1 << 8)
                                                                 : INTEGER(1 << 16);
    path->ray_flags = (path->ray_flags & ~255u) | as_bits(flags);
    path->ray_depths =
        (path->ray_depths & 255u) < 255u ? path->ray_depths + as_bits(kind + 1) : path->ray_depths;
}
