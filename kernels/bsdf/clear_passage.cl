// What a shadow ray needs to know of smooth glass. It comes from the BSDF that paths use, so the two agree.

typedef struct {
    Vector transmittance;  // of the delta lobe; zero if it is rough, or totally reflects
    Vector direction;
    real reflectance;
    real index;  // beyond the surface, over that on the ray's side; 1 for a thin sheet
} ClearPassage;

INLINE ClearPassage clear_passage(const Bsdf* bsdf, const SurfaceInteraction* surface) {
    const GltfBsdf* gltf = &bsdf->gltf;
    const real cosine = dot3(gltf->ggx.normal, surface->outgoing);
    const Split split = split_at(gltf, cosine, true);
    const ClearPassage passage = {
        scaled(split.transmitted, is_smooth(gltf->ggx) ? gltf->passage : REAL(0.0f)),
        choose(gltf->glass.refracts,
               refracted_direction(gltf->glass, surface->outgoing, gltf->ggx.normal, cosine),
               negated(surface->outgoing)),
        average(split.reflected), gltf->glass.refracts ? gltf->glass.index : REAL(1.0f)};
    return passage;
}
