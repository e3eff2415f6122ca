// Evaluating and sampling the sum of a graph's lobes.

INLINE void start_closures(Closures* closures) {
    closures->emission = closures->transparency = FLOAT4(0.0f);
    closures->holdout = 0.0f;
    closures->count = 0;
}

OUT_OF_LINE void finish_closures(Closures* closures) {
    closures->albedo = closures->count > 0 ? closures->lobes[0].weight : FLOAT4(0.0f);
    closures->mean_normal = closures->diffuse_normal = closures->normal;
    closures->diffuse_chance = closures->index = 1.0f;
    closures->narrow_chance = closures->narrow_width = 0.0f;
    closures->has_rough_lobe = closures->count;
    closures->has_far_side = 0;
}

OUT_OF_LINE LobesValue evaluate_lobes(const Closures* closures, float4 direction) {
    const float pdf = greater(dot_xyz(direction, closures->normal), 0.0f) * (1.0f / PI);
    const LobesValue value = {closures->albedo * pdf, pdf};
    return value;
}

/// `u` and `choice` are in [0, 1), and `turn` in [-1/2, 1/2].
OUT_OF_LINE LobesSample sample_lobes(const Closures* closures, float u, float turn, float choice) {
    float x, y;
    sine_and_cosine(turn, &y, &x);
    const float z = 1.0f - 2.0f * u, sine = safe_sqrt(1.0f - z * z);
    const LobesSample sample = {
        unit_or(closures->normal + make_float4(x * sine, y * sine, z, choice), closures->normal),
        FLOAT4(0.0f), 1.0f, PATH_DIFFUSE | PATH_REFLECTION, 1};
    return sample;
}

/// From now on, only the lobes that carry photons are sampled, and count for the pdf.
OUT_OF_LINE void keep_narrow_lobes_of(Closures* closures) {
    closures->diffuse_chance = 0.0f;
}

OUT_OF_LINE LobesPassage passage_through_lobes(const Closures* closures) {
    const LobesPassage passage = {FLOAT4(0.0f), closures->outgoing * -1.0f};
    return passage;
}
