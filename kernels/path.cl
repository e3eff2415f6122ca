// The integrator: one light path, a segment at a time.

#ifndef ROULETTE_BELOW
#define ROULETTE_BELOW 0.4f
#endif

typedef struct {
    Ray ray;
    Vector throughput;
    real guide_weight;  // kept out of the throughput, or roulette would undo the guides' work
    Vector radiance;
    real density;  // of the ray in its lobe, or 0 if no light was sampled beside it
    integer segments_left;
    mask after_matte;  // under classic lighting, the last surface was matte
    real scattering;
    real absorption;
    Sampler sampler;
} Path;

/// A rectangle of the image, in fractions of its size.
typedef struct {
    real left, bottom;
    float width, height;
} Pixel;

INLINE void start_path(World world, Path* path, mask starts, Pixel pixel, Sampler sampler) {
    const View* view = world.view;
    const real u = draw(sampler, DRAW_PIXEL_X) * pixel.width + pixel.left;
    const real v = draw(sampler, DRAW_PIXEL_Y) * pixel.height + pixel.bottom;
    const Vector direction = along(along(splat(view->corner), splat(view->across), u), splat(view->up), v);
    path->ray.origin = choose(starts, along(splat(view->eye), direction, REAL(view->eye.w)), path->ray.origin);
    path->ray.direction = choose(starts, direction, path->ray.direction);
    path->throughput = choose(starts, grey(1.0f), path->throughput);
    path->guide_weight = starts ? REAL(1.0f) : path->guide_weight;
    path->radiance = choose(starts, grey(0.0f), path->radiance);
    path->density = starts ? REAL(0.0f) : path->density;
    path->segments_left = starts ? INTEGER(view->segment_limit) : path->segments_left;
    path->after_matte = path->after_matte && !starts;
    path->scattering = starts ? REAL(view->scattering) : path->scattering;
    path->absorption = starts ? REAL(view->absorption) : path->absorption;
    path->sampler.phase = starts ? sampler.phase : path->sampler.phase;
    path->sampler.shift = starts ? sampler.shift : path->sampler.shift;
}

INLINE real survival(real rate, real distance) {
    return native_exp2(-1.44269504f * rate * distance);
}

INLINE void gather_light(Path* path, mask wanted, Vector emission, real weight) {
    const Vector sum = along(path->radiance, times(path->throughput, emission), weight * path->guide_weight);
    path->radiance = choose(wanted, sum, path->radiance);
}

/// Classic lighting: pi after a matte surface, and otherwise the cosine at the emitter.
INLINE real lighting_rule(World world, mask after_matte, real emitter_cosine) {
    return after_matte ? REAL(PI) : world.view->classic ? emitter_cosine : REAL(1.0f);
}

/// Carries the ray through its medium. Where it scatters, the hit is brought forward to that point.
INLINE mask cross_medium(Path* path, Hit* hit) {
    const real depth = -0.69314718f * native_log2(1.0f - draw(path->sampler, DRAW_FLIGHT));
    const mask scatters = path->scattering > 0.0f && depth < path->scattering * hit->distance;
    hit->distance = scatters ? ratio(greater(depth, REAL(0.0f)), path->scattering) : hit->distance;
    path->throughput = scaled(path->throughput, survival(path->scattering + path->absorption, hit->distance));
    return scatters;
}

INLINE void meet_emitter(World world, Path* path, Surface emitter, mask met) {
    const real chance = emitter.detail.x, solid_angle = solid_angle_of(emitter.sphere, path->ray.origin);
    const mask shared = path->density > 0.0f && chance > 0.0f && solid_angle > 0.0f;
    const real share = shared ? lobe_share(odds_of(path->density, solid_angle, chance)) : REAL(1.0f);
    gather_light(path, met, emitter.colour, share * lighting_rule(world, path->after_matte, emitter.cosine));
}

/// Where `alone`, no ray follows from the lobe, and the light's sample takes the whole weight.
INLINE void sample_direct_light(World world, Path* path, Surface surface, Lobe lobe, mask wanted, mask alone) {
    const Light light = pick_light(world, draw_bits(path->sampler, DRAW_LIGHT));
    const LightSample sample = sample_light(light.sphere, surface.point, draw(path->sampler, DRAW_LIGHT_RADIUS),
                                            draw_turn(path->sampler, DRAW_LIGHT_TURN));
    const real odds = odds_of(lobe_density(lobe, sample.direction), sample.solid_angle, light.chance);
    wanted = wanted && odds > 0.0f && sample.solid_angle > 0.0f;
    if (!ANY(wanted)) return;

    const Ray shadow = {departure(surface, sample.direction), sample.direction};
    real weight = alone ? odds : light_share(odds);
    real cosine = REAL(1.0f);
    if (HAS_GLOSSY || HAS_TRANSLUCENCY || HAS_MEDIA) {
        const real to_middle = inner(minus(xyz(light.sphere), surface.point), sample.direction);
        cosine = ratio(fabs(to_middle - sample.distance), light.sphere.w);
    }
    weight *= lighting_rule(world, path->after_matte, cosine);
    if (HAS_MEDIA) weight *= survival(2.0f * path->scattering + path->absorption, sample.distance);
    gather_light(path, reaches(world, shadow, sample.distance, light.index, wanted), light.emission, weight);
}

INLINE mask survives_roulette(Path* path) {
    const real strength = largest(path->throughput) * (1.0f / ROULETTE_BELOW);
    const real chance = lesser(strength, REAL(1.0f));
    path->throughput = scaled(path->throughput, ratio(REAL(1.0f), chance));
    return draw(path->sampler, DRAW_ROULETTE) < chance && chance > 1e-30f;
}

/// Aims the next ray; false where it would carry nothing.
INLINE mask leave_vertex(World world, Path* path, Surface surface, Lobe lobe, mask has_room_for_caustic) {
    const real u = draw(path->sampler, DRAW_BOUNCE_RADIUS), turn = draw_turn(path->sampler, DRAW_BOUNCE_TURN);
    const mask guided = is_diffuse(lobe) && has_room_for_caustic;
    const Mixture mixture = mix_guides(world, lobe, surface.point, guided);
    const Vector spread = GUIDE_COUNT > 0 ? sample_mixture(world, mixture, lobe, surface.point, u, turn)
                                          : direction_at(lobe.axis, sample_lobe(lobe, u), turn);
    const real density = lobe_density(lobe, spread);
    path->ray.direction = choose(lobe.sharp, lobe.axis, spread);
    path->ray.origin = departure(surface, path->ray.direction);
    path->density = has_density(lobe) ? density : REAL(0.0f);
    if (GUIDE_COUNT == 0) return !INTEGER(0);
    const real weight = ratio(density, mixture_density(world, mixture, surface.point, spread, density));
    path->guide_weight *= guided ? weight : REAL(1.0f);
    return !guided || density > 1e-20f;
}

/// Traces one segment and shades its end. Returns the lanes that go on.
INLINE mask advance(World world, Path* path, mask alive) {
    const View* view = world.view;
    next_bounce(&path->sampler);
    path->ray.direction = normalised(path->ray.direction);
    Hit hit = nearest_hit(world, path->ray, alive);
    const mask scatters = HAS_MEDIA ? cross_medium(path, &hit) : INTEGER(0);
    alive = alive && (hit.sphere >= 0 || scatters);
    if (!ANY(alive)) return alive;

    Surface surface = surface_at(world, path->ray, hit);
    const mask on_emitter = alive && !scatters && surface.kind == KIND_EMITTER;
    if (ANY(on_emitter)) meet_emitter(world, path, surface, on_emitter);

    path->after_matte = scatters ? path->after_matte : INTEGER(view->classic) && surface.kind == KIND_MATTE;
    path->segments_left -= 1;
    const integer segments_left = path->after_matte ? path->segments_left + 1 : path->segments_left;
    alive = alive && !on_emitter && segments_left > 0;
    if (!ANY(alive)) return alive;

    Bounce bounce = choose_bounce(surface, path->ray.direction, alive, draw(path->sampler, DRAW_LOBE));
    path->throughput = choose(bounce.tinted && !scatters, times(path->throughput, surface.colour), path->throughput);
    if (HAS_MEDIA) {
        const mask crosses = bounce.transmitted && !scatters;
        const real scattering = surface.from_outside ? surface.detail.z : REAL(view->scattering);
        const real absorption = surface.from_outside ? surface.detail.w : REAL(view->absorption);
        path->scattering = crosses ? scattering : path->scattering;
        path->absorption = crosses ? absorption : path->absorption;
        bounce.lobe.axis = choose(scatters, path->ray.direction, bounce.lobe.axis);
        bounce.lobe.sharp = bounce.lobe.sharp && !scatters;
        bounce.lobe.glossy = bounce.lobe.glossy && !scatters;
        bounce.lobe.in_medium = scatters;
        surface.normal = choose(scatters, grey(0.0f), surface.normal);
        surface.clearance = scatters ? REAL(0.0f) : surface.clearance;
    }

    // A last segment can only find a light, and the light's own sample does that without another ray.
    const mask ends_here = path->segments_left == (view->classic ? 0 : 1) && is_diffuse(bounce.lobe) &&
                           INTEGER(view->samples_every_light);
    const mask sees_lights = alive && has_density(bounce.lobe) && INTEGER(view->light_count) > 0;
    if (ANY(sees_lights)) sample_direct_light(world, path, surface, bounce.lobe, sees_lights, ends_here);

    const mask survives = survives_roulette(path);
    alive = alive && !ends_here && survives;
    if (!ANY(alive)) return alive;
    const mask carries_light = leave_vertex(world, path, surface, bounce.lobe, path->segments_left > 1);
    return alive && carries_light;
}
