#include "engine/session/camera_list.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <system_error>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "engine/base/error.hpp"
#include "engine/base/files.hpp"
#include "engine/io/text_lines.hpp"
#include "engine/scene/edit.hpp"
#include "engine/session/projection.hpp"

namespace equilux {

namespace {

using Json = nlohmann::json;

double number_of(const Json& value, std::string_view key, Range range) {
    if (value.is_number() && contains(range, value.get<double>())) return value.get<double>();
    throw InputError(fmt::format("'{}' must hold {} from {:g} to {:g}", key,
                                 range.least == any_number.least ? "numbers" : "a number", range.least,
                                 range.most));
}

Json list_of(const Json& value, std::string_view key, std::size_t count, std::string_view shape) {
    if (value.is_array() && value.size() == count) return value;
    throw InputError(fmt::format("'{}' must be {}", key, shape));
}

Vec3 point_of(const Json& value, std::string_view key) {
    const Json& list = list_of(value, key, 3, "a list of three numbers");
    return {number_of(list[0], key, any_number), number_of(list[1], key, any_number),
            number_of(list[2], key, any_number)};
}

void place_by_matrix(Camera& camera, const Json& value, std::string_view key) {
    constexpr std::string_view shape = "four rows of four numbers, the last of them 0, 0, 0, 1";
    Matrix4 matrix{};
    for (int row = 0; row < 4; ++row) {
        const Json& numbers = list_of(list_of(value, key, 4, shape)[row], key, 4, shape);
        for (int column = 0; column < 4; ++column)
            matrix[row][column] = number_of(numbers[column], key, any_number);
    }
    if (matrix[3] != Matrix4::value_type{0, 0, 0, 1})
        throw InputError(fmt::format("'{}' must be {}", key, shape));
    const Transform placement = to_transform(matrix);
    if (!placement.is_invertible() || placement.determinant() < 0)
        throw InputError(fmt::format("'{}' must not flatten or mirror the view", key));
    // The target only sets the focus, so it goes as far off as the scene's own is from here.
    const double distance = length(camera.target - placement.origin);
    camera.eye = placement.origin;
    camera.target = camera.eye - unit(placement.z) * (distance > 0 ? distance : 1);
    camera.up = unit(placement.y);
}

void set_field_of_view(Camera& camera, double angle) {
    camera.projection = Projection::Perspective;
    camera.field_of_view = std::clamp(angle, field_of_view_range.least, field_of_view_range.most);
}

/// The lens may be given for all of the views, or for one. NeRF's files give the horizontal angle in radians.
void read_lens(Camera& camera, const Json& object, double aspect) {
    const auto read = [&](const char* key, Range range) {
        return object.contains(key) ? std::optional(number_of(object[key], key, range)) : std::nullopt;
    };
    if (const auto angle = read("camera_angle_x", {1e-5, std::numbers::pi}))
        set_field_of_view(camera, degrees(2 * std::atan(std::tan(*angle / 2) / aspect)));
    const auto focal_length = read("fl_y", positive), rows = read("h", positive);
    if (focal_length && rows) set_field_of_view(camera, degrees(2 * std::atan(*rows / *focal_length / 2)));
    if (const auto angle = read("fov", field_of_view_range)) set_field_of_view(camera, *angle);
    if (const auto height = read("orthographic_height", positive)) {
        camera.projection = Projection::Orthographic;
        camera.orthographic_height = *height;
    }
    camera.lens_radius = read("lens_radius", not_negative).value_or(camera.lens_radius);
    camera.focus_distance = read("focus", not_negative).value_or(camera.focus_distance);
}

/// Other programs' files, which give matrices, hold much that is not ours. In a list that someone has typed,
/// an unknown key is a mistake.
void place_by_keys(Camera& camera, const Json& view, const Scene& scene) {
    constexpr std::array keys{"eye",         "target", "up",  "camera", "fov", "orthographic_height",
                              "lens_radius", "focus",  "name"};
    for (const auto& item : view.items()) {
        if (std::ranges::count(keys, item.key()) > 0) continue;
        throw InputError(fmt::format("found '{}', expected transform_matrix, or some of {}", item.key(),
                                     fmt::join(keys, ", ")));
    }
    if (view.contains("camera")) {
        if (!view["camera"].is_string()) throw InputError("'camera' must be the name of one of the model's");
        camera = camera_named(scene, view["camera"].get<std::string>());
    }
    if (view.contains("eye")) {
        camera.eye = point_of(view["eye"], "eye");
        camera.up = Camera{}.up;
    }
    if (view.contains("target")) camera.target = point_of(view["target"], "target");
    if (view.contains("up")) camera.up = point_of(view["up"], "up");
}

Camera read_view(const Json& view, Camera camera, const Scene& scene, double aspect) {
    if (!view.is_object())
        throw InputError(R"(expected an object, such as {"eye": [0, 1, 4], "target": [0, 0, 0]})");
    const char* matrix = view.contains("transform_matrix") ? "transform_matrix" : "camera_to_world";
    view.contains(matrix) ? place_by_matrix(camera, view[matrix], matrix)
                          : place_by_keys(camera, view, scene);
    read_lens(camera, view, aspect);
    if (camera.eye == camera.target) throw InputError("the target is at the eye, expected a different point");
    if (camera.up != Camera{}.up && !camera.up_is_across_view())
        throw InputError("'up' lies along the view, expected a direction across it");
    return camera;
}

const Json& views_in(const Json& file) {
    const Json* views = &file;
    for (const char* key : {"views", "cameras", "frames"}) {
        if (file.contains(key)) views = &file[key];
    }
    if (views->is_array() && !views->empty()) return *views;
    throw InputError("expected a list of at least one view, by itself or as 'views', 'cameras' or 'frames'");
}

}  // namespace

std::vector<Camera> read_camera_list(const std::filesystem::path& path, const Scene& scene, double aspect) {
    std::string place = path.string();
    try {
        const Json file = Json::parse(read_file(path), nullptr, true, /*ignore_comments=*/true);
        Camera common = scene.camera;
        read_lens(common, file, aspect);
        std::vector<Camera> cameras;
        for (const Json& view : views_in(file)) {
            place = fmt::format("{}, view {}", path.string(), cameras.size());
            cameras.push_back(read_view(view, common, scene, aspect));
        }
        return cameras;
    } catch (const std::system_error& error) {
        throw InputError(fmt::format("--cameras: {}", error.what()));
    } catch (const Json::exception& error) {
        const std::string_view cause = error.what();
        throw InputError(fmt::format("{}:{}", place, cause.substr(cause.find(']') + 1)));
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", place, error.what()));
    }
}

}  // namespace equilux
