#include "engine/io/blend/message.hpp"

#include "engine/base/error.hpp"

namespace equilux::blender {

Camera camera_of(const Json& source) {
    Camera camera{.eye = vector_of(source.at("eye")),
                  .target = vector_of(source.at("target")),
                  .up = vector_of(source.at("up")),
                  .ray_start = source.at("ray_start"),
                  .lens_radius = source.at("lens_radius"),
                  .focus_distance = source.at("focus_distance"),
                  .shift_x = source.at("shift_x"),
                  .shift_y = source.at("shift_y")};
    if (source.contains("orthographic_height")) {
        camera.projection = Projection::Orthographic;
        camera.orthographic_height = source.at("orthographic_height");
    } else {
        camera.field_of_view = source.at("field_of_view");
    }
    if (!camera.up_is_across_view()) throw InputError("the camera has a scale of zero");
    return camera;
}

}  // namespace equilux::blender
