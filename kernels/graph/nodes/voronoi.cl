// Worley's cellular texture (1996) in one to four dimensions, with Quilez's smooth form and distance to an
// edge. Each cell of a lattice holds one site. Hashing a site is most of the work, so a cell is skipped if no
// part of it is near enough to matter.

#define VORONOI_METRICS METRIC_EUCLIDEAN, METRIC_MANHATTAN, METRIC_CHEBYCHEV, METRIC_MINKOWSKI
enum { VORONOI_METRICS };
#define VORONOI_FEATURES \
    VORONOI_F1, VORONOI_F2, VORONOI_SMOOTH_F1, VORONOI_DISTANCE_TO_EDGE, VORONOI_N_SPHERE_RADIUS
enum { VORONOI_FEATURES };

typedef struct {
    float4 home;  // the cell that places are measured from
    int dimensions, metric;
    float exponent, randomness;
} SiteLattice;

typedef struct {
    float4 cell, place;
    float remoteness;
} Site;

OUT_OF_LINE float other_remoteness(const SiteLattice* lattice, float4 apart) {
    const float x = fabs(apart.x), y = fabs(apart.y), z = fabs(apart.z), w = fabs(apart.w),
                p = lattice->exponent;
    if (lattice->metric == METRIC_MANHATTAN) return (x + y) + (z + w);
    if (lattice->metric == METRIC_CHEBYCHEV) return greater(greater(x, y), greater(z, w));
    return (raised_to(x, p) + raised_to(y, p)) + (raised_to(z, p) + raised_to(w, p));
}

/// A distance before its root is taken.
INLINE float remoteness_of(const SiteLattice* lattice, float4 apart) {
    return lattice->metric == METRIC_EUCLIDEAN ? dot_xyzw(apart, apart) : other_remoteness(lattice, apart);
}

OUT_OF_LINE float distance_for(const SiteLattice* lattice, float remoteness) {
    if (lattice->metric == METRIC_MINKOWSKI) return raised_to(remoteness, quotient(1.0f, lattice->exponent));
    return lattice->metric == METRIC_EUCLIDEAN ? safe_sqrt(remoteness) : remoteness;
}

/// No site in the cell is less remote from the point.
INLINE float least_remoteness(const SiteLattice* lattice, float4 cell, float4 point) {
    if (lattice->metric == METRIC_MINKOWSKI && lattice->exponent <= 0.0f) return 0.0f;
    return remoteness_of(lattice,
                         later(later(cell - point, point - (cell + lattice->randomness)), FLOAT4(0.0f)));
}

OUT_OF_LINE float4 other_jitter(float4 p, int dimensions) {
    if (dimensions < 4) return first_components(random_colour(p, dimensions), dimensions);
    return make_float4(random_number(p.x, p.y, p.z, p.w, 4), random_number(p.w, p.x, p.y, p.z, 4),
                       random_number(p.z, p.w, p.x, p.y, 4), random_number(p.y, p.z, p.w, p.x, 4));
}

INLINE float4 site_place(const SiteLattice* lattice, float4 cell) {
    const float4 key = lattice->home + cell;
    const float4 jitter =
        lattice->dimensions == 3 ? random_colour_3d(key) : other_jitter(key, lattice->dimensions);
    return cell + jitter * lattice->randomness;
}

/// Mirrors neighbour_cells so that the nearer ones come first, and rule out more of the rest.
INLINE float4 nearer_sides(const SiteLattice* lattice, float4 within) {
    const float middle = 0.5f * lattice->randomness;
    return make_float4(within.x < middle ? -1.0f : 1.0f, within.y < middle ? -1.0f : 1.0f,
                       within.z < middle ? -1.0f : 1.0f, within.w < middle ? -1.0f : 1.0f);
}

/// Of two sites that are equally near, the one whose cell has the lower rank is taken.
INLINE float cell_rank(float4 cell) {
    return dot_xyzw(cell, make_float4(1.0f, 3.0f, 9.0f, 27.0f));
}

/// Among the cells around `middle`, but for the one of that rank.
OUT_OF_LINE Site nearest_site(const SiteLattice* lattice, float4 point, float4 middle, float skipped_rank) {
    const float4 sides = nearer_sides(lattice, point - middle);
    const int cells = cells_in_block(3, lattice->dimensions);
    Site nearest = {middle, middle, FAR};
    for (int index = 0; index < cells; ++index) {
        const float4 cell = middle + neighbour_cells[index] * sides;
        if (least_remoteness(lattice, cell, point) > nearest.remoteness) continue;
        const float rank = cell_rank(cell);
        if (rank == skipped_rank) continue;
        const float4 place = site_place(lattice, cell);
        const Site site = {cell, place, remoteness_of(lattice, place - point)};
        if (site.remoteness < nearest.remoteness ||
            (site.remoteness == nearest.remoteness && rank < cell_rank(nearest.cell)))
            nearest = site;
    }
    return nearest;
}

INLINE float distance_to_edge(const SiteLattice* lattice, float4 point, Site nearest) {
    const float4 sides = nearer_sides(lattice, point);
    const int cells = cells_in_block(3, lattice->dimensions);
    const float to_nearest = safe_sqrt(nearest.remoteness),
                least_square = lattice->dimensions == 1 ? 1e-20f : 1e-4f;
    float least = 8.0f;
    for (int index = 0; index < cells; ++index) {
        // An edge is at least half as far as its other site is further than the nearest.
        const float4 cell = neighbour_cells[index] * sides;
        const float reach = to_nearest + 2.0f * least;
        if (least_remoteness(lattice, cell, point) > reach * reach || cell_rank(cell - nearest.cell) == 0.0f)
            continue;
        const float4 place = site_place(lattice, cell), across = place - nearest.place;
        const float square = dot_xyzw(across, across);
        if (square <= least_square) continue;
        const float to_edge = dot_xyzw((place + nearest.place) * 0.5f - point, across) * fast_rsqrt(square);
        least = lesser(least, to_edge);
    }
    return least;
}

typedef struct {
    float4 colour, place;
    float distance;
} VoronoiSample;

/// The result depends on the order of the cells.
INLINE VoronoiSample smooth_sample(const SiteLattice* lattice, float4 point, float smoothness,
                                   bool wants_colour) {
    const int dimensions = lattice->dimensions, cells = cells_in_block(5, dimensions);
    const float steepness = fast_div(0.5f, smoothness), dip_share = fast_div(1.0f, 1.0f + 3.0f * smoothness);
    VoronoiSample sum = {FLOAT4(0.0f), FLOAT4(0.0f), 0.0f};
    float reach = FAR;
    for (int index = 0; index < cells; ++index) {
        const float4 digits = make_float4((float)(index % 5), (float)(index / 5 % 5), (float)(index / 25 % 5),
                                          (float)(index / 125));
        const float4 cell = first_components(digits + -2.0f, dimensions);
        if (least_remoteness(lattice, cell, point) > reach) continue;
        const float4 place = site_place(lattice, cell);
        const float to_site = distance_for(lattice, remoteness_of(lattice, place - point));
        const float share = index == 0 ? 1.0f : smooth_step(0.5f + (sum.distance - to_site) * steepness);
        if (share == 0.0f) continue;
        const float dip = smoothness * share * (1.0f - share);
        sum.distance = blend(sum.distance, to_site, share) - dip;
        sum.place = blend_xyzw(sum.place, place, share) + -dip * dip_share;
        if (wants_colour)
            sum.colour = blend_xyzw(sum.colour, random_colour(lattice->home + cell, dimensions), share) +
                         -dip * dip_share;
        reach = remoteness_of(lattice, make_xyz(sum.distance + smoothness, 0.0f, 0.0f));
    }
    sum.place = first_components(sum.place, dimensions);
    return sum;
}

/// For VORONOI_N_SPHERE_RADIUS, the distance is that radius.
OUT_OF_LINE VoronoiSample voronoi_octave(SiteLattice* lattice, float4 p, int feature, float smoothness,
                                         bool wants_colour) {
    if (!(dot_xyzw(p, p) < FAR)) p = FLOAT4(0.0f);
    lattice->home = floor_xyzw(p) + 0.0f;  // since -0 would hash differently
    const float4 point = p - lattice->home;
    VoronoiSample result = {FLOAT4(0.0f), FLOAT4(0.0f), 0.0f};
    if (feature == VORONOI_SMOOTH_F1 && smoothness > 0.0f) {
        result = smooth_sample(lattice, point, smoothness, wants_colour);
    } else {
        Site site = nearest_site(lattice, point, FLOAT4(0.0f), FAR);
        if (feature == VORONOI_F2) site = nearest_site(lattice, point, FLOAT4(0.0f), cell_rank(site.cell));
        if (feature == VORONOI_N_SPHERE_RADIUS) {
            site = nearest_site(lattice, site.place, site.cell, cell_rank(site.cell));
            site.remoteness *= 0.25f;
        }
        result.distance = feature == VORONOI_DISTANCE_TO_EDGE ? distance_to_edge(lattice, point, site)
                                                              : distance_for(lattice, site.remoteness);
        result.place = site.place;
        if (wants_colour) result.colour = random_colour(lattice->home + site.cell, lattice->dimensions);
    }
    result.place = result.place + lattice->home;
    return result;
}

// clang-format off
#define Voronoi_SOCKETS(MODE, IN, OUT)                                                                      \
    MODE(voronoi_dimensions, DIMENSIONS_3D, DIMENSION_COUNTS) MODE(feature, VORONOI_F1, VORONOI_FEATURES)   \
    MODE(distance_, METRIC_EUCLIDEAN, VORONOI_METRICS) MODE(normalize_, OFF, SWITCH)                        \
    IN(Generated, vector, 0) IN(Number, w, 0) IN(Number, scale, 5) IN(Number, detail, 0)                    \
    IN(Number, roughness, 0.5) IN(Number, lacunarity, 2) IN(Number, smoothness, 1) IN(Number, exponent, 0.5) \
    IN(Number, randomness, 1)                                                                               \
    OUT(Number, distance_) OUT(Colour, colour) OUT(Vector, position) OUT(Number, w) OUT(Number, radius)
// clang-format on
DECLARE_NODE(Voronoi)
INLINE void run_voronoi(VoronoiNode in, VoronoiOutputs* out) {
    const int dimensions = dimension_count(in.voronoi_dimensions), feature = in.feature;
    const bool is_edge = feature == VORONOI_DISTANCE_TO_EDGE, is_radius = feature == VORONOI_N_SPHERE_RADIUS;
    SiteLattice lattice = {FLOAT4(0.0f), dimensions,
                           dimensions == 1 || is_edge || is_radius ? METRIC_EUCLIDEAN : in.distance_,
                           in.exponent, saturated(in.randomness)};
    const float4 p = texture_point(in.vector * in.scale, in.w * in.scale, dimensions);
    const float widest = 0.5f + 0.5f * lattice.randomness;  // that a point can be from a site, along one axis

    VoronoiSample sum = {FLOAT4(0.0f), FLOAT4(0.0f), 0.0f};
    float range = 0.0f, amplitude = 1.0f, frequency = 1.0f;
    for (int octave = 0; octave <= DETAIL_LIMIT; ++octave) {
        const float weight = amplitude * octave_share(in.detail, octave);
        if (weight == 0.0f) break;
        const VoronoiSample one = voronoi_octave(&lattice, p * frequency, feature,
                                                 0.5f * saturated(in.smoothness), in.wants_colour);
        if (is_radius) {
            out->radius = one.distance;
            return;
        }
        if (octave == 0) {
            sum = one;
            range = is_edge ? widest : 1.0f;
        } else if (is_edge) {
            const float to_edge = frequency == 0.0f ? sum.distance : quotient(one.distance, frequency);
            sum.distance = blend(sum.distance, lesser(sum.distance, to_edge), weight);
            range = blend(range, quotient(widest, frequency), weight);
        } else {
            sum.distance += one.distance * weight;
            sum.colour = sum.colour + one.colour * weight;
            sum.place = blend_xyzw(sum.place, one.place * quotient(1.0f, frequency), weight);
            range += weight;
        }
        amplitude *= saturated(in.roughness);
        frequency *= in.lacunarity;
    }

    if (in.normalize_) {
        sum.colour = sum.colour * quotient(1.0f, range);
        if (!is_edge)
            range *=
                distance_for(&lattice, remoteness_of(&lattice, first_components(FLOAT4(widest), dimensions)));
        sum.distance = quotient(sum.distance, feature == VORONOI_F2 ? 2.0f * range : range);
    }
    out->distance_ = bounded(sum.distance);
    if (is_edge || !(in.wants_colour || in.wants_position || in.wants_w)) return;
    out->colour = sum.colour;
    const float4 place = sum.place * quotient(1.0f, in.scale);
    if (dimensions > 1) out->position = bounded_xyz(place);
    out->w = bounded(dimensions == 1 ? place.x : place.w);
}

#define VORONOI_NODES(NODE) NODE(voronoi, Voronoi)
