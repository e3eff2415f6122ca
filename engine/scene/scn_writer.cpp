#include "engine/scene/scn_writer.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/core.h>

namespace equilux {

namespace {

/// fmt's `{}` gives the shortest digits that read back as the same number, in any locale.
template <typename... Values>
void append(std::string& text, fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(text), format, std::forward<Values>(values)...);
}

void append_triple(std::string& text, Vec3 point) {
    append(text, "  {} {} {}", point.x, point.y, point.z);
}

void append_triple(std::string& text, Rgb colour) {
    append(text, "  {} {} {}", colour.r, colour.g, colour.b);
}

bool fits_classic_dialect(const Material& material) {
    if (material.kind == MaterialKind::Glass) {
        return material.index == Material{}.index && material.interior == Medium{};
    }
    return material.kind == MaterialKind::Matte || material.kind == MaterialKind::Mirror;
}

bool fits_classic_dialect(const Scene& scene) {
    return scene.max_depth == Scene{}.max_depth && scene.medium == Medium{} &&
           std::ranges::all_of(scene.spheres,
                               [](const Sphere& sphere) { return fits_classic_dialect(sphere.material); });
}

void append_classic_material(std::string& text, const Material& material) {
    append_triple(text, material.emission);
    append_triple(text, material.colour);
    append(text, "  {}", static_cast<int>(material.kind));
}

void append_extended_material(std::string& text, const Material& material) {
    append_triple(text, material.emission);
    append(text, "  {}", static_cast<int>(material.kind));
    append_triple(text, material.colour);
    if (material.kind == MaterialKind::Glass) append(text, "  {}", material.index);
    if (is_glossy(material.kind)) append(text, "  {}", material.exponent);
    if (is_translucent(material.kind)) append(text, "  {}", material.transparency);
    if (has_interior(material.kind)) {
        append(text, "  {} {}", material.interior.scattering, material.interior.absorption);
    }
}

}  // namespace

std::string to_scn(const Scene& scene) {
    const bool classic = fits_classic_dialect(scene);
    std::string text = "camera";
    append_triple(text, scene.camera.eye);
    append_triple(text, scene.camera.target);
    text += '\n';
    if (!classic) {
        append(text, "maxdepth {}\ndefaultsigmas {}\ndefaultsigmaa {}\n", scene.max_depth,
               scene.medium.scattering, scene.medium.absorption);
    }
    if (scene.lighting != (classic ? Lighting::Classic : Lighting::Physical)) {
        text += classic ? "lighting physical\n" : "lighting classic\n";
    }
    append(text, "size {}\n", scene.spheres.size());
    for (const Sphere& sphere : scene.spheres) {
        append(text, "sphere {}", sphere.radius);
        append_triple(text, sphere.centre);
        (classic ? append_classic_material : append_extended_material)(text, sphere.material);
        text += '\n';
    }
    return text;
}

}  // namespace equilux
