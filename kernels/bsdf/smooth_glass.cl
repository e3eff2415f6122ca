// The glass of .scn files: a delta lobe that reflects or refracts.

/// Schlick's approximation, on the cosine outside the glass.
INLINE real reflectance(real index, real outer_cosine) {
    const real head_on = fast_div(index - 1.0f, index + 1.0f), grazing = 1.0f - outer_cosine;
    const real grazing_squared = grazing * grazing;
    return head_on * head_on + (1.0f - head_on * head_on) * (grazing_squared * grazing_squared * grazing);
}

/// Returns the lanes that pass, given a uniform number, and the direction that they take.
INLINE mask smooth_glass_sample(const SurfaceInteraction* surface, real index, real u, Vector* refracted) {
    const real bend = surface->from_outside ? fast_div(REAL(1.0f), index) : index;
    const real far_cosine_squared = 1.0f - bend * bend * (1.0f - surface->cosine * surface->cosine);
    const real far_cosine = safe_sqrt(far_cosine_squared);
    *refracted =
        along(scaled(surface->outgoing, -bend), surface->normal, bend * surface->cosine - far_cosine);
    return far_cosine_squared > 0.0f &&
           u >= reflectance(index, surface->from_outside ? surface->cosine : far_cosine);
}
