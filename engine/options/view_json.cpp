#include "engine/options/view_json.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include <fmt/format.h>

#include "engine/base/error.hpp"
#include "engine/scene/calibration.hpp"

namespace equilux {

namespace {

using Json = nlohmann::json;

constexpr std::array calibration_keys{"fl_x", "fl_y", "cx", "cy", "w", "h"};
constexpr std::array brown_keys{"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6", "s1", "s2", "s3", "s4"};
constexpr std::array fisheye_keys{"k1", "k2", "k3", "k4", "p1", "p2"};
constexpr std::array distortion_keys{"distortion", "distortion_params", "camera_model", "is_fisheye"};

/// A view's keys, and beneath them those beside the list.
struct LensKeys {
    const Json &object, &outer;

    const Json* find(const char* key) const {
        return object.contains(key) ? &object[key] : outer.contains(key) ? &outer[key] : nullptr;
    }
    std::optional<double> number(const char* key, Range range) const {
        return find(key) != nullptr ? std::optional(number_of(*find(key), key, range)) : std::nullopt;
    }
    std::optional<double> own_number(const char* key, Range range) const {
        return object.contains(key) ? number(key, range) : std::nullopt;
    }
    bool has_own(const auto& keys) const {
        return std::ranges::any_of(keys, [&](const char* key) { return object.contains(key); });
    }
};

/// Unlike a calibration, an angle has square pixels.
void set_field_of_view(Camera& camera, double angle) {
    camera.projection = Projection::Perspective;
    camera.field_of_view = std::clamp(angle, field_of_view_range.least, field_of_view_range.most);
    camera.pixel_aspect = 1;
}

void read_calibration(Camera& camera, const LensKeys& keys, TileGrid size,
                      std::vector<std::string>& warnings) {
    const auto w = keys.number("w", positive), h = keys.number("h", positive);
    const double width = w.value_or(h.value_or(size.height) * size.width / size.height);
    const double height = h.value_or(width * size.height / size.width);
    const auto fl_x = keys.number("fl_x", positive), fl_y = keys.number("fl_y", positive);
    const auto cx = keys.number("cx", any_number), cy = keys.number("cy", any_number);
    if (!fl_x && !fl_y && !cx && !cy) return;
    // An angle in the view itself overrules the focal lengths of the whole list.
    const bool has_angle =
        keys.object.contains("camera_angle_x") && !keys.has_own(std::array{"fl_x", "fl_y"});
    const double present = height / (2 * std::tan(radians(camera.field_of_view) / 2));
    set_calibration(camera, {width, height, has_angle ? present : fl_x.value_or(fl_y.value_or(present)),
                             has_angle ? present : fl_y.value_or(fl_x.value_or(present)),
                             cx.value_or(width / 2), cy.value_or(height / 2)});
    const auto warn = [&](const std::string& cause) {
        if (std::ranges::none_of(warnings,
                                 [](const std::string& old) { return old.starts_with("the views"); }))
            warnings.push_back("the views " + cause);
    };
    if (!w && !h && (cx.value_or(0) > width || cy.value_or(0) > height))
        warn(
            "give no w and h, so their pixels are those of --size, and their principal point lies outside "
            "it");
    if (std::abs(width * size.height / height - size.width) >= 1) {
        warn(
            fmt::format("are for {:g}x{:g} pixels, and --size {}x{} has another shape, so it shows more or "
                        "less at the sides",
                        width, height, size.width, size.height));
    }
}

bool is_fisheye(const LensKeys& keys) {
    const Json* const model = keys.find("camera_model");
    if (model == nullptr) return keys.find("is_fisheye") != nullptr && *keys.find("is_fisheye") == true;
    // As COLMAP names them.
    constexpr std::array plain{"PINHOLE",     "SIMPLE_PINHOLE", "OPENCV",
                               "FULL_OPENCV", "RADIAL",         "SIMPLE_RADIAL"};
    if (*model == "OPENCV_FISHEYE") return true;
    if (std::ranges::any_of(plain, [&](const char* name) { return *model == name; })) return false;
    throw InputError(fmt::format("'camera_model' must be {} or OPENCV_FISHEYE", fmt::join(plain, ", ")));
}

Distortion read_distortion(const LensKeys& keys) {
    const bool fisheye = is_fisheye(keys);
    std::vector<double> coefficients;
    const auto read_list = [&](const char* key) {
        if (keys.find(key) == nullptr) return false;
        if (!keys.find(key)->is_array()) throw InputError(fmt::format("'{}' must be a list of numbers", key));
        for (const Json& value : *keys.find(key)) coefficients.push_back(number_of(value, key, any_number));
        return true;
    };
    if (read_list("distortion")) {
        const std::span names = fisheye ? std::span<const char* const>(fisheye_keys).first(4) : brown_keys;
        coefficients.resize(std::max(coefficients.size(), names.size()));
        for (std::size_t i = 0; i < names.size(); ++i)
            coefficients[i] = keys.own_number(names[i], any_number).value_or(coefficients[i]);
        return distortion_of(coefficients, fisheye);
    }
    // Nerfstudio's list is in the order of fisheye_keys, whatever the lens.
    read_list("distortion_params");
    const std::vector<double> listed = std::exchange(coefficients, {});
    for (const char* key : fisheye ? std::span<const char* const>(fisheye_keys) : brown_keys) {
        const std::size_t place =
            std::ranges::find(fisheye_keys, std::string_view(key)) - fisheye_keys.begin();
        const bool is_listed = place < std::min(listed.size(), fisheye_keys.size());
        coefficients.push_back(keys.number(key, any_number).value_or(is_listed ? listed[place] : 0));
    }
    return distortion_of(coefficients, fisheye);
}

}  // namespace

double number_of(const Json& value, std::string_view key, Range range) {
    if (value.is_number() && contains(range, value.get<double>())) return value.get<double>();
    throw InputError(fmt::format("'{}' must hold {} from {:g} to {:g}", key,
                                 range.least == any_number.least ? "numbers" : "a number", range.least,
                                 range.most));
}

Json with_usual_keys(Json object) {
    if (!object.is_object()) return object;
    for (const auto& [other, usual] : {std::pair{"fx", "fl_x"},
                                       {"fy", "fl_y"},
                                       {"width", "w"},
                                       {"height", "h"},
                                       {"dist_coeffs", "distortion"},
                                       {"camera_matrix", "K"},
                                       {"intrinsic_matrix", "K"}}) {
        if (object.contains(other) && !object.contains(usual)) object[usual] = Json(object[other]);
        object.erase(other);
    }
    // OpenCV's own list of coefficients is a matrix of one row.
    if (const auto list = object.find("distortion");
        list != object.end() && list->is_array() && list->size() == 1 && list->front().is_array())
        *list = Json(list->front());
    if (!object.contains("K")) return object;
    const Json k = object["K"];
    const auto is_three = [](const Json& list) { return list.is_array() && list.size() == 3; };
    if (!is_three(k) || !std::ranges::all_of(k, is_three) || k[0][1] != 0)
        throw InputError("'K' must be three rows of three numbers, with no skew");
    object.erase("K");
    object.update({{"fl_x", k[0][0]}, {"fl_y", k[1][1]}, {"cx", k[0][2]}, {"cy", k[1][2]}});
    return object;
}

const std::vector<std::string_view>& lens_keys() {
    static const std::vector<std::string_view> all = [] {
        std::vector<std::string_view> keys{"fov", "orthographic_height", "lens_radius", "focus"};
        keys.insert(keys.end(), calibration_keys.begin(), calibration_keys.end());
        keys.insert(keys.end(), brown_keys.begin(), brown_keys.end());
        keys.insert(keys.end(), distortion_keys.begin(), distortion_keys.end());
        return keys;
    }();
    return all;
}

void read_lens(Camera& camera, const Json& object, const Json& outer, TileGrid size,
               std::vector<std::string>& warnings) {
    const LensKeys keys{object, outer};
    // NeRF's files give the horizontal angle, in radians.
    if (const auto angle = keys.own_number("camera_angle_x", {1e-5, std::numbers::pi}))
        set_field_of_view(camera, degrees(2 * std::atan(std::tan(*angle / 2) * size.height / size.width)));
    else if (const auto upright = keys.own_number("camera_angle_y", {1e-5, std::numbers::pi}))
        set_field_of_view(camera, degrees(*upright));
    if (keys.has_own(calibration_keys)) read_calibration(camera, keys, size, warnings);
    if (keys.has_own(brown_keys) || keys.has_own(distortion_keys)) camera.distortion = read_distortion(keys);
    if (const auto angle = keys.own_number("fov", field_of_view_range)) set_field_of_view(camera, *angle);
    if (const auto height = keys.own_number("orthographic_height", positive)) {
        camera.projection = Projection::Orthographic;
        camera.orthographic_height = *height;
    }
    camera.lens_radius = keys.own_number("lens_radius", not_negative).value_or(camera.lens_radius);
    camera.focus_distance = keys.own_number("focus", not_negative).value_or(camera.focus_distance);
}

}  // namespace equilux
