#include <doctest/doctest.h>

#include "tests/kernels/mesh_set.hpp"

namespace equilux::test {
namespace {

constexpr Rgb base_colour{0.9F, 0.7F, 0.5F};
constexpr Vec3 unit_radiance{1, 1, 1};

Vec3 tint_of(const MeshMaterial& material) {
    const double power = material.transmission > 0 && material.solid ? 0.5 : 1;
    return each_channel(from_rgb(material.colour), [&](double level) { return std::pow(level, power); });
}

/// The BSDF times the cosine of a metal or a glass that faces +y, as Walter and others published it in 2007,
/// with height-correlated shadowing and glTF's Fresnel term.
Vec3 single_bounce(const MeshMaterial& material, Vec3 view, Vec3 light) {
    const bool through = view.y * light.y < 0,
               inside = material.transmission > 0 && material.solid && view.y < 0;
    const bool bends = through && material.solid;
    if (through && !bends) light.y = -light.y;
    const double index = inside ? 1 / material.index : material.index,
                 alpha2 = std::pow(material.roughness, 4);
    Vec3 half = unit(view + light * (bends ? index : 1));
    if (half.y * view.y < 0) half = half * -1;
    const double in = dot(view, half), out = dot(light, half);
    if (in <= 0 || (bends && out >= 0)) return {};

    const auto lambda = [&](Vec3 way) { return (std::sqrt(1 + alpha2 * (1 / (way.y * way.y) - 1)) - 1) / 2; };
    const double ggx = alpha2 / (pi * std::pow(half.y * half.y * (alpha2 - 1) + 1, 2));
    const double lobe = ggx / (1 + lambda(view) + lambda(light)) / std::abs(view.y) *
                        (bends ? in * -out * std::pow(index / (in + index * out), 2) : 0.25);
    const double outer = inside ? std::sqrt(std::max(0.0, 1 - (1 - in * in) / (index * index))) : in;
    const auto schlick = [&](double head_on) { return head_on + (1 - head_on) * std::pow(1 - outer, 5); };
    const Vec3 tint = tint_of(material);
    if (material.metallic == 1) return through ? Vec3{} : each_channel(tint, schlick) * lobe;
    const double reflected = material.specular * schlick(std::pow((index - 1) / (index + 1), 2));
    if (!through) return unit_radiance * (reflected * lobe);
    return tint * (material.transmission * (1 - reflected) * lobe);
}

Vec3 single_albedo(const MeshMaterial& material, Vec3 view) {
    constexpr int rows = 120, columns = 120;
    Vec3 sum;
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < columns; ++column) {
            const double down = (row + 0.5) / rows;
            const Vec3 light = environment_direction((column + 0.5) / columns, down);
            sum = sum + single_bounce(material, view, light) * std::sin(pi * down);
        }
    }
    return sum * (2 * pi * pi / (rows * columns));
}

/// What one bounce off the material in white misses, found by quadrature and not from the kernels' tables.
double loss(const MeshMaterial& material, double cosine) {
    const bool glass = material.transmission > 0 && material.solid;
    const MeshMaterial lossless{.colour{1, 1, 1},
                                .metallic = glass ? 0.0F : 1.0F,
                                .roughness = material.roughness,
                                .transmission = glass ? 1.0F : 0.0F,
                                .index = material.index};
    return 1 - single_albedo(lossless, {std::sqrt(1 - cosine * cosine), cosine, 0}).x;
}

/// With the cosines of `side`'s sign, by Gauss and Legendre's rule.
double mean_loss(const MeshMaterial& material, double side) {
    double sum = 0;
    for (const auto& [cosine, weight] : {std::pair{0.04691, 0.11846},
                                         {0.23077, 0.23931},
                                         {0.5, 0.28444},
                                         {0.76923, 0.23931},
                                         {0.95309, 0.11846}})
        sum += 2 * cosine * weight * loss(material, std::copysign(cosine, side));
    return sum;
}

/// The share of that loss that later bounces give back, on the view's side or `through` (Kulla and Conty
/// 2017).
Vec3 regained(const MeshMaterial& material, Vec3 view, bool through) {
    const auto mean_of = [&](double head_on) { return material.specular * (head_on + (1 - head_on) / 21); };
    if (material.transmission > 0 && material.solid)
        return through ? Vec3{} : view.y < 0 ? unit_radiance : tint_of(material);
    if (material.transmission > 0)
        return through ? tint_of(material) * (material.transmission * (1 - mean_of(0.04)))
                       : unit_radiance * mean_of(0.04);
    const double lost = mean_loss(material, 1);
    return each_channel(
        material.metallic == 1 ? tint_of(material) : unit_radiance * 0.04, [&](double head_on) {
            return through ? 0 : std::pow(mean_of(head_on), 2) * (1 - lost) / (1 - mean_of(head_on) * lost);
        });
}

Vec3 microfacet_answer(const MeshMaterial& material, Vec3 view, Vec3 light) {
    const double spread =
        loss(material, view.y) * loss(material, light.y) / (pi * mean_loss(material, view.y));
    return single_bounce(material, view, light) +
           regained(material, view, view.y * light.y < 0) * (spread * std::abs(light.y));
}

Vec3 albedo_answer(const MeshMaterial& material, Vec3 view) {
    return single_albedo(material, view) +
           (regained(material, view, false) + regained(material, view, true)) * loss(material, view.y);
}

const MeshMaterial metal{.colour = base_colour, .metallic = 1, .roughness = 0.6F};
const MeshMaterial frosted{.colour = base_colour, .roughness = 0.7F, .transmission = 1, .index = 1.6F};
const MeshMaterial rough_sheet{.colour = base_colour, .roughness = 0.6F, .transmission = 1, .solid = false};
const Vec3 above{0.6, 0.8, 0}, below{0.6, -0.8, 0};

TEST_CASE("metal, glass, a thin sheet and a coat follow the published formulas") {
    const MeshMaterial black_lacquer{.colour{}, .roughness = 0.6F};
    for (const auto& [material, view] : {std::pair{metal, above},
                                         {frosted, above},
                                         {frosted, below},
                                         {rough_sheet, below},
                                         {black_lacquer, Vec3{0.96, 0.28, 0}}}) {
        MeshSet set(view);
        set.add(square_mesh(), material);
        const double transmission = material.transmission;
        CAPTURE(transmission);
        for (const double height : {0.4, -0.7}) {
            const Vec3 light = unit({-0.8, height, 0.2});
            // Glass's loss is interpolated between few indices, so its wide lobe is only near the true one.
            const Agreement agreement =
                MeshSet(set).under_sun(light).shows(microfacet_answer(material, view, light));
            CHECK(std::abs(agreement.found - agreement.expected) <=
                  agreement.margin + (transmission > 0 ? 0.02 : 0) * agreement.expected);
        }
        if (!material.colour.is_black()) CHECK(set.under_sky().shows(albedo_answer(material, view)));
    }
}

TEST_CASE("in a furnace, matte shows its colour, and a white mirror and clear glass vanish") {
    const auto ball_of = [](const MeshMaterial& material) {
        return MeshSet({3, 1, 0.7})
            .add(ball_mesh(4), material, {{.position{0, 0.5, 0.2}}})
            .under_sky({1, 2, 3});
    };
    CHECK(ball_of(matte(base_colour)).shows({0.9, 1.4, 1.5}));
    CHECK(ball_of({.colour{1, 1, 1}, .metallic = 1, .roughness = 0}).shows({1, 2, 3}));
    for (const float index : {1.0F, 1.5F})
        CHECK(
            ball_of({.colour{1, 1, 1}, .roughness = 0, .transmission = 1, .index = index}).shows({1, 2, 3}));
}

TEST_CASE("a glowing mesh, which is sampled, lights a metal as an even sky does") {
    CHECK(MeshSet(above)
              .add(square_mesh(), metal)
              .add(ball_mesh(3), glowing({1, 1, 1}), {{.scale{4, 3, 5}}})
              .shows(albedo_answer(metal, above)));
}

/// The same point of the image wherever the ray lands.
Texture fixed_at(Texture texture, float u, float v) {
    texture.u_row = {0, 0, u};
    texture.v_row = {0, 0, v};
    return texture;
}

TEST_CASE("colour and emission maps are sRGB, filtered in linear light, and the other maps are linear") {
    const Vec3 decoded{0.21586, 0.57758, 0.05127}, light = unit({-0.8, 0.4, 0.2});
    MeshSet set(above);
    const Texture flat = set.texture({1, 1, {{128, 200, 64, 255}}});
    const Texture faint = set.texture({1, 1, {{255, 255, 255, 102}}});
    const Texture halves = fixed_at(set.texture({2, 1, {{128, 200, 64, 255}, {}}}), 0.5F, 0.5F);
    const auto with = [&](const MeshMaterial& material) { return MeshSet(set).add(square_mesh(), material); };
    CHECK(with({.colour{0.5F, 0.5F, 0.5F}, .specular = 0, .colour_texture = flat})
              .under_sky()
              .shows(decoded * 0.5));
    CHECK(with({.emission{4, 4, 4}, .emission_texture = halves}).shows(decoded * 2));

    const MeshMaterial mapped{.colour = base_colour,
                              .metallic = 1,
                              .roughness = 1,
                              .transmission = 1,
                              .solid = false,
                              .transmission_texture = flat,
                              .roughness_texture = flat,
                              .metallic_texture = flat};
    const MeshMaterial glass{
        .colour = base_colour, .roughness = 200 / 255.0F, .transmission = 128 / 255.0F, .solid = false};
    const Vec3 beneath{light.x, -light.y, light.z};
    CHECK(with(mapped).under_sun(beneath).shows(microfacet_answer(glass, above, beneath) * (1 - 64 / 255.0)));

    const MeshMaterial lacquer{.colour{}, .roughness = 0.6F, .specular_texture = faint};
    CHECK(with(lacquer).under_sun(light).shows(
        microfacet_answer({.colour{}, .roughness = 0.6F, .specular = 0.4F}, above, light)));
}

TEST_CASE("textures repeat, clamp and mirror, from their top left") {
    MeshSet set;
    // Red is the column and green the row.
    const Texture ramp = set.texture({2, 2, {{0, 0, 255}, {255, 0, 255}, {0, 255, 255}, {255, 255, 255}}});
    const auto glow = [&](Texture texture, const Mesh& mesh = square_mesh(), Vec3 position = {}) {
        return MeshSet(set).add(mesh, {.emission{1, 1, 1}, .emission_texture = texture},
                                {{.position = position}});
    };
    const auto at = [&](float u, Wrap wrap_u, float v, Wrap wrap_v, bool nearest = false) {
        return glow(fixed_at({.image = ramp.image,
                              .wrap_u = wrap_u,
                              .wrap_v = wrap_v,
                              .filter = nearest ? TextureFilter::Nearest : TextureFilter::Bilinear},
                             u, v));
    };
    using enum Wrap;
    CHECK(at(3.4F, Repeat, -1.95F, Repeat).shows({0.3, 0.4, 1}));
    CHECK(at(0.95F, Repeat, 0.95F, Clamp).shows({0.6, 1, 1}));
    CHECK(at(-1.3F, Clamp, 1.4F, Mirror).shows({0, 0.7, 1}));
    CHECK(at(-2.05F, Mirror, -0.4F, Mirror).shows({0, 0.3, 1}));
    CHECK(at(0.55F, Repeat, -0.55F, Repeat, true).shows({1, 0, 1}));

    Mesh mesh = square_mesh();
    mesh.uv_sets[1].assign(4, {0.3F, 0.7F});
    CHECK(glow(ramp, mesh, {-0.2, 0, 0.3}).shows({0.7, 0.2, 1}));
    CHECK(glow({.image = ramp.image, .uv_set = 1}, mesh).shows({0.1, 0.9, 1}));
}

TEST_CASE("vertex colours are interpolated, and multiply the material's") {
    Mesh mesh = triangle_mesh({-1, 0, -1}, {3, 0, -1}, {-1, 0, 1.5});
    mesh.colours = {{1, 0, 0, 1}, {0, 1, 0, 1}, {0, 0, 1, 1}};
    CHECK(MeshSet().add(mesh, matte(base_colour)).under_sky().shows({0.35 * 0.9, 0.25 * 0.7, 0.4 * 0.5}));
}

TEST_CASE("masks and blends let through what they should, to the eye and in shadows") {
    MeshSet set;
    MeshMaterial veil = matte({});
    veil.opacity = 0.5F;
    veil.opacity_texture = set.texture({1, 1, {{0, 0, 0, 153}}});
    const auto check = [&](AlphaMode mode, float cutoff, double passed) {
        veil.alpha_mode = mode;
        veil.alpha_cutoff = cutoff;
        // Two layers must decide apart.
        const std::vector<Placement> layers{{.scale{0.5, 1, 1}, .position{-1, 1, 0}}, {.position{-2, 2, 0}}};
        MeshSet shaded = MeshSet(set).add(square_mesh(), veil, layers);
        CHECK(MeshSet(shaded)
                  .add(square_mesh(), matte(base_colour))
                  .under_sun({-1, 1, 0})
                  .shows(from_rgb(base_colour) * (passed * passed * std::sqrt(0.5) / pi)));
        shaded.scene.camera.eye = {1, -1, 0};
        CHECK(shaded.under_sky().shows(unit_radiance * (passed * passed)));
    };
    check(AlphaMode::Opaque, 0.5F, 0);
    check(AlphaMode::Mask, 0.29F, 0);
    check(AlphaMode::Mask, 0.31F, 1);
    check(AlphaMode::Blend, 0.5F, 0.7);
}

/// The share of the bounces that dips under the true surface meets it again, and is lit again.
Vec3 tilted_matte(Vec3 normal, Vec3 light) {
    return each_channel(from_rgb(base_colour), [&](double albedo) {
        return albedo * dot(normal, light) / pi / (1 - albedo * (1 - normal.y) / 2);
    });
}

TEST_CASE("a normal map leans the normal to its right and its top, however the tangents come") {
    const Vec3 light = unit({0.3, 0.8, -0.5});
    const auto check = [&](const Mesh& mesh, Vec3 scale, Vec3 right, Vec3 top) {
        MeshSet set;
        MeshMaterial material = matte(base_colour);
        material.normal_texture = set.texture({1, 1, {{204, 153, 255, 255}}});
        material.normal_scale = 0.5F;
        const Vec3 normal = unit(right * 0.3 + top * 0.1 + Vec3{0, 1, 0});
        CHECK(set.add(mesh, material, {{scale}}).under_sun(light).shows(tilted_matte(normal, light)));
    };
    Mesh mesh = square_mesh();
    check(mesh, {1, 1, 1}, {1, 0, 0}, {0, 0, -1});
    check(mesh, {-2, 1, 1}, {-1, 0, 0}, {0, 0, -1});
    // glTF ignores tangents that come without normals.
    mesh.tangents.assign(4, {0, 0, 1, -1});
    check(mesh, {1, 1, 1}, {1, 0, 0}, {0, 0, -1});
    mesh.normals.assign(4, {0, 1, 0});
    check(mesh, {1, 1, 1}, {0, 0, 1}, {-1, 0, 0});
    check(mesh, {-2, 1, 1}, {0, 0, 1}, {1, 0, 0});
    mesh.tangents.assign(4, {0, 0, 1, 1});
    check(mesh, {1, 1, 1}, {0, 0, 1}, {1, 0, 0});
}

TEST_CASE("a height map tilts the normal away from its rising side, and an unlit surface shows its colour") {
    const Vec3 light = unit({0.3, 0.8, -0.5});
    MeshSet set;
    MeshMaterial material = matte(base_colour);
    // It rises by 0.2 to the right and by 0.4 upwards, over half of its width.
    material.height_texture = set.texture({2, 2, {{102}, {153}, {0}, {51}}});
    material.height_texture.u_row = {0.01F, 0, 0.495F};
    material.height_texture.v_row = {0, 0.01F, 0.495F};
    material.height_texture.wrap_u = material.height_texture.wrap_v = Wrap::Clamp;
    material.height_scale = 16;
    const Vec3 normal = unit({-0.2, 1, 0.4});
    CHECK(set.add(square_mesh(), material).under_sun(light).shows(tilted_matte(normal, light)));
    CHECK(MeshSet()
              .add(square_mesh(), {.colour = base_colour, .unlit = true})
              .under_sky({5, 5, 5})
              .shows(from_rgb(base_colour)));
}

TEST_CASE("a steep normal map loses no light, whatever the material") {
    for (const auto& [metallic, roughness] : {std::pair{1.0F, 0.0F}, {1.0F, 0.3F}, {0.0F, 0.0F}}) {
        MeshSet set;
        const Texture steep = set.texture({1, 1, {{20, 128, 190, 255}}});
        set.scene.max_depth = 60;
        set.add(square_mesh(),
                {.colour{1, 1, 1}, .metallic = metallic, .roughness = roughness, .normal_texture = steep});
        CHECK(set.under_sky().shows(unit_radiance));
    }
}

}  // namespace
}  // namespace equilux::test
