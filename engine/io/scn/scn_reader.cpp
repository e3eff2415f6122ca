#include "engine/io/scn/scn_reader.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/io/default_sky.hpp"
#include "engine/io/scn/scn_additions.hpp"
#include "engine/io/scn/scn_edits.hpp"
#include "engine/io/scn/scn_lamps.hpp"
#include "engine/io/scn/scn_parameters.hpp"
#include "engine/io/text_lines.hpp"
#include "engine/scene/framing.hpp"
#include "engine/scene/ground.hpp"

namespace equilux {

namespace {

class ScnReader {
public:
    ScnReader(std::istream& input, const std::filesystem::path& path)
        : path_(path), lines_(input, path.string()) {}

    LoadedScene read(double aspect) && {
        while (lines_.next_line()) {
            const std::string keyword = lines_.keyword();
            if (keyword == "sphere") {
                read_sphere();
            } else if (keyword == "mesh") {
                additions_.read_mesh(MeshShape::Triangles);
            } else if (keyword == "curves" || keyword == "points") {
                additions_.read_mesh(keyword == "curves" ? MeshShape::Curves : MeshShape::Points);
            } else if (keyword == "volume") {
                additions_.read_volume();
            } else if (is_edit_keyword(keyword)) {
                additions_.read_model_edit(keyword);
            } else if (keyword == "lamp") {
                scene_.lamps.push_back(read_lamp(lines_, additions_.graphs()));
            } else {
                read_header(keyword);
            }
        }
        return finish(aspect);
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
        } else if (keyword == "ground") {
            read_ground();
        } else if (!additions_.read_header(keyword)) {
            lines_.fail_expecting(
                "camera, size, sphere, mesh, curves, points, volume, object, light, material, lamp, "
                "environment, "
                "medium, mediumdepth, lighting, maxdepth, "
                "defaultsigmas, defaultsigmaa, background, ground, clamp, regularise, filterglossy, bounces, "
                "nocaustics, up, fov, orthographic, "
                "near, clip, shift, lens, aperture, panorama, pixelaspect, filter, filmexposure, exposure, "
                "tonemap or denoise");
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
        scene_.camera.eye = lines_.point("a coordinate of the eye");
        scene_.camera.target = lines_.point("a coordinate of the target");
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

    void read_ground() {
        if (lines_.at_number()) ground_height_ = lines_.number("the height of the ground", any_number);
        for (std::set<std::string> seen; !lines_.at_line_end();) {
            const std::string option = read_new_option(lines_, seen);
            if (option == "centre" || option == "center") {
                ground_centre_ = {lines_.number("a coordinate", any_number), 0,
                                  lines_.number("a coordinate", any_number)};
            } else if (option == "width") {
                ground_width_ = lines_.number("the width", {2 * smallest_magnitude, 2 * largest_magnitude});
            } else {
                lines_.fail_expecting("the height of the ground, centre or width");
            }
        }
    }

    void finish_ground() {
        Ground& ground = scene_.ground.emplace(ground_under(scene_));
        const double height = ground_height_.value_or(ground.centre.y);
        ground.centre = ground_centre_.value_or(ground.centre);
        ground.centre.y = height;
        if (ground_width_) ground.half_width = *ground_width_ / 2;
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
        sphere.centre = lines_.point("a coordinate of the centre");
        if (additions_.at_surface()) {
            sphere.surface = additions_.read_surface();
        } else {
            sphere.material = extended_ ? read_extended_material() : read_classic_material();
        }
        lines_.require_line_end();
        scene_.spheres.push_back(sphere);
    }

    Material read_classic_material() {
        Material material;
        material.emission = lines_.rgb("the emission");
        material.colour = lines_.rgb("the colour");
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
        material.emission = lines_.rgb("the emission");
        material.kind = static_cast<MaterialKind>(lines_.whole_number(
            "the material kind", static_cast<std::size_t>(MaterialKind::TranslucentGlossy),
            "after a maxdepth, defaultsigmas or defaultsigmaa line, the kind comes before the colour"));
        material.colour = lines_.rgb("the colour");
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

    void finish_camera(double aspect) {
        Camera& camera = scene_.camera;
        if (!header_lines_.contains("camera")) {
            if (scene_.models.empty()) lines_.fail("found the end of the file, expected a camera line");
            const Camera framed = frame_models(scene_, aspect);
            if (!header_lines_.contains("fov")) camera.field_of_view = framed.field_of_view;
            if (!header_lines_.contains("near")) camera.ray_start = framed.ray_start;
            camera.eye = framed.eye;
            camera.target = framed.target;
        }
        if (camera.up != Camera{}.up && !camera.up_is_across_view()) {
            throw InputError(fmt::format(
                "{}:{}:1: found an up direction that is zero or along the view, expected one across it",
                path_.string(), header_lines_.at("up")));
        }
    }

    /// Classic lighting is for lamps that were exposed for it, and would make a sky pi times too bright.
    Lighting default_lighting() const {
        const bool has_additions = !scene_.models.empty() || !scene_.lamps.empty() ||
                                   header_lines_.contains("environment") || scene_.atmosphere ||
                                   has_sphere_surfaces(scene_);
        const bool has_lamp = std::ranges::any_of(
            scene_.spheres, [](const Sphere& sphere) { return !sphere.material.emission.is_black(); });
        return extended_ || (has_additions && !has_lamp) ? Lighting::Physical : Lighting::Classic;
    }

    /// The lamps of an FBX or COLLADA file are often left over, and do not count. Nor does a faint glow.
    bool has_meant_light() const {
        if (!has_light(scene_)) return false;
        Scene rest = scene_;
        std::erase_if(rest.models, [](const PlacedModel& placed) {
            return placed.model->first_part > 0 && !placed.material && has_no_real_glow(*placed.model);
        });
        return has_light(rest);
    }

    LoadedScene finish(double aspect) {
        additions_.convert_units();
        finish_camera(aspect);
        additions_.apply_model_edits();
        if (scene_.spheres.size() < declared_count_) {
            throw InputError(fmt::format("{}: found {} of the {} spheres that this size line declares",
                                         size_place_, scene_.spheres.size(), *declared_count_));
        }
        scene_.lighting = lighting_.value_or(default_lighting());
        if (!scene_.models.empty() && !header_lines_.contains("environment") && !has_meant_light()) {
            scene_.environment.colour = {1, 1, 1};
            scene_.environment.map = builtin_sky().map;
        }
        if (header_lines_.contains("ground")) finish_ground();
        if (spare_spheres_ > 0) {
            loaded_.warnings.push_back(fmt::format(
                "{}: ignoring {} spare sphere{} from here on, because size is {}", first_spare_place_,
                spare_spheres_, spare_spheres_ == 1 ? "" : "s", *declared_count_));
        }
        return std::move(loaded_);
    }

    std::filesystem::path path_;
    TextLines lines_;
    LoadedScene loaded_;
    Scene& scene_ = loaded_.scene;
    ScnAdditions additions_{lines_, path_, loaded_};
    bool extended_ = false;
    std::optional<Lighting> lighting_;
    std::optional<double> ground_height_, ground_width_;
    std::optional<Vec3> ground_centre_;
    std::map<std::string, std::size_t> header_lines_;
    std::optional<std::size_t> declared_count_;
    std::string size_place_;
    std::size_t spare_spheres_ = 0;
    std::string first_spare_place_;
};

}  // namespace

LoadedScene read_scn(std::istream& input, const std::filesystem::path& path, double aspect) {
    return ScnReader(input, path).read(aspect);
}

}  // namespace equilux
