// The layered closure, which is glTF's material. From the top it has a clear coat, a sheen, and GGX
// microfacets that are part metal, part glass and part an opaque non-metal over a diffuse base.
//
// No light is lost or made, and each lobe is reciprocal. The lobes that spread light widely (the base, and
// what bounces more than once among the microfacets) have the form g(outgoing) g(incoming) / mean(g), where g
// is the light that reaches them from a direction (Kelemen and Szirmay-Kalos 2001). The narrow ones are
// dimmed by the lesser of the two directions' passages through the layers above.

typedef struct {
    Ggx ggx;
    Vector head_on;  // these two are Schlick's ends for the opaque part, weighted
    real grazing;
    SpecularLayer layer;
    // The wide lobes' colours, times g(outgoing) / mean(g). `behind` is on the far side of the surface.
    Vector diffuse, multiple, diffuse_behind, multiple_behind;
    Glass glass;
    ThinFilm film;
    Sheen sheen;
    Clearcoat coat;
    real coat_passage, passage;  // from the outgoing direction: through the coat, and through the sheen too
    // The chances of sampling the cosine in front and behind, the coat and the microfacets.
    real front_chance, behind_chance, coat_chance, microfacet_chance;
    mask is_caster;
    real beneath;  // the share of the light that goes under the surface
} LayeredClosure;

// Lobes are sampled in proportion to their albedos. This is added to a faint lobe's, as it may mirror a
// bright light.
#define HIGHLIGHT_CHANCE 0.03f

/// What passes several layers, as one standard deviation above and below its mean. Every layer passes least
/// at grazing angles, so the mean of these two is nearer the product's true mean than the product of the
/// means is.
typedef struct {
    real high, low;
} MeanPassage;

INLINE MeanPassage through_layer(MeanPassage above, real mean, real deviation) {
    const MeanPassage below = {above.high * (mean + deviation), above.low * (mean - deviation)};
    return below;
}

INLINE real mean_of_passage(MeanPassage passage) {
    return 0.5f * (passage.high + passage.low) + 1e-6f;
}

INLINE Ggx base_microfacets(const MaterialValues* values, const ShadingPoint* surface,
                            ShadingContext context) {
    Ggx ggx = {0};
    ggx.normal = reflecting_normal(surface, surface->shading_normal);
    // That of a permeable surface is bent already.
    if (HAS_FAR_SIDE)
        ggx.normal = choose(has_flag(surface, SURFACE_PERMEABLE), surface->shading_normal, ggx.normal);
    ggx.roughness = effective_roughness(values->roughness, context);
    return HAS_ANISOTROPY ? with_anisotropy(ggx, values->tangent, values->anisotropy) : ggx;
}

/// Adds the clear coat and the sheen, with their albedos as their chances. Returns their mean passage.
INLINE MeanPassage add_outer_layers(AlbedoTables tables, LayeredClosure* bsdf, const MaterialValues* values,
                                    const ShadingPoint* surface, ShadingContext context) {
    MeanPassage mean = {REAL(1.0f), REAL(1.0f)};
    bsdf->coat_passage = REAL(1.0f);
    if (HAS_CLEARCOAT) {
        const Vector normal = values->clearcoat_normal;
        bsdf->coat.weight = values->clearcoat;
        bsdf->coat.ggx.normal = reflecting_normal(surface, facing_same_way(normal, surface->normal));
        const real roughness = bsdf->coat.ggx.roughness =
            effective_roughness(values->clearcoat_roughness, context);
        bsdf->coat_passage = clearcoat_passage_along(tables, bsdf->coat, surface->outgoing);
        bsdf->coat_chance = 1.0f - bsdf->coat_passage + HIGHLIGHT_CHANCE * bsdf->coat.weight;
        mean = through_layer(
            mean, clearcoat_passage(bsdf->coat, albedo_mean(tables, INTEGER(PLANE_GGX), roughness)),
            bsdf->coat.weight * albedo_deviation(tables, INTEGER(PLANE_GGX), roughness).second);
    }
    bsdf->passage = bsdf->coat_passage;
    if (HAS_SHEEN) {
        const integer plane = INTEGER(PLANE_SHEEN);
        const real roughness = values->sheen_roughness, strength = largest(values->sheen_colour);
        const AlbedoPair view =
            albedo_at(tables, plane, roughness, dot3(bsdf->ggx.normal, surface->outgoing));
        const Sheen sheen = {values->sheen_colour, roughness, view.second};
        bsdf->sheen = sheen;
        bsdf->passage *= sheen_passage(sheen, view.first);
        bsdf->front_chance = bsdf->coat_passage * strength * (view.first + HIGHLIGHT_CHANCE);
        mean = through_layer(mean, sheen_passage(sheen, albedo_mean(tables, plane, roughness).first),
                             strength * albedo_deviation(tables, plane, roughness).first);
    }
    return mean;
}

/// Sets what each microfacet does with light. Returns a non-metal's head-on reflectance.
INLINE Vector add_microfacet_surface(LayeredClosure* bsdf, const MaterialValues* values, mask from_outside,
                                     ShadingContext context) {
    const Vector colour = values->colour;
    const real metallic = values->metallic, specular = values->specular;
    const mask solid = HAS_LAYERED_GLASS ? values->solid > 0.0f : INTEGER(0);
    real index = values->index;
    if (HAS_DISPERSION)
        index = dispersed_index(index, solid ? values->dispersion : REAL(0.0f), context.place_in_spectrum);
    if (HAS_LAYERED_GLASS)
        index = solid && values->transmission > 0.0f ? fast_div(index, context.outer_index) : index;

    const real plain = head_on_reflectance(index);
    const Vector tinted =
        HAS_SPECULAR_COLOUR ? scaled(values->specular_colour, plain) : triple(plain, plain, plain);
    const Vector head_on = scaled(HAS_SPECULAR_COLOUR ? clamped_colour(tinted) : tinted, specular);
    const real glass = HAS_LAYERED_GLASS ? (1.0f - metallic) * values->transmission : REAL(0.0f);
    const real opaque = greater(1.0f - metallic - glass, REAL(0.0f));
    bsdf->head_on = along(scaled(colour, metallic), head_on, opaque);
    bsdf->grazing = mul_add(opaque, specular, metallic);
    bsdf->layer.head_on = largest(head_on);
    bsdf->layer.grazing = specular;
    if (HAS_LAYERED_GLASS) {
        bsdf->glass = glass_of(glass, colour, head_on, specular, index, solid, from_outside);
        if (LIGHT_PATHS)
            bsdf->glass.least_reflection = bsdf->glass.grazing > 0.0f ? context.least_reflection : REAL(0.0f);
        // Between equal indices there is no surface to be rough.
        const mask vanishes = solid && !bsdf->glass.refracts && glass > 0.99f;
        bsdf->ggx.roughness = vanishes ? REAL(0.0f) : bsdf->ggx.roughness;
    }
    if (HAS_IRIDESCENCE) {
        const ThinFilm film = {values->iridescence, values->iridescence_index, values->iridescence_thickness,
                               along(bsdf->head_on, head_on, glass)};
        bsdf->film = film;
        if (ANY(film.weight * opaque > 0.0f)) {
            const real typical = largest(film_change(film, REAL(0.9f)));
            bsdf->layer.head_on = clamped_unit(bsdf->layer.head_on + typical);
        }
    }
    return head_on;
}

/// Adds what bounces more than once among the microfacets of glass. A thin sheet passes most of it.
INLINE void add_glass_scattering(AlbedoTables tables, LayeredClosure* bsdf, real cosine, real loss,
                                 real boost, real mean_passage) {
    const Glass glass = bsdf->glass;
    const real sheet = glass.refracts ? REAL(0.0f) : glass.weight;
    const Vector reflected =
        mixed(glass.head_on, triple(glass.grazing, glass.grazing, glass.grazing), REAL(1.0f / 21.0f));
    const Vector passed = scaled(times(glass.tint, minus(grey(1.0f), reflected)), sheet);
    bsdf->multiple = along(bsdf->multiple, reflected, sheet * boost);
    bsdf->multiple_behind = scaled(passed, boost);
    bsdf->front_chance += bsdf->passage * loss * sheet * average(reflected);
    bsdf->behind_chance += bsdf->passage * loss * average(passed);
    real solid_loss = REAL(0.0f);
    if (ANY(glass.refracts && !is_smooth(bsdf->ggx))) {
        const real roughness = even_roughness(bsdf->ggx);
        solid_loss =
            glass.refracts ? glass.weight * glass_loss(tables, glass, roughness, cosine) : REAL(0.0f);
        const real mean = mean_glass_loss(tables, glass, roughness);
        bsdf->glass.multiple = fast_div(bsdf->passage * solid_loss, (mean + 1e-4f) * mean_passage);
        bsdf->front_chance += bsdf->passage * solid_loss;
    }
    const real single = glass.weight - sheet * loss - solid_loss;
    bsdf->microfacet_chance += bsdf->passage * single * (0.1f + 0.9f * largest(glass.tint));
}

INLINE LayeredClosure layered_closure(AlbedoTables tables, const MaterialValues* values,
                                      const ShadingPoint* surface, ShadingContext context) {
    LayeredClosure bsdf = {0};
    bsdf.is_caster = has_flag(surface, SURFACE_CASTER);
    bsdf.ggx = base_microfacets(values, surface, context);
    const Vector dielectric = add_microfacet_surface(&bsdf, values, surface->from_outside, context);
    const MeanPassage outer = add_outer_layers(tables, &bsdf, values, surface, context);

    const real cosine = dot3(bsdf.ggx.normal, surface->outgoing);
    const AlbedoPair view = ggx_albedo(tables, bsdf.ggx, surface->outgoing, cosine),
                     mean = mean_ggx_albedo(tables, bsdf.ggx);
    const Vector colour = values->colour;
    const real metallic = values->metallic, opaque = greater(1.0f - metallic - bsdf.glass.weight, REAL(0.0f));

    Vector multiple = multiple_scattering_colour(dielectric, values->specular, mean.first);
    bsdf.layer.multiple = largest(multiple);
    multiple = scaled(multiple, opaque);
    if (ANY(metallic > 0.0f))
        multiple = along(multiple, multiple_scattering_colour(colour, REAL(1.0f), mean.first), metallic);
    const real boost = fast_div(bsdf.passage * view.first, (mean.first + 1e-4f) * mean_of_passage(outer));
    bsdf.multiple = scaled(multiple, boost);

    const real deviation =
        HAS_CLEARCOAT || HAS_SHEEN
            ? (bsdf.layer.grazing - bsdf.layer.head_on) *
                  albedo_deviation(tables, INTEGER(PLANE_GGX), even_roughness(bsdf.ggx)).second
            : REAL(0.0f);
    const real base = opaque * bsdf.passage * specular_passage(bsdf.layer, view);
    const real base_boost =
        fast_div(base, mean_of_passage(through_layer(outer, specular_passage(bsdf.layer, mean), deviation)));
    Vector front = HAS_DIFFUSE_TRANSMISSION ? scaled(colour, 1.0f - values->diffuse_transmission) : colour;
    if (HAS_SUBSURFACE) {
        const real share = context.may_go_beneath ? values->subsurface : REAL(0.0f);
        bsdf.beneath = base * share * (1.0f - values->diffuse_transmission);
        front = scaled(front, 1.0f - share);
    }
    bsdf.diffuse = scaled(front, base_boost);
    if (HAS_DIFFUSE_TRANSMISSION) {
        bsdf.diffuse_behind =
            scaled(values->diffuse_transmission_colour, values->diffuse_transmission * base_boost);
        bsdf.behind_chance =
            base * values->diffuse_transmission * average(values->diffuse_transmission_colour);
    }

    bsdf.front_chance += base * average(front) + bsdf.passage * view.first * average(multiple);
    const real single = schlick_albedo(view, average(bsdf.head_on), bsdf.grazing);
    bsdf.microfacet_chance = bsdf.passage * (single + HIGHLIGHT_CHANCE * (bsdf.grazing + bsdf.film.weight));
    if (HAS_LAYERED_GLASS && ANY(bsdf.glass.weight > 0.0f))
        add_glass_scattering(tables, &bsdf, cosine, view.first, boost, mean_of_passage(outer));

    const real total = bsdf.front_chance + bsdf.behind_chance + bsdf.coat_chance + bsdf.microfacet_chance;
    const real scale = fast_div(REAL(1.0f), total + 1e-20f);
    bsdf.front_chance *= scale;
    if (HAS_FAR_SIDE) bsdf.behind_chance *= scale;
    if (HAS_CLEARCOAT) bsdf.coat_chance *= scale;
    bsdf.microfacet_chance *= scale;
    return bsdf;
}

/// Whether it has any lobe but delta lobes.
INLINE mask has_rough_lobe(const LayeredClosure* bsdf) {
    return bsdf->front_chance + bsdf->behind_chance > 0.0f ||
           (bsdf->microfacet_chance > 0.0f && !is_smooth(bsdf->ggx)) ||
           (bsdf->coat_chance > 0.0f && !is_smooth(bsdf->coat.ggx));
}

/// Whether these lobes carry photons. Glass does however rough it is, since a lamp may be inside it.
INLINE mask has_narrow_microfacets(const LayeredClosure* bsdf) {
    const mask is_glass = HAS_LAYERED_GLASS ? bsdf->glass.weight > 0.5f : INTEGER(0);
    return bsdf->is_caster && (bsdf->ggx.roughness < NARROW_ROUGHNESS || is_glass);
}

INLINE mask has_narrow_coat(const LayeredClosure* bsdf) {
    if (!HAS_CLEARCOAT) return INTEGER(0);
    return bsdf->is_caster && bsdf->coat.weight > 0.0f && bsdf->coat.ggx.roughness < NARROW_ROUGHNESS;
}
