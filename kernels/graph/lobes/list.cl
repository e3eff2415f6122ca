// Adding a lobe to the list.

#define FAINTEST_LOBE 1e-5f  // as in Cycles, a lobe of less weight is left out

INLINE void start_closures(Closures* closures) {
    closures->emission = closures->transparency = closures->albedo = closures->mean_normal = FLOAT4(0.0f);
    closures->holdout = 0.0f;
    closures->count = 0;
}

INLINE int lobe_type(const Lobe* lobe) {
    return lobe->kind & LOBE_TYPE_MASK;
}

INLINE Lobe new_lobe(int kind, float4 normal) {
    Lobe lobe = {kind};
    lobe.normal = lobe_triple(normal);
    return lobe;
}

INLINE bool lobes_are_alike(const Lobe* a, const Lobe* b) {
    if (a->kind != b->kind || !lobe_triples_match(a->normal, b->normal)) return false;
    for (int i = 0; i < LOBE_SHAPE_NUMBERS; ++i)
        if (a->shape.numbers[i] != b->shape.numbers[i]) return false;
    return true;
}

/// Leaves one of the two in `kept`, by chance, and weighs it so that their sum is right on average.
INLINE void keep_one_lobe(Closures* closures, Lobe* kept, const Lobe* other) {
    // The generator and permutation of PCG (O'Neill 2014).
    const uint state = closures->random = closures->random * 747796405u + 2891336453u;
    const uint word = (state >> ((state >> 28) + 4u) ^ state) * 277803737u;
    const float total = kept->chance + other->chance;
    if ((float)(word >> 8) * 0x1p-24f * total < other->chance) *kept = *other;
    kept->weight = lobe_triple(lobe_vector(kept->weight) * fast_div(total, kept->chance));
    kept->chance = total;
}

/// `albedo` is about what the lobe scatters at a weight of 1. It is sampled as if that were `favour` more.
OUT_OF_LINE void add_lobe(Closures* closures, Lobe* lobe, float4 weight, float4 albedo, float favour) {
    weight = lobe_colour(weight);
    albedo = albedo * weight;
    lobe->weight = lobe_triple(weight);
    lobe->chance = mean_xyz(albedo + weight * favour);
    if (!(mean_xyz(weight) >= FAINTEST_LOBE && lobe->chance > 1e-12f)) return;
    closures->albedo = closures->albedo + albedo;
    closures->mean_normal = closures->mean_normal + lobe_vector(lobe->normal) * lobe->chance;

    int faintest = 0;
    for (int i = 0; i < closures->count; ++i) {
        Lobe* old = &closures->lobes[i];
        if (lobes_are_alike(old, lobe)) {
            old->weight = lobe_triple(lobe_vector(old->weight) + weight);
            old->chance += lobe->chance;
            return;
        }
        if (old->chance < closures->lobes[faintest].chance) faintest = i;
    }
    if (closures->count < LOBE_LIMIT)
        closures->lobes[closures->count++] = *lobe;
    else
        keep_one_lobe(closures, &closures->lobes[faintest], lobe);
}
