// Light's walk under a surface, through an even medium, until it leaves the same shape.
//
// One colour draws the distances, and all three are weighed by MIS over the whole walk (Wilkie et al. 2014).
// The steps lean towards the light (Křivánek and d'Eon 2014; Meng et al. 2016), as if the shape were a slab
// between the entry and the far side, each as bright as has been learned there.

#define WALK_LIMIT 256
#define ANISOTROPIC_STEPS 9  // after these, the similar medium that scatters evenly takes over
#define LEANING 0.7f         // of what would be best for a slab, which a real shape is not
#define MOST_LEAN 0.6f
#define EXTRAPOLATED_DEPTH 0.71f  // Milne's: diffusion's surface is this far outside the real one
#define THICKEST_SLAB 16.0f       // in mean free paths
#define LEAST_WALK_WEIGHT 0.8f
#define LEAST_OUTLOOK 0.12f     // the slab is only a guess
#define STEPS_PER_VERTEX 16.0f  // that cost as much as the rest of a bounce
#define STEPS_PER_ROULETTE 4

/// Where a walk starts, and through what.
typedef struct {
    LocalTree tree;
    float4 sphere;  // takes the tree's place, unless its radius is 0
    float4 position, direction, normal;
    float4 albedo, free_path, importance;  // as in Subsurface, and of each colour
    int instance;
    int is_inside_out;           // it entered by a back face
    float u;                     // a stratified number, which picks the colour
    float far_side;              // the distance at which its first ray would leave, as far as that matters
    float thickness, far_light;  // of the slab, and the light on its far side over that at the entry
    uint random, padding;
} Walk;

/// A walk that reaches its limit has no hit, and leaves where it entered.
typedef struct {
    float4 weight, position, direction;
    float u, v;
    int id;  // as in LocalHit
    int padding;
} WalkExit;

/// The share that a collision scatters, in a medium whose surface has this albedo (van de Hulst 1980, as
/// Kulla and Conty 2017 invert it).
INLINE float single_albedo(float albedo, float anisotropy) {
    const float root =
        4.09712f + 4.20863f * albedo - safe_sqrt(9.59217f + albedo * (41.6808f + 17.7126f * albedo));
    return greater(fast_div(1.0f - root * root, 1.0f - anisotropy * root * root), 1e-4f);
}

/// How fast light fades with depth, per mean free path (Grosjean 1956).
INLINE float fading_rate(float albedo) {
    return safe_sqrt(fast_div(3.0f * (1.0f - albedo), 2.0f - albedo));
}

typedef struct {
    float4 extinction, albedo, log_extinction, log_albedo;
} WalkMedium;

INLINE float4 log_xyz(float4 a) {
    return make_float4(natural_log(a.x), natural_log(a.y), natural_log(a.z), 0.0f);
}

INLINE WalkMedium walk_medium(const Walk* walk, bool is_similar) {
    const float g = walk->free_path.w, scale = fast_div(1.0f, 1.0f - g);
    float4 extinction = make_float4(fast_div(scale, walk->free_path.x), fast_div(scale, walk->free_path.y),
                                    fast_div(scale, walk->free_path.z), 0.0f);
    if (is_similar)
        extinction =
            extinction * (make_float4(single_albedo(walk->albedo.x, g), single_albedo(walk->albedo.y, g),
                                      single_albedo(walk->albedo.z, g), 0.0f) *
                              -g +
                          1.0f);
    const float own = is_similar ? 0.0f : g;
    const float4 albedo = make_float4(single_albedo(walk->albedo.x, own), single_albedo(walk->albedo.y, own),
                                      single_albedo(walk->albedo.z, own), 0.0f);
    const WalkMedium medium = {extinction, albedo, log_xyz(extinction), log_xyz(albedo)};
    return medium;
}

INLINE LocalHit next_boundary(const LocalWorld* world, const Walk* walk, float after, float limit,
                              uint* steps) {
    if (HAS_SPHERE_RECORDS && walk->sphere.w > 0.0f) {
        const uint exit = chord_of_sphere(walk->position, walk->direction, walk->sphere).exit;
        const float distance = exit < as_uint(FAR) ? as_float(exit) : 0.0f;
        const LocalHit hit = {lesser(distance, limit), 0.0f, 0.0f, distance < limit ? 0 : -1, true};
        return hit;
    }
    return search_local_tree(world, walk->tree, moment_of(world->instances, walk->instance),
                             to_mesh(world, walk->instance, walk->position, 1.0f),
                             to_mesh(world, walk->instance, walk->direction, 0.0f), after, limit, steps);
}

/// From the logarithms of each colour's light and pdf.
INLINE float4 walk_weight(const Walk* walk, float4 log_light, float4 log_pdf) {
    const float most = largest_xyz(log_pdf);
    const float pdf = dot_xyz(walk->importance, decay_xyz(-log_pdf + most));
    const float4 exponents = -log_light + most;
    return decay_xyz(make_float4(greater(exponents.x, -20.0f), greater(exponents.y, -20.0f),
                                 greater(exponents.z, -20.0f), 0.0f)) *
           fast_div(1.0f, pdf);
}

/// How much light a walk at some depth in the slab can expect, by diffusion.
typedef struct {
    float light;  // over that on the entry's surface
    float lean;   // its relative gradient towards there, per mean free path
} Outlook;

/// sinh(x), over e to the `whole`.
INLINE float scaled_sinh(float x, float whole, float* cosh) {
    const float rising = 0.5f * decay(whole - x), falling = 0.5f * decay(whole + x);
    *cosh = rising + falling;
    return rising - falling;
}

/// Lengths are in mean free paths.
INLINE Outlook outlook_at(float depth, float thickness, float fading, float far_light) {
    depth = lesser(greater(depth, 0.0f), thickness);
    const float whole = fading * (thickness + 2.0f * EXTRAPOLATED_DEPTH),
                from_entry = fading * (depth + EXTRAPOLATED_DEPTH);
    float near_slope, far_slope, unused;
    const float light = scaled_sinh(whole - from_entry, whole, &near_slope) +
                        far_light * scaled_sinh(from_entry, whole, &far_slope) + 1e-20f;
    const float lean = LEANING * fading * fast_div(near_slope - far_light * far_slope, light);
    const Outlook outlook = {fast_div(light, scaled_sinh(whole, whole, &unused)),
                             lesser(greater(lean, -MOST_LEAN), MOST_LEAN)};
    return outlook;
}

/// Turns the walk, more often along its normal if `lean` is positive. Returns how much less dense the medium
/// is taken to be that way. `*gain` becomes one over the pdf of the turn, times that.
INLINE float turn_walk(Walk* walk, float anisotropy, float lean, float* gain) {
    const float u = next_random(&walk->random), turn = next_random(&walk->random) - 0.5f;
    const bool leans = anisotropy == 0.0f && fabs(lean) > 0.01f;
    float cosine = henyey_greenstein_cosine(anisotropy, u), stretch = 1.0f;
    *gain = 1.0f;
    if (leans) {
        const float range = natural_log(fast_div(1.0f + lean, 1.0f - lean));
        stretch = (1.0f + lean) * decay(u * range);
        cosine = fast_div(1.0f - stretch, lean);
        *gain = fast_div(0.5f * range, lean);
    }
    walk->direction =
        unit_or(one_direction_in_cone(leans ? walk->normal : walk->direction, 1.0f - cosine, 1.0f, turn),
                walk->normal);
    return stretch;
}

/// Measures the slab, if its far side is near enough to matter. False if it is not.
OUT_OF_LINE bool find_far_side(const LocalWorld* world, Walk* walk, uint* steps) {
    const LocalHit hit =
        next_boundary(world, walk, 0.0f, THICKEST_SLAB * largest_xyz(walk->free_path), steps);
    walk->far_side = hit.distance;
    walk->thickness =
        hit.id < 0 ? FAR : hit.distance * greater(-dot_xyz(walk->direction, walk->normal), 0.0f);
    walk->far_light = 1.0f;
    return hit.id >= 0;
}

/// A walk that is under way.
typedef struct {
    Walk walk;
    WalkMedium medium;
    float4 entry, log_light, log_pdf;
    float anisotropy, fading, per_length, scale, stretch;
    int hero, step;
    int shells;  // that it is inside, of one mesh's that overlap
} Walker;

/// For one whose walk is set, after find_far_side().
INLINE void start_walker(Walker* walker) {
    Walk* walk = &walker->walk;
    walker->medium = walk_medium(walk, false);
    walker->entry = walk->position;
    walker->log_light = walker->log_pdf = FLOAT4(0.0f);
    walker->anisotropy = walk->free_path.w;
    // The lean must be the same whichever colour is the hero.
    walker->fading = greater(fading_rate(single_albedo(largest_xyz(walk->albedo), 0.0f)), 0.01f);
    walker->per_length = fast_div(1.0f, dot_xyz(walk->importance, walk->free_path));
    walker->scale = walker->stretch = 1.0f;
    walker->hero = pick_xyz(walk->importance, &walk->u);
    walker->step = 0;
    walker->shells = 1;
}

/// Moves to the next collision, or else to the hit by which the walk leaves.
INLINE LocalHit move_walker(const LocalWorld* world, Walker* walker, uint* steps) {
    Walk* walk = &walker->walk;
    const float4 extinction = walker->medium.extinction;
    const float reach = fast_div(depth_stopping(next_random(&walk->random)),
                                 component(extinction, walker->hero) * walker->stretch);
    LocalHit hit = {0.0f, 0.0f, 0.0f, walker->step == 0 && walk->far_side >= reach ? -1 : 0};
    for (int crossing = 0; hit.id >= 0 && walker->shells > 0 && crossing < CROSSING_LIMIT; ++crossing) {
        hit = next_boundary(world, walk, hit.distance, reach, steps);
        if (hit.id >= 0) walker->shells += hit.is_back != walk->is_inside_out ? -1 : 1;
    }
    const float length = walker->shells == 0 ? hit.distance : reach;
    walk->position = walk->position + walk->direction * length;
    walker->log_light = walker->log_light - extinction * length;
    walker->log_pdf = walker->log_pdf - extinction * (length * walker->stretch);
    return hit;
}

INLINE float depth_of(const Walker* walker) {
    return dot_xyz(walker->entry - walker->walk.position, walker->walk.normal);
}

/// Scatters at a collision. False if roulette ends the walk.
INLINE bool turn_walker(Walker* walker) {
    Walk* walk = &walker->walk;
    walker->log_light = walker->log_light + walker->medium.log_extinction + walker->medium.log_albedo;
    walker->log_pdf = walker->log_pdf + walker->medium.log_extinction;
    const Outlook outlook =
        outlook_at(depth_of(walker) * walker->per_length, lesser(walk->thickness * walker->per_length, 1e3f),
                   walker->fading, walk->far_light);
    if (walker->step % STEPS_PER_ROULETTE == STEPS_PER_ROULETTE - 1) {
        // A walk is likely to go on for as long again as it has taken.
        const float cost = 1.0f + (float)walker->step * (1.0f / STEPS_PER_VERTEX);
        const float survival = fast_div(largest_xyz(walk_weight(walk, walker->log_light, walker->log_pdf)) *
                                            walker->scale * greater(outlook.light, LEAST_OUTLOOK),
                                        LEAST_WALK_WEIGHT * largest_xyz(walk->albedo) * safe_sqrt(cost));
        if (next_random(&walk->random) >= survival) return false;
        walker->scale = survival < 1.0f ? fast_div(walker->scale, survival) : walker->scale;
    }
    if (walker->step == ANISOTROPIC_STEPS && walker->anisotropy > 0.0f) {
        walker->medium = walk_medium(walk, true);
        walker->anisotropy = 0.0f;
    }
    float gain;
    walker->stretch = turn_walk(walk, walker->anisotropy, outlook.lean, &gain);
    walker->scale *= gain;
    return true;
}

/// What would still come out from this depth, by diffusion.
INLINE float4 weight_at_limit(const Walker* walker) {
    const WalkMedium* medium = &walker->medium;
    const float4 rates = make_float4(fading_rate(medium->albedo.x), fading_rate(medium->albedo.y),
                                     fading_rate(medium->albedo.z), 0.0f);
    return walk_weight(&walker->walk, walker->log_light - rates * medium->extinction * fabs(depth_of(walker)),
                       walker->log_pdf) *
           walker->scale;
}

/// False where the walk ends, and then `exit` is set.
INLINE bool take_walk_step(const LocalWorld* world, Walker* walker, WalkExit* exit, uint* steps) {
    const LocalHit hit = move_walker(world, walker, steps);
    const bool leaves = walker->shells == 0;
    if (!leaves && turn_walker(walker) && ++walker->step < WALK_LIMIT) return true;
    const Walk* walk = &walker->walk;
    const WalkExit ending = {FLOAT4(0.0f), walk->position, walk->direction,
                             hit.u,        hit.v,          leaves ? hit.id : -1};
    *exit = ending;
    if (leaves)
        exit->weight =
            walk_weight(walk, walker->log_light, walker->log_pdf) * (walker->scale * walker->stretch);
    if (walker->step == WALK_LIMIT) exit->weight = weight_at_limit(walker);
    return false;
}

OUT_OF_LINE WalkExit walk_to_exit(const LocalWorld* world, const Walk* walk, uint* steps) {
    Walker walker;
    walker.walk = *walk;
    start_walker(&walker);
    WalkExit exit;
    uint own_steps = 0;
    while (take_walk_step(world, &walker, &exit, &own_steps)) continue;
    *steps += own_steps;
    return exit;
}
