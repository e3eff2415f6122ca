// KHR_materials_transmission, _volume and _dispersion: the share of a material that is glass, solid or a thin
// sheet.

#define MATCHED_INDEX 0.005f  // a relative index this near to 1 makes no boundary

typedef struct {
    real weight;
    Vector head_on;
    real grazing;
    Vector tint;            // of one crossing
    mask refracts;          // otherwise light leaves as the mirror image of a reflection
    real index;             // beyond the surface, over that on the ray's side
    real multiple;          // a solid's loss at the outgoing direction over its mean loss, weighted
    real least_reflection;  // see ShadingContext
} Glass;

/// The index for the light that a path carries, by Cauchy's law. The spectrum runs from 0 (blue) to 1 (red).
INLINE real dispersed_index(real index, real dispersion, real place_in_spectrum) {
    const real nanometres = 424.0f + 230.0f * place_in_spectrum;
    const real spread = 0.05f * dispersion * (fast_div(REAL(523655.0f), nanometres * nanometres) - 1.5168f);
    return 1.0f + (index - 1.0f) * greater(1.0f + spread, REAL(0.0f));
}

/// The colour of that light. Its mean over the spectrum is white.
INLINE Vector spectrum_colour(real place) {
    const real red = 3.0f * clamped_unit(3.0f * place - 1.5f),
               blue = 3.0f * clamped_unit(1.5f - 3.0f * place);
    return triple(red, 3.0f - red - blue, blue);
}

/// Negative where the ray is totally reflected.
INLINE real refracted_cosine_squared(Glass glass, real cosine) {
    return glass.refracts ? 1.0f - fast_div(1.0f - cosine * cosine, glass.index * glass.index) : REAL(1.0f);
}

/// Reflectance goes by the cosine in the thinner medium, so that it is the same in both directions.
INLINE real outer_cosine(Glass glass, real cosine) {
    return lesser(cosine, safe_sqrt(refracted_cosine_squared(glass, cosine)));
}

INLINE Vector with_total_reflection(Glass glass, Vector reflectance, real cosine) {
    return choose(refracted_cosine_squared(glass, cosine) > 0.0f, reflectance, grey(1.0f));
}

INLINE Vector glass_reflectance(Glass glass, real cosine) {
    return with_total_reflection(glass, schlick(glass.head_on, glass.grazing, outer_cosine(glass, cosine)),
                                 cosine);
}

INLINE Vector refracted_direction(Glass glass, Vector outgoing, Vector microfacet, real cosine) {
    const real bend = fast_div(REAL(1.0f), glass.index);
    return along(scaled(outgoing, -bend), microfacet,
                 bend * cosine - safe_sqrt(refracted_cosine_squared(glass, cosine)));
}

/// Where a solid's loss is in the tables: between two planes.
INLINE TablePlace glass_plane(Glass glass) {
    TablePlace place =
        table_place(fast_div(2.0f * fabs(glass.index - 1.0f), glass.index + 1.0f), ALBEDO_INDEX_STEPS);
    place.cell += glass.index < 1.0f ? INTEGER(PLANE_LEAVING_GLASS) : INTEGER(PLANE_ENTERING_GLASS);
    return place;
}

/// What one meeting with a solid's microfacets neither reflects nor refracts. Most of it is totally reflected
/// inside, so it is given back on the side that it came from, which also keeps the material reciprocal.
INLINE real glass_loss(AlbedoTables tables, Glass glass, real roughness, real cosine) {
    const TablePlace plane = glass_plane(glass);
    const AlbedoPair pair = albedo_at(tables, plane.cell, roughness, cosine);
    return between_reals(pair.first, pair.second, plane.across);
}

INLINE real mean_glass_loss(AlbedoTables tables, Glass glass, real roughness) {
    const TablePlace plane = glass_plane(glass);
    const AlbedoPair pair = albedo_mean(tables, plane.cell, roughness);
    return between_reals(pair.first, pair.second, plane.across);
}

/// Light that enters a solid must also leave it, so each crossing gives it the square root of the colour.
INLINE Glass glass_of(real weight, Vector colour, Vector head_on, real specular, real index, mask solid,
                      mask from_outside) {
    const real contrast = greater(index, fast_div(REAL(1.0f), index)) - 1.0f;
    const mask bounds = contrast > MATCHED_INDEX;
    const Vector root = triple(safe_sqrt(colour.x), safe_sqrt(colour.y), safe_sqrt(colour.z));
    // Schlick's rim would outline even a boundary between equal indices.
    const Glass glass = {weight,
                         choose(bounds, head_on, grey(0.0f)),
                         bounds ? specular * lesser(8.0f * contrast, REAL(1.0f)) : REAL(0.0f),
                         choose(solid, root, colour),
                         solid && bounds && weight > 0.0f,
                         from_outside ? index : fast_div(REAL(1.0f), index),
                         REAL(0.0f)};
    return glass;
}
