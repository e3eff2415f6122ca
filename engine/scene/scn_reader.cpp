#include "engine/scene/scn_reader.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/scene/scn_lines.hpp"

namespace equilux {

namespace {

class ScnReader {
public:
    ScnReader(std::istream& input, const std::filesystem::path& path)
        : path_(path), lines_(input, path.string()) {}

    LoadedScene read() && {
        while (lines_.next_line()) {
            const std::string keyword = lines_.keyword();
            if (keyword == "sphere") {
                read_sphere();
            } else {
                read_header(keyword);
            }
        }
        return finish();
    }

private:
    void read_header(const std::string& keyword) {
        const auto [first, is_new] = header_lines_.emplace(keyword, lines_.line_number());
        if (!is_new) {
            lines_.fail(fmt::format("found a second '{}' line, expected only the one on line {}", keyword,
                                    first->second));
        }
        if (keyword == "camera") {
            read_camera();
        } else if (keyword == "size") {
            read_size();
        } else if (keyword == "lighting") {
            read_lighting();
        } else if (keyword == "maxdepth") {
            use_extended_dialect(keyword);
            scene_.max_depth =
                static_cast<int>(lines_.whole_number("the depth", depth_limit, "the limit is 1024"));
        } else if (keyword == "defaultsigmas") {
            use_extended_dialect(keyword);
            scene_.medium.scattering = lines_.single("the scattering rate", not_negative);
        } else if (keyword == "defaultsigmaa") {
            use_extended_dialect(keyword);
            scene_.medium.absorption = lines_.single("the absorption rate", not_negative);
        } else {
            lines_.fail_expecting("camera, size, sphere, lighting, maxdepth, defaultsigmas or defaultsigmaa");
        }
        lines_.require_line_end();
    }

    void require_no_sphere_yet(const std::string& keyword) const {
        if (scene_.spheres.empty() && spare_spheres_ == 0) return;
        lines_.fail(fmt::format("found '{}' after a sphere, expected it before the first one", keyword));
    }

    void use_extended_dialect(const std::string& keyword) {
        require_no_sphere_yet(keyword);
        extended_ = true;
    }

    void read_camera() {
        scene_.camera.eye = read_point("a coordinate of the eye");
        scene_.camera.target = read_point("a coordinate of the target");
        if (scene_.camera.eye == scene_.camera.target) {
            lines_.fail("found a target equal to the eye, expected a different point to look at");
        }
    }

    /// The count is only a claim, so nothing is reserved for it.
    void read_size() {
        require_no_sphere_yet("size");
        declared_count_ =
            lines_.whole_number("the number of spheres", sphere_limit, "the limit is 16 million");
        size_place_ = lines_.place();
    }

    void read_lighting() {
        const std::string name = lines_.keyword();
        if (name != "classic" && name != "physical") lines_.fail_expecting("classic or physical");
        lighting_ = name == "classic" ? Lighting::Classic : Lighting::Physical;
    }

    void read_sphere() {
        if (scene_.spheres.size() == declared_count_) {
            if (spare_spheres_++ == 0) first_spare_place_ = lines_.place();
            return;
        }
        if (scene_.spheres.size() == sphere_limit) lines_.fail("more spheres than the limit of 16 million");
        Sphere sphere;
        sphere.radius = lines_.number("the radius", positive);
        sphere.centre = read_point("a coordinate of the centre");
        sphere.material = extended_ ? read_extended_material() : read_classic_material();
        lines_.require_line_end();
        scene_.spheres.push_back(sphere);
    }

    Material read_classic_material() {
        Material material;
        material.emission = read_rgb("the emission");
        material.colour = read_rgb("the colour");
        // One fork of SmallptGPU marks its lights with 3.
        constexpr std::size_t marked_light = 3;
        const std::size_t kind = lines_.whole_number(
            "the material kind", marked_light,
            "with no maxdepth, defaultsigmas or defaultsigmaa line above, the kind comes after the colour");
        material.kind = kind == marked_light ? MaterialKind::Matte : static_cast<MaterialKind>(kind);
        return material;
    }

    Material read_extended_material() {
        Material material;
        material.emission = read_rgb("the emission");
        material.kind = static_cast<MaterialKind>(lines_.whole_number(
            "the material kind", static_cast<std::size_t>(MaterialKind::TranslucentGlossy),
            "after a maxdepth, defaultsigmas or defaultsigmaa line, the kind comes before the colour"));
        material.colour = read_rgb("the colour");
        if (material.kind == MaterialKind::Glass)
            material.index = lines_.single("the glass's index", positive);
        if (is_glossy(material.kind)) material.exponent = lines_.single("the exponent", not_negative);
        if (is_translucent(material.kind))
            material.transparency = lines_.single("the transparency", fraction);
        if (has_interior(material.kind)) {
            material.interior.scattering = lines_.single("the scattering rate", not_negative);
            material.interior.absorption = lines_.single("the absorption rate", not_negative);
        }
        return material;
    }

    Vec3 read_point(std::string_view what) {
        return {lines_.number(what, any_number), lines_.number(what, any_number),
                lines_.number(what, any_number)};
    }

    Rgb read_rgb(std::string_view what) {
        return {lines_.single(what, not_negative), lines_.single(what, not_negative),
                lines_.single(what, not_negative)};
    }

    LoadedScene finish() {
        if (!header_lines_.contains("camera"))
            lines_.fail("found the end of the file, expected a camera line");
        if (scene_.spheres.size() < declared_count_) {
            throw InputError(fmt::format("{}: found {} of the {} spheres that this size line declares",
                                         size_place_, scene_.spheres.size(), *declared_count_));
        }
        scene_.lighting = lighting_.value_or(extended_ ? Lighting::Physical : Lighting::Classic);

        std::vector<std::string> warnings;
        if (spare_spheres_ > 0) {
            warnings.push_back(fmt::format("{}: ignoring {} spare sphere{} from here on, because size is {}",
                                           first_spare_place_, spare_spheres_, spare_spheres_ == 1 ? "" : "s",
                                           *declared_count_));
        }
        const auto is_dark = [](const Sphere& sphere) { return sphere.material.emission.is_black(); };
        if (std::ranges::all_of(scene_.spheres, is_dark)) {
            warnings.push_back(
                fmt::format("{}: nothing emits light, so the picture will be black", path_.string()));
        }
        return {std::move(scene_), std::move(warnings)};
    }

    std::filesystem::path path_;
    ScnLines lines_;
    Scene scene_;
    bool extended_ = false;
    std::optional<Lighting> lighting_;
    std::map<std::string, std::size_t> header_lines_;
    std::optional<std::size_t> declared_count_;
    std::string size_place_;
    std::size_t spare_spheres_ = 0;
    std::string first_spare_place_;
};

}  // namespace

LoadedScene read_scn(std::istream& input, const std::filesystem::path& path) {
    return ScnReader(input, path).read();
}

}  // namespace equilux
