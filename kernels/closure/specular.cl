// What the microfacets of a metal or an opaque non-metal reflect, by Schlick's approximation as glTF has it.

INLINE real fifth_power(real value) {
    const real square = value * value;
    return square * square * value;
}

INLINE real head_on_reflectance(real index) {
    const real amplitude = fast_div(index - 1.0f, index + 1.0f);
    return amplitude * amplitude;
}

INLINE Vector schlick(Vector head_on, real grazing, real cosine) {
    return mixed(head_on, triple(grazing, grazing, grazing), fifth_power(1.0f - cosine));
}

/// The share of the light that one bounce misses which leaves after more (Kulla and Conty 2017).
INLINE real multiple_scattering(real head_on, real grazing, real mean_loss) {
    const real mean = between_reals(head_on, grazing, REAL(1.0f / 21.0f));
    return fast_div(mean * mean * (1.0f - mean_loss), 1.0f - mean * mean_loss);
}

INLINE Vector multiple_scattering_colour(Vector head_on, real grazing, real mean_loss) {
    return triple(multiple_scattering(head_on.x, grazing, mean_loss),
                  multiple_scattering(head_on.y, grazing, mean_loss),
                  multiple_scattering(head_on.z, grazing, mean_loss));
}

/// A non-metal's reflecting surface, as the diffuse base under it sees it.
typedef struct {
    real head_on, grazing, multiple;
} SpecularLayer;

/// What gets through to the base, given a pair from PLANE_GGX.
INLINE real specular_passage(SpecularLayer layer, AlbedoPair ggx) {
    const real reflected =
        mul_add(layer.multiple, ggx.first, schlick_albedo(ggx, layer.head_on, layer.grazing));
    return greater(1.0f - reflected, REAL(0.0f));
}
