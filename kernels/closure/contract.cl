// What every closure answers with. A closure is a way of scattering light, with its parameters filled in.
// docs/closures.md has their equations.

typedef struct {
    Vector weight;      // the BSDF times the cosine, over the pdf
    real pdf;           // per unit of solid angle, of sampling this direction by a lobe that is not a delta
    real narrow_share;  // of its value, that is from lobes that carry photons
    Vector diffuse;     // with SPLITS_LOBES, the part of the weight that is from diffuse lobes

} BsdfValue;

typedef struct {
    Vector direction;
    mask valid;           // false where the path ends
    mask is_delta;        // no light's sample could find it. Otherwise bsdf_eval() gives its weight
    Vector delta_weight;  // what a delta lobe multiplies the throughput by
    mask is_diffuse;      // it was drawn by the cosine about the shading normal, so a guide may replace it
    mask transmits;       // it went through a layered closure's glass, smooth or rough
    integer path_flags;   // these two are only of a graph's lobe: see LobesSample
    real roughness;
} BsdfSample;

/// What a material needs to know of the ray, besides its ShadingPoint.
typedef struct {
    real choice;       // a uniform number that picks the lobe
    real outer_index;  // of what surrounds the solid that was hit
    real least_roughness;
    real place_in_spectrum;    // of the light that the path carries, for dispersion
    real least_reflection;     // the least chance of sampling the reflection of glass
    mask may_go_beneath;       // otherwise light leaves a subsurface where it entered
    integer omitted_caustics;  // as in PathLimits, if the ray is a diffuse one

} ShadingContext;

/// What a shadow ray needs to know of smooth glass. It comes from the closure that paths use, so the two
/// agree.
typedef struct {
    Vector transmittance;  // of the delta lobe; zero if it is rough, or totally reflects
    Vector direction;
    real reflectance;
    real index;  // beyond the surface, over that on the ray's side; 1 for a thin sheet
} ClearPassage;
