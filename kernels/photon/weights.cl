// How photons and camera paths share the light that both can find, by the power heuristic (after Georgiev et
// al. 2012).
//
// A photon starts on a caster, in the light of a light's sample, and goes on only by narrow lobes. So a path
// has one vertex where a photon can be merged with it: the first from the light with a wide lobe or, if there
// is none, the first from the camera with any lobe but a delta.
//
// Narrow lobes keep the density of rays, so the two techniques' pdfs differ only at the ends of the chain.
// Their ratio is Path::merging over source_spread(). Both are estimates, which costs no light, since each
// technique works out the same ones.

#define NO_CHAIN (-1.0f)  // Path::chain_width, until a narrow lobe has turned it

/// The solid angle that a camera path has to find: that of a light of this radiance, and of the lobe that
/// the light falls on.
INLINE real source_spread(World world, real radiance, mask is_delta, real lobe_width) {
    const real own = fast_div(REAL(world.aims->irradiance), radiance + 1e-20f);
    return (is_delta ? REAL(0.0f) : lesser(own, REAL(1e6f))) + lobe_width;
}

ANY_WIDTH real photon_share(real merging, real spread) {
    const real ratio = lesser(fast_div(spread, merging + 1e-20f), REAL(1e15f));
    return fast_div(REAL(1.0f), 1.0f + ratio * ratio);
}
#if LANES > 1
ANY_WIDTH float photon_share(float merging, float spread) {
    return FIRST_LANE(photon_share(REAL(merging), REAL(spread)));
}
#endif

/// The solid angle that a vertex's lobe spreads its samples over, near a direction.
INLINE real receiving_width(const ShadingPoint* point, Vector direction, real pdf) {
    return lesser(fast_div(fabs(dot3(point->shading_normal, direction)), pdf + 1e-20f), REAL(4.0f * PI));
}

/// What is left to the camera's path of a light that its ray has met. `sampled` is whether photons start
/// from that light.
INLINE real share_of_light_met(World world, const Path* path, real radiance, mask sampled) {
    const real spread =
        source_spread(world, radiance, INTEGER(0), is_in_pane(path) ? REAL(0.0f) : path->chain_width);
    return sampled ? 1.0f - photon_share(path->merging, spread) : REAL(1.0f);
}

/// Whether the path's ray is at the end of a chain that a photon could have taken.
INLINE mask ends_chain(const Path* path) {
    return path->merging > 0.0f && (is_in_pane(path) || path->chain_width != NO_CHAIN);
}

/// What is left to the camera's path of a light's sample.
INLINE real share_of_light_sample(World world, const Path* path, const Bsdf* bsdf, LightSample light,
                                  BsdfValue value) {
    const mask shared = path->merging > 0.0f && value.narrow_share > 0.0f;
    if (!has_photons(world) || !ANY(shared)) return REAL(1.0f);
    const real spread =
        source_spread(world, average(light.radiance), light.is_delta, narrow_lobe_width(bsdf));
    return shared ? 1.0f - value.narrow_share * photon_share(path->merging, spread) : REAL(1.0f);
}

/// Whether a photon could leave the point in this direction by a narrow lobe. What casts no shadow has let
/// the light through already.
INLINE mask carries_photons(const ShadingPoint* point, const Bsdf* bsdf, Vector direction) {
    return bsdf->is_caster && !(has_flag(point, SURFACE_NO_SHADOW) && crosses_surface(point, direction));
}

/// Notes a camera path's bounce. A direction that both kinds of lobe could give is put down to one of them by
/// chance. `passes_on` is for a pane, which is no turn in the chain.
INLINE void follow_chain(Path* path, const Vertex* vertex, BsdfSample sample, BsdfValue value,
                         mask passes_on) {
    if (!LIGHT_PATHS) return;
    const real label = uniform_from(scramble(draw_bits(path->sampler, DRAW_LOBE)));
    const mask merges_here =
        !sample.is_delta && (path->merging == BEFORE_MERGING || label >= value.narrow_share);
    const real carried_on = carries_photons(vertex->point, vertex->bsdf, sample.direction)
                                ? path->merging
                                : lesser(path->merging, REAL(0.0f));
    path->merging =
        merges_here ? vertex->photons_expected * receiving_width(vertex->point, sample.direction, value.pdf)
                    : carried_on;
    path->chain_width = merges_here       ? REAL(NO_CHAIN)
                        : passes_on       ? path->chain_width
                        : sample.is_delta ? REAL(0.0f)
                                          : narrow_lobe_width(vertex->bsdf);
}

/// Photons cannot bring the glints that the camera sees in glass, and few of its rays are reflected there. So
/// where lights are small enough for photons to pay, more are.
INLINE real least_reflection(const Path* path) {
    return HAS_GLINTS ? (path->merging == BEFORE_MERGING ? REAL(0.2f) : REAL(0.0f)) : REAL(0.0f);
}
