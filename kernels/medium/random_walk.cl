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

typedef struct {
    LocalWorld local_world;
    LocalTree tree;
    float4 sphere;  // takes the tree's place, unless its radius is 0
    int instance;
    bool is_inside_out;  // it entered by a back face
    float4 position, direction, normal;
    float4 albedo, free_path, importance;  // as in Subsurface, and of each colour
    float u;                               // a stratified number, which picks the colour
    float thickness, far_light;  // of the slab, and the light on its far side over that at the entry
    uint random, steps;
    // The result. A walk that reaches its limit has no hit, and leaves where it entered.
    LocalHit hit;
    float4 weight;
} Walk;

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

INLINE LocalHit next_boundary(Walk* walk, float after, float limit) {
    if (HAS_SPHERE_RECORDS && walk->sphere.w > 0.0f) {
        const uint exit = chord_of_sphere(walk->position, walk->direction, walk->sphere).exit;
        const float distance = exit < as_uint(FAR) ? as_float(exit) : 0.0f;
        const LocalHit hit = {lesser(distance, limit), 0.0f, 0.0f, distance < limit ? 0 : -1, true};
        return hit;
    }
    const LocalWorld* world = &walk->local_world;
    return search_local_tree(world, walk->tree, moment_of(world->instances, walk->instance),
                             to_mesh(world, walk->instance, walk->position, 1.0f),
                             to_mesh(world, walk->instance, walk->direction, 0.0f), after, limit,
                             &walk->steps);
}

/// From the logarithms of each colour's light and pdf.
INLINE float4 walk_weight(const Walk* walk, float4 log_light, float4 log_pdf) {
    const float most = largest_xyz(log_pdf);
    const float pdf = dot_xyz(walk->importance, decay_xyz(log_pdf * -1.0f + most));
    const float4 exponents = log_light * -1.0f + most;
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

/// Sets the walk's hit to where its first ray would leave, if that is near enough to matter.
OUT_OF_LINE void find_far_side(Walk* walk) {
    walk->hit = next_boundary(walk, 0.0f, THICKEST_SLAB * largest_xyz(walk->free_path));
    walk->thickness =
        walk->hit.id < 0 ? FAR : walk->hit.distance * greater(-dot_xyz(walk->direction, walk->normal), 0.0f);
    walk->far_light = 1.0f;
}

/// After find_far_side().
OUT_OF_LINE void take_random_walk(Walk* walk) {
    const float4 entry = walk->position;
    const LocalHit far_side = walk->hit;
    walk->hit.id = -1;
    float anisotropy = walk->free_path.w;
    WalkMedium medium = walk_medium(walk, false);
    const int hero = pick_xyz(walk->importance, &walk->u);
    // The lean must be the same whichever colour is the hero.
    const float fading = greater(fading_rate(single_albedo(largest_xyz(walk->albedo), 0.0f)), 0.01f);
    const float per_length = fast_div(1.0f, dot_xyz(walk->importance, walk->free_path));
    const float thickness = lesser(walk->thickness * per_length, 1e3f);

    float4 log_light = FLOAT4(0.0f), log_pdf = FLOAT4(0.0f);
    float scale = 1.0f, stretch = 1.0f;
    int shells = 1;  // that it is inside, of one mesh's that overlap
    for (int step = 0; step < WALK_LIMIT; ++step) {
        const float reach = fast_div(depth_stopping(next_random(&walk->random)),
                                     component(medium.extinction, hero) * stretch);
        LocalHit hit = {0.0f, 0.0f, 0.0f, step == 0 && far_side.distance >= reach ? -1 : 0};
        for (int crossing = 0; hit.id >= 0 && shells > 0 && crossing < CROSSING_LIMIT; ++crossing) {
            hit = next_boundary(walk, hit.distance, reach);
            if (hit.id >= 0) shells += hit.is_back != walk->is_inside_out ? -1 : 1;
        }
        const float length = shells == 0 ? hit.distance : reach;
        walk->position = walk->position + walk->direction * length;
        log_light = log_light - medium.extinction * length;
        log_pdf = log_pdf - medium.extinction * (length * stretch);
        if (shells == 0) {
            walk->hit = hit;
            walk->weight = walk_weight(walk, log_light, log_pdf) * (scale * stretch);
            return;
        }
        log_light = log_light + medium.log_extinction + medium.log_albedo;
        log_pdf = log_pdf + medium.log_extinction;
        const Outlook outlook = outlook_at(dot_xyz(entry - walk->position, walk->normal) * per_length,
                                           thickness, fading, walk->far_light);
        if (step % STEPS_PER_ROULETTE == STEPS_PER_ROULETTE - 1) {
            // A walk is likely to go on for as long again as it has taken.
            const float cost = 1.0f + (float)step * (1.0f / STEPS_PER_VERTEX);
            const float survival = fast_div(largest_xyz(walk_weight(walk, log_light, log_pdf)) * scale *
                                                greater(outlook.light, LEAST_OUTLOOK),
                                            LEAST_WALK_WEIGHT * largest_xyz(walk->albedo) * safe_sqrt(cost));
            if (next_random(&walk->random) >= survival) return;
            scale = survival < 1.0f ? fast_div(scale, survival) : scale;
        }
        if (step == ANISOTROPIC_STEPS && anisotropy > 0.0f) {
            medium = walk_medium(walk, true);
            anisotropy = 0.0f;
        }

        float gain;
        stretch = turn_walk(walk, anisotropy, outlook.lean, &gain);
        scale *= gain;
    }
    // What would still come out from this depth, by diffusion.
    const float4 rates = make_float4(fading_rate(medium.albedo.x), fading_rate(medium.albedo.y),
                                     fading_rate(medium.albedo.z), 0.0f);
    walk->weight =
        walk_weight(
            walk, log_light - rates * medium.extinction * fabs(dot_xyz(entry - walk->position, walk->normal)),
            log_pdf) *
        scale;
}
