// Adding a lobe to the list.

#define FAINTEST_LOBE 1e-5f  // as in Cycles, a lobe of less weight is left out

INLINE void start_closures(Closures* closures) {
    closures->emission = closures->transparency = closures->albedo = FLOAT4(0.0f);
    closures->holdout = 0.0f;
    if (HAS_LOBE_PASSES)
        closures->diffuse_colour = closures->glossy_colour = closures->transmission_colour = FLOAT4(0.0f);
    closures->count = closures->keeps_above_face = 0;
    if (HAS_SUBSURFACE) closures->subsurface.weight = closures->subsurface.albedo = FLOAT4(0.0f);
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
    if (a->kind != b->kind || !lobe_triple_is(&a->normal, lobe_vector(&b->normal))) return false;
    for (int i = 0; a->kind != LOBE_LAMBERT && i < LOBE_SHAPE_NUMBERS; ++i)
        if (a->shape.numbers[i] != b->shape.numbers[i]) return false;
    return true;
}

/// Leaves one of the two in `kept`, by chance, and weighs it so that their sum is right on average.
INLINE void keep_one_lobe(Closures* closures, Lobe* kept, const Lobe* other) {
    const float total = kept->chance + other->chance;
    if (next_random(&closures->random) * total < other->chance) *kept = *other;
    kept->weight = lobe_triple(lobe_vector(&kept->weight) * fast_div(total, kept->chance));
    kept->chance = total;
}

/// Takes in the lobe that lies just past the list's end.
OUT_OF_LINE void take_in_lobe(Closures* closures) {
    const Lobe* lobe = &closures->lobes[closures->count];
    int faintest = 0;
#pragma unroll 1
    for (int i = 0; i < closures->count; ++i) {
        Lobe* old = &closures->lobes[i];
        if (lobes_are_alike(old, lobe)) {
            old->weight = lobe_triple(lobe_vector(&old->weight) + lobe_vector(&lobe->weight));
            old->chance += lobe->chance;
            return;
        }
        if (old->chance < closures->lobes[faintest].chance) faintest = i;
    }
    if (closures->count < LOBE_LIMIT)
        ++closures->count;
    else
        keep_one_lobe(closures, &closures->lobes[faintest], lobe);
}

/// `albedo` is about what the lobe scatters at a weight of 1. It is sampled as if that were `favour` more.
INLINE_ON_GPU void add_lobe(Closures* closures, const Lobe* lobe, float4 weight, float4 albedo,
                            float favour) {
    weight = lobe_colour(weight);
    albedo = albedo * weight;
    const float chance = mean_xyz(albedo + weight * favour);
    if (!(mean_xyz(weight) >= FAINTEST_LOBE && chance > 1e-12f)) return;
    closures->albedo = closures->albedo + albedo;
    if (HAS_LOBE_PASSES && lobe->kind <= LOBE_VELVET)
        closures->diffuse_colour = closures->diffuse_colour + albedo;
    if (HAS_LOBE_PASSES && lobe->kind > LOBE_VELVET && lobe_type(lobe) < LOBE_GLASS)
        closures->glossy_colour = closures->glossy_colour + albedo;
    Lobe* added = &closures->lobes[closures->count];
    added->kind = lobe->kind;
    added->chance = chance;
    added->weight = lobe_triple(weight);
    added->normal = lobe->normal;
    if (lobe->kind != LOBE_LAMBERT) added->shape = lobe->shape;
    take_in_lobe(closures);
}
