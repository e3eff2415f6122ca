#include <sstream>

#include "library/bridge.hpp"

namespace equilux::v1 {

namespace {

constexpr Range aspect_range{1e-5, 1e5};

equilux::Material sphere_material(const Material& material) {
    return {.kind = material.kind == Material::Kind::Glass    ? MaterialKind::Glass
                    : material.kind == Material::Kind::Mirror ? MaterialKind::Mirror
                                                              : MaterialKind::Matte,
            .colour = checked_colour(material.colour, fraction, "the colour"),
            .emission = checked_colour(material.emission, not_negative, "the emission"),
            .index = checked(material.index, positive, "the index")};
}

MeshMaterial mesh_material(const equilux::Material& material) {
    return {.colour = material.colour,
            .emission = material.emission,
            .metallic = material.kind == MaterialKind::Mirror ? 1.0F : 0.0F,
            .roughness = material.kind == MaterialKind::Matte ? 1.0F : 0.0F,
            .specular = material.kind == MaterialKind::Matte ? 0.0F : 1.0F,
            .transmission = material.kind == MaterialKind::Glass ? 1.0F : 0.0F,
            .index = material.index};
}

}  // namespace

void replace_environment(equilux::Scene& scene, Environment environment, double rotation, double strength) {
    environment.rotation = checked(rotation, any_number, "the rotation");
    environment.transparent = scene.environment.transparent;
    adjust_environment(environment,
                       {.environment_strength = checked(strength, not_negative, "the strength")});
    scene.environment = std::move(environment);
}

Scene::Scene() : contents_(std::make_unique<Contents>()) {
    contents_->scene.lighting = Lighting::Physical;
    contents_->scene.max_depth = depth_limit;
    contents_->scene.camera.ray_start = 0;
}

Scene::Scene(const Scene& other) {
    *this = other;
}

Scene& Scene::operator=(const Scene& other) {
    if (this == &other) return *this;
    // The edits are applied first, so that both share the result.
    contents_ = other.contents_->read([&](SceneStore& store) {
        store.apply_pending_edits();
        return std::make_unique<Contents>(*other.contents_);
    });
    contents_->mutex = std::make_shared<std::mutex>();
    return *this;
}

Scene::~Scene() = default;

Scene Scene::load(const std::filesystem::path& file, double aspect) {
    return load(file, aspect, {});
}

Scene Scene::load(const std::filesystem::path& file, double aspect, const Settings& settings) {
    if (file.empty()) throw std::invalid_argument("found an empty name, expected a scene's file");
    Scene loaded;
    *loaded.contents_ = Contents{with_public_errors([&] {
        RenderSettings how{.scene = file};
        read_settings(settings, how, {OptionGroup::Load, OptionGroup::Scene},
                      "does not act on a scene: give it to render");
        return load_with_options(how, checked(aspect, aspect_range, "the aspect"));
    })};
    return loaded;
}

Scene Scene::parse(const std::string& text, double aspect) {
    checked(aspect, aspect_range, "the aspect");
    std::istringstream input(text);
    Scene parsed;
    *parsed.contents_ = Contents{with_public_errors([&] { return read_scn(input, "text", aspect); })};
    return parsed;
}

const std::vector<std::string>& Scene::warnings() const {
    return contents_->warnings;
}

void Scene::set_camera(const Point& eye, const Point& target, double field_of_view) {
    set_view({eye, target, field_of_view});
}

View Scene::view() const {
    const Camera& camera = contents_->scene.camera;
    const auto& coefficients = camera.distortion.coefficients;
    std::vector<double> distortion(coefficients.begin(), coefficients.end());
    while (!distortion.empty() && distortion.back() == 0) distortion.pop_back();
    return {to_point(camera.eye),
            to_point(camera.target),
            camera.field_of_view,
            to_point(camera.up),
            camera.projection == Projection::Orthographic ? camera.orthographic_height : 0,
            camera.lens_radius,
            camera.focus_distance,
            camera.shift_x,
            camera.shift_y,
            camera.clipping.near_plane,
            camera.clipping.far_plane,
            camera.pixel_aspect,
            distortion,
            camera.distortion.is_fisheye};
}

void Scene::set_view(const View& view) {
    Camera camera{
        .eye = checked_point(view.eye, "a coordinate of the eye"),
        .target = checked_point(view.target, "a coordinate of the target"),
        .up = checked_point(view.up, "a coordinate of the up direction"),
        .field_of_view = checked(view.field_of_view, field_of_view_range, "the field of view"),
        .ray_start = 0,
        .lens_radius = checked(view.lens_radius, not_negative, "the lens's radius"),
        .focus_distance = checked(view.focus_distance, not_negative, "the focus distance"),
        .shift_x = checked(view.shift_x, {-1e3, 1e3}, "the lens's shift"),
        .shift_y = checked(view.shift_y, {-1e3, 1e3}, "the lens's shift"),
        .pixel_aspect = checked(view.pixel_aspect, {1e-3, 1e3}, "the pixels' aspect"),
        .clipping{checked(view.near_plane, not_negative, "the near plane"), view.far_plane},
        .distortion = with_public_errors([&] { return distortion_of(view.distortion, view.fisheye); })};
    if (view.far_plane != 0) checked(view.far_plane, {view.near_plane, largest_magnitude}, "the far plane");
    if (view.eye == view.target)
        throw std::invalid_argument("found a target equal to the eye, expected another point");
    if (view.up != View{}.up && !camera.up_is_across_view())
        throw std::invalid_argument("found an up direction along the view, expected one across it");
    if (view.orthographic_height != 0) {
        camera.projection = Projection::Orthographic;
        camera.orthographic_height = checked(view.orthographic_height, positive, "the orthographic height");
    }
    contents_->scene.camera = camera;
}

void Scene::set_pose(const Matrix& camera_to_world, Axes axes) {
    const Transform pose = checked_transform(camera_to_world);
    Camera& camera = contents_->scene.camera;
    with_public_errors([&] {
        equilux::set_pose(camera, pose, axes == Axes::OpenCv ? CameraAxes::OpenCv : CameraAxes::OpenGl);
    });
    camera.ray_start = 0;
}

void Scene::set_intrinsics(const Intrinsics& intrinsics) {
    const auto& [width, height, fl_x, fl_y, cx, cy, coefficients, fisheye] = intrinsics;
    Camera camera = contents_->scene.camera;
    const Calibration calibration{width, height, fl_x, fl_y, cx, cy};
    with_public_errors([&] {
        set_calibration(camera, calibration);
        camera.distortion = distortion_of(intrinsics.distortion, intrinsics.fisheye);
    });
    contents_->scene.camera = camera;
}

std::string Scene::to_bytes() const {
    ByteWriter writer;
    writer.put(contents_->warnings, std::uint64_t{contents_->defaults.size()});
    for (const auto& [name, value] : contents_->defaults) writer.put(name, value);
    put_scene(writer, SceneAccess::engine_scene(*this));
    return sealed("scene", std::move(writer.bytes));
}

Scene Scene::from_bytes(std::string_view bytes) {
    ByteReader reader(unsealed("scene", bytes));
    LoadedScene loaded;
    reader.get(loaded.warnings);
    for (auto count = reader.take<std::uint64_t>(); count > 0; --count) {
        const auto name = reader.take<std::string>();
        reader.get(loaded.defaults[name]);
    }
    loaded.scene = take_scene(reader);
    Scene scene;
    *scene.contents_ = Contents(std::move(loaded));
    return scene;
}

std::array<Point, 2> Scene::bounds() const {
    Bounds all;
    for (const PlacedModel& placed : contents_->models()) {
        const Bounds own = model_bounds(*placed.model, placed.placement.transform());
        if (own.empty()) continue;
        all.include(own.low);
        all.include(own.high);
    }
    if (all.empty()) throw std::invalid_argument("the scene has no triangles, and so no bounds");
    return {to_point(all.low), to_point(all.high)};
}

std::vector<std::pair<std::string, double>> Scene::animations() const {
    std::vector<std::pair<std::string, double>> all;
    const equilux::Scene scene{.models = contents_->models()};
    for (const std::string& name : animation_names(scene))
        all.emplace_back(name, animation_duration(scene, name));
    return all;
}

void Scene::load_environment(const std::string& source, double rotation, double strength) {
    std::vector<std::string> warnings;
    replace_environment(contents_->scene,
                        with_public_errors([&] { return read_environment(source, warnings); }), rotation,
                        strength);
    contents_->warnings.insert(contents_->warnings.end(), warnings.begin(), warnings.end());
}

void Scene::set_panorama(int width, int height, const std::vector<float>& rgb, double rotation,
                         double strength) {
    if (rgb.size() != 3 * checked_size(width, height).pixels()) {
        throw std::invalid_argument(
            fmt::format("found {} values, expected 3 for each of {}x{} texels", rgb.size(), width, height));
    }
    EnvironmentMap map{.width = width, .height = height};
    map.texels.reserve(rgb.size() / 3);
    for (std::size_t i = 0; i < rgb.size(); i += 3)
        map.texels.push_back(
            checked_colour({rgb[i], rgb[i + 1], rgb[i + 2]}, not_negative, "a texel of the panorama"));
    replace_environment(contents_->scene, {{1, 1, 1}, std::make_shared<const EnvironmentMap>(std::move(map))},
                        rotation, strength);
}

void Scene::set_environment(const Colour& radiance) {
    Environment& environment = contents_->scene.environment;
    environment.colour = checked_colour(radiance, not_negative, "the environment");
    environment.map.reset();
    environment.graph.reset();
    environment.suns.clear();
}

void Scene::add_sphere(const Point& centre, double radius, const Material& material) {
    std::vector<Sphere>& spheres = contents_->scene.spheres;
    checked(spheres.size() + 1, {1, sphere_limit}, "the number of spheres");
    spheres.push_back({checked_point(centre, "a coordinate of the centre"),
                       checked(radius, positive, "the radius"), sphere_material(material)});
}

void Scene::add_textured_sphere(const Point& centre, double radius, const Surface& surface) {
    Model model{.materials = {MeshMaterial{}}};
    with_public_errors([&] { apply_surface(surface, model, 0); });
    add_sphere(centre, radius);
    contents_->scene.spheres.back().surface = std::make_shared<const Model>(std::move(model));
}

void Scene::add_mesh(const std::vector<Point>& points,
                     const std::vector<std::array<std::uint32_t, 3>>& triangles, const Material& material) {
    Model model = model_of({points, triangles}, mesh_material(sphere_material(material)));
    contents_->store.add({std::make_shared<const Model>(std::move(model))});
}

}  // namespace equilux::v1
