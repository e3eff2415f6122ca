// KHR_materials_clearcoat: a clear layer of index 1.5 over everything else, with a normal of its own.

#define CLEARCOAT_HEAD_ON 0.04f

typedef struct {
    real weight;
    Ggx ggx;
} Clearcoat;

INLINE real clearcoat_reflectance(Clearcoat coat, real cosine) {
    return coat.weight * between_reals(REAL(CLEARCOAT_HEAD_ON), REAL(1.0f), fifth_power(1.0f - cosine));
}

/// What gets through, given a pair from PLANE_GGX.
INLINE real clearcoat_passage(Clearcoat coat, AlbedoPair ggx) {
    return 1.0f - coat.weight * schlick_albedo(ggx, REAL(CLEARCOAT_HEAD_ON), REAL(1.0f));
}

INLINE real clearcoat_passage_along(AlbedoTables tables, Clearcoat coat, Vector direction) {
    return clearcoat_passage(
        coat, albedo_at(tables, INTEGER(PLANE_GGX), coat.ggx.roughness, dot3(coat.ggx.normal, direction)));
}
