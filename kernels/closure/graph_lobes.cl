// The lobes that shader graphs have left in each lane's Closures, behind the contract of the other closures.

typedef struct {
    Closures* closures;
    mask here, is_z_up;
    Vector diffuse_normal;
    real narrow_chance, narrow_width, index;
} GraphLobes;

INLINE BsdfValue graph_eval(const GraphLobes* lobes, Vector direction) {
    Float4Lanes weight = to_lanes(grey(0.0f), REAL(0.0f));
    RealLanes narrow_share = {REAL(0.0f)};
    Float4Lanes diffuse = weight;
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(lobes->here, lane)) continue;
        const LobesValue one =
            evaluate_lobes(lobes->closures + lane,
                           to_graph_axes(integer_in(lobes->is_z_up, lane), float4_in(direction, lane)));
        const float inverse_pdf = one.pdf > 1e-20f ? fast_div(1.0f, one.pdf) : 0.0f;
        put_float4(&weight, lane, one.value * inverse_pdf, one.pdf);
        if (SPLITS_LOBES) put_vector(&diffuse, lane, one.diffuse * inverse_pdf);
        narrow_share.lane[lane] = one.narrow_share;
    }
    const BsdfValue value = {
        from_lanes(weight), weight.w.all,
        LIGHT_PATHS ? (lobes->narrow_chance > 0.0f ? narrow_share.all : REAL(0.0f)) : REAL(0.0f),
        from_lanes(diffuse)};
    return value;
}

INLINE BsdfSample graph_sample(const GraphLobes* lobes, real u, real turn, real choice) {
    Float4Lanes direction = to_lanes(grey(0.5f), REAL(0.0f)), weight = to_lanes(grey(0.0f), REAL(0.0f));
    IntegerLanes flags = {INTEGER(0)};
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(lobes->here, lane)) continue;
        const LobesSample one = sample_lobes(lobes->closures + lane, real_in(u, lane), real_in(turn, lane),
                                             real_in(choice, lane));
        put_float4(&direction, lane, to_scene_axes(integer_in(lobes->is_z_up, lane), one.direction),
                   one.roughness);
        put_float4(&weight, lane, one.delta_weight,
                   one.is_cosine             ? 1.0f
                   : HAS_HAIR && one.is_hair ? -1.0f
                                             : 0.0f);
        flags.lane[lane] = (int)one.path_flags;
    }
    const mask is_hair = HAS_HAIR ? weight.w.all < 0.0f : INTEGER(0);
    const BsdfSample sample = {
        from_lanes(direction),
        flags.all != 0,
        (flags.all & (int)PATH_SINGULAR) != 0,
        from_lanes(weight),
        weight.w.all > 0.0f,
        (flags.all & (int)(PATH_TRANSMISSION | PATH_DIFFUSE)) == (int)PATH_TRANSMISSION && !is_hair,
        flags.all,
        direction.w.all};
    return sample;
}

/// A sheer surface gives its transparency, and any other its smooth glass.
INLINE ClearPassage graph_passage(const GraphLobes* lobes, const ShadingPoint* point) {
    Float4Lanes transmittance = to_lanes(grey(0.0f), REAL(0.0f)),
                direction = to_lanes(negated(point->outgoing), REAL(1.0f));
    for (int lane = 0; lane < LANES; ++lane) {
        if (!integer_in(lobes->here, lane)) continue;
        const Closures* closures = lobes->closures + lane;
        put_vector(&transmittance, lane, closures->transparency);
        if (integer_in(has_flag(point, SURFACE_SHEER), lane)) continue;
        const LobesPassage one = passage_through_lobes(closures);
        put_float4(&transmittance, lane, one.transmittance, one.reflectance);
        put_float4(&direction, lane, to_scene_axes(integer_in(lobes->is_z_up, lane), one.direction),
                   closures->index);
    }
    const ClearPassage passage = {from_lanes(transmittance), from_lanes(direction), transmittance.w.all,
                                  direction.w.all};
    return passage;
}
