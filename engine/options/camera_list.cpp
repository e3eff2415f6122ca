#include "engine/options/camera_list.hpp"

#include <algorithm>
#include <array>
#include <system_error>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "engine/base/error.hpp"
#include "engine/base/files.hpp"
#include "engine/base/text.hpp"
#include "engine/options/view_json.hpp"
#include "engine/scene/calibration.hpp"
#include "engine/scene/hierarchy.hpp"

namespace equilux {

namespace {

Camera camera_named(const Scene& scene, const std::string& name) {
    std::vector<std::string> others;
    for (const PlacedModel& placed : scene.models) {
        for (const NamedCamera& named : placed.model->cameras) {
            if (named.name == name) return placed_camera(named.camera, placed.placement.transform());
            if (!named.name.empty() && others.size() < 12) others.push_back(named.name);
        }
    }
    throw InputError(fmt::format("there is no camera '{}'; {}", name,
                                 others.empty()
                                     ? "none has a name"
                                     : fmt::format("the names include '{}'", fmt::join(others, "', '"))));
}

using Json = nlohmann::json;

Json list_of(const Json& value, std::string_view key, std::size_t count, std::string_view shape) {
    if (value.is_array() && value.size() == count) return value;
    throw InputError(fmt::format("'{}' must be {}", key, shape));
}

Vec3 point_of(const Json& value, std::string_view key) {
    const Json& list = list_of(value, key, 3, "a list of three numbers");
    return {number_of(list[0], key, any_number), number_of(list[1], key, any_number),
            number_of(list[2], key, any_number)};
}

CameraAxes axes_of(const Json& object, CameraAxes otherwise) {
    if (!object.contains("axes")) return otherwise;
    const std::string name = object["axes"].is_string() ? lower_case(object["axes"].get<std::string>()) : "";
    if (name != "opengl" && name != "opencv") throw InputError(R"('axes' must be "opengl" or "opencv")");
    return name == "opengl" ? CameraAxes::OpenGl : CameraAxes::OpenCv;
}

void place_by_matrix(Camera& camera, const Json& value, std::string_view key, CameraAxes axes) {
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
    set_pose(camera, key == "world_to_camera" ? placement.inverse() : placement, axes);
}

/// Other programs' files, which give matrices, hold much that is not ours. In a list that someone has typed,
/// an unknown key is a mistake.
void place_by_keys(Camera& camera, const Json& view, const Scene& scene) {
    constexpr std::array<std::string_view, 5> keys{"eye", "target", "up", "camera", "name"};
    for (const auto& item : view.items()) {
        if (std::ranges::count(keys, item.key()) + std::ranges::count(lens_keys(), item.key()) > 0) continue;
        throw InputError(fmt::format("found '{}', expected transform_matrix, or some of {}, {}", item.key(),
                                     fmt::join(keys, ", "), fmt::join(lens_keys(), ", ")));
    }
    if (view.contains("camera")) {
        if (!view["camera"].is_string()) throw InputError("'camera' must be the name of one of the model's");
        camera = camera_named(scene, view["camera"].get<std::string>());
    }
    if (view.contains("eye")) {
        camera.eye = point_of(view["eye"], "eye");
        camera.up = Camera{}.up;
        camera.clipping = {};
    }
    if (view.contains("target")) camera.target = point_of(view["target"], "target");
    if (view.contains("up")) camera.up = point_of(view["up"], "up");
}

void place_view(Camera& camera, const Json& view, CameraAxes axes, const Scene& scene) {
    if (!view.is_object())
        throw InputError(R"(expected an object, such as {"eye": [0, 1, 4], "target": [0, 0, 0]})");
    constexpr std::array matrices{"transform_matrix", "camera_to_world", "world_to_camera"};
    const auto* const key =
        std::ranges::find_if(matrices, [&](const char* name) { return view.contains(name); });
    key != matrices.end() ? place_by_matrix(camera, view[*key], *key, axes_of(view, axes))
                          : place_by_keys(camera, view, scene);
    if (camera.eye == camera.target) throw InputError("the target is at the eye, expected a different point");
    if (camera.up != Camera{}.up && !camera.up_is_across_view())
        throw InputError("'up' lies along the view, expected a direction across it");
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

std::vector<Camera> read_camera_list(const std::filesystem::path& path, const Scene& scene, TileGrid size,
                                     std::vector<std::string>& warnings) {
    std::string place = path.string();
    try {
        const Json file =
            with_usual_keys(Json::parse(read_file(path), nullptr, true, /*ignore_comments=*/true));
        Camera common = scene.camera;
        read_lens(common, file, {}, size, warnings);
        const CameraAxes axes = axes_of(file, CameraAxes::OpenGl);
        std::vector<Camera> cameras;
        for (const Json& listed : views_in(file)) {
            place = fmt::format("{}, view {}", path.string(), cameras.size());
            const Json view = with_usual_keys(listed);
            place_view(cameras.emplace_back(common), view, axes, scene);
            read_lens(cameras.back(), view, file, size, warnings);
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
