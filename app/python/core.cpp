// equilux._core: equilux.hpp as it is. The Python files beside this give it a shape that suits Python.
// Arrays cross as plain buffers, so that one build serves every version of NumPy.

#include <cstring>
#include <optional>
#include <system_error>

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <equilux.hpp>

#include "interpreter_lock.hpp"

namespace py = pybind11;
using namespace equilux::v1;
using namespace equilux::python;

namespace {

/// Names and messages come from files, and need not be UTF-8.
py::object text_of(const std::string& bytes) {
    return py::reinterpret_steal<py::object>(PyUnicode_DecodeFSDefault(bytes.c_str()));
}

py::list texts_of(const std::vector<std::string>& all) {
    py::list texts;
    for (const std::string& bytes : all) texts.append(text_of(bytes));
    return texts;
}

template <typename Item>
std::vector<Item> items_of(const py::buffer& array) {
    const py::buffer_info buffer = array.request();
    const auto bytes = static_cast<std::size_t>(buffer.size * buffer.itemsize);
    if (PyBuffer_IsContiguous(buffer.view(), 'C') == 0 || bytes % sizeof(Item) != 0)
        throw std::invalid_argument("found an array that is scattered, or of another type");
    std::vector<Item> items(bytes / sizeof(Item));
    if (bytes > 0) std::memcpy(items.data(), buffer.ptr, bytes);
    return items;
}

/// Some of a picture's values, which keep the picture alive.
struct Floats {
    std::shared_ptr<Picture> owner;
    std::vector<float>* values;
};

/// A copy, which NumPy can view and write.
template <typename Item>
py::bytearray bytes_of(const std::vector<Item>& items) {
    return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)};
}

void raise_in_python(std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param): as required
    try {
        if (thrown) std::rethrow_exception(thrown);
    } catch (const std::invalid_argument& error) {
        PyErr_SetObject(PyExc_ValueError, text_of(error.what()).ptr());
    } catch (const std::system_error& error) {
        PyErr_SetObject(PyExc_OSError, py::make_tuple(error.code().value(), text_of(error.what())).ptr());
    }
}

void bind_parts(py::module_& module) {
    py::enum_<Material::Kind>(module, "MaterialKind")
        .value("matte", Material::Kind::Matte)
        .value("mirror", Material::Kind::Mirror)
        .value("glass", Material::Kind::Glass);
    py::class_<Material>(module, "Material").def(py::init<Material::Kind, Colour, Colour, float>());
    py::enum_<Lamp::Kind>(module, "LampKind")
        .value("point", Lamp::Kind::Omni)
        .value("spot", Lamp::Kind::Spot)
        .value("sun", Lamp::Kind::Sun)
        .value("rectangle", Lamp::Kind::Rectangle)
        .value("disc", Lamp::Kind::Disc);
    py::class_<Lamp>(module, "Lamp")
        .def(py::init<Lamp::Kind, Colour, Point, Point, double, double, double, double, double, double, Point,
                      double, Graph>());
    py::class_<View>(module, "View").def(py::init<Point, Point, double, Point, double, double, double>());
    py::class_<Intrinsics>(module, "Intrinsics")
        .def(py::init<double, double, double, double, double, double, std::vector<double>, bool>());
    py::enum_<Axes>(module, "Axes").value("opengl", Axes::OpenGl).value("opencv", Axes::OpenCv);
    py::class_<TextureMap>(module, "TextureMap")
        .def(py::init([](int width, int height, const py::buffer& rgba, const std::string& file, bool nearest,
                         bool cubic, bool repeat) {
            TextureMap map{.width = width,
                           .height = height,
                           .nearest = nearest,
                           .repeat = repeat,
                           .cubic = cubic,
                           .file = file};
            const auto depth = rgba.request().itemsize;
            if (depth == 1) map.rgba = items_of<std::uint8_t>(rgba);
            if (depth == 2) map.rgba16 = items_of<std::uint16_t>(rgba);
            if (depth == 4) map.rgba_float = items_of<float>(rgba);
            return map;
        }));
    py::class_<Surface>(module, "Surface")
        .def(
            py::init<decltype(Surface::parameters), decltype(Surface::textures), decltype(Surface::graph)>());
    using Words = decltype(ShaderNode::links);
    py::class_<ShaderNode>(module, "ShaderNode")
        .def(py::init<std::string, decltype(ShaderNode::values), Words, Words, decltype(ShaderNode::table),
                      decltype(ShaderNode::stops), std::string, std::string, TextureMap>());
    py::class_<Graph>(module, "Graph")
        .def(py::init<decltype(Graph::nodes), std::string, std::string, std::string, double, bool,
                      std::string, std::string, decltype(Graph::aovs)>());
    py::class_<Geometry>(module, "Geometry")
        .def(py::init([](const py::buffer& points, const py::buffer& triangles, const py::buffer& normals,
                         const py::buffer& uvs, const py::buffer& colours,
                         const std::map<std::string, py::buffer>& attributes, const py::buffer& radii,
                         const std::vector<py::buffer>& motion) {
            Geometry geometry{items_of<Point>(points), items_of<std::array<std::uint32_t, 3>>(triangles),
                              items_of<std::array<float, 3>>(normals), items_of<std::array<float, 2>>(uvs),
                              items_of<std::array<float, 4>>(colours)};
            for (const auto& [name, values] : attributes)
                geometry.attributes[name] = items_of<std::array<float, 4>>(values);
            geometry.radii = items_of<float>(radii);
            for (const py::buffer& moment : motion) geometry.motion.push_back(items_of<Point>(moment));
            return geometry;
        }));
}

void bind_media(py::module_& module) {
    using Arrays = std::map<std::string, py::buffer>;
    py::class_<Volume>(module, "Volume")
        .def(
            py::init([](const Arrays& arrays, double voxel_size, const Point& corner, const std::string& file,
                        const decltype(Volume::inputs)& inputs, const Graph& graph) {
                Volume volume{.file = file, .inputs = inputs, .graph = graph};
                for (const auto& [name, array] : arrays) {
                    const py::buffer_info layout = array.request();
                    const auto side = [&](int axis) { return static_cast<int>(layout.shape.at(axis)); };
                    volume.grids[name] = {
                        {side(0), side(1), side(2)}, items_of<float>(array), voxel_size, corner};
                }
                return volume;
            }));
    py::class_<Atmosphere>(module, "Atmosphere").def(py::init<float, Colour, Colour, Colour, float, Graph>());
}

void bind_scene(py::module_& module) {
    const py::call_guard<Unlocked> unlocked;
    py::class_<Scene>(module, "Scene")
        .def(py::init<>())
        .def("copy", [](const Scene& scene) { return scene; })
        .def_static(
            "load",
            [](const std::string& file, double aspect, const Settings& settings) {
                return Scene::load(file, aspect, settings);
            },
            unlocked)
        .def_static("parse", Scene::parse, unlocked)
        .def("warnings", [](const Scene& scene) { return texts_of(scene.warnings()); })
        .def("settings",
             [](const Scene& scene, const Settings& own) {
                 py::dict all;
                 for (const auto& [name, value] : scene.settings(own)) all[py::str(name)] = py::bytes(value);
                 return all;
             })
        .def("view",
             [](const Scene& scene) {
                 const View view = scene.view();
                 return py::make_tuple(view.eye, view.target, view.field_of_view, view.up,
                                       view.orthographic_height, view.lens_radius, view.focus_distance);
             })
        .def("set_view", &Scene::set_view)
        .def("set_pose", &Scene::set_pose)
        .def("set_intrinsics", &Scene::set_intrinsics)
        .def("to_bytes", [](const Scene& scene) { return py::bytes(scene.to_bytes()); })
        .def_static("from_bytes", Scene::from_bytes)
        .def("mesh",
             [](const Scene& scene, const std::string& name, bool local) {
                 const auto [geometry, materials] = scene.mesh(name, local);
                 return py::make_tuple(bytes_of(geometry.points), bytes_of(geometry.triangles),
                                       bytes_of(geometry.normals), bytes_of(geometry.uvs),
                                       bytes_of(geometry.colours), bytes_of(materials));
             })
        .def("bounds", &Scene::bounds)
        .def("set_environment", &Scene::set_environment)
        .def("load_environment", &Scene::load_environment)
        .def(
            "set_panorama",
            [](Scene& scene, int width, int height, const py::buffer& rgb, double rotation, double strength) {
                scene.set_panorama(width, height, items_of<float>(rgb), rotation, strength);
            })
        .def("add_sphere", &Scene::add_sphere)
        .def("add_textured_sphere", &Scene::add_textured_sphere)
        .def("add_object", &Scene::add_object)
        .def("add_curves",
             [](Scene& scene, const std::string& name, const Geometry& geometry,
                const py::buffer& point_counts, const Surface& surface) {
                 scene.add_curves(name, geometry, items_of<std::uint32_t>(point_counts), surface);
             })
        .def("add_points", &Scene::add_points)
        .def("add_volume", &Scene::add_volume)
        .def("set_atmosphere", &Scene::set_atmosphere)
        .def("add_lamp", &Scene::add_lamp)
        .def("remove", &Scene::remove)
        .def("objects", [](const Scene& scene) { return texts_of(scene.objects()); })
        .def("transform", &Scene::transform)
        .def("set_transform", &Scene::set_transform)
        .def("set_visible", &Scene::set_visible)
        .def("set_intensity", &Scene::set_intensity)
        .def("animations",
             [](const Scene& scene) {
                 py::dict lengths;
                 for (const auto& [name, seconds] : scene.animations()) lengths[text_of(name)] = seconds;
                 return lengths;
             })
        .def("materials", [](const Scene& scene) { return texts_of(scene.materials()); })
        .def("material",
             [](const Scene& scene, const std::string& name) { return scene.material(name).parameters; })
        .def("set_material", &Scene::set_material)
        .def("set_graph_input", &Scene::set_graph_input)
        .def("set_world", &Scene::set_world);
}

void bind_picture(py::module_& module) {
    using Shared = std::shared_ptr<Picture>;
    py::class_<Floats>(module, "Floats", py::buffer_protocol()).def_buffer([](const Floats& floats) {
        return py::buffer_info(floats.values->data(), std::ssize(*floats.values));
    });
    py::class_<Picture, Shared>(module, "Picture")
        .def_readonly("width", &Picture::width)
        .def_readonly("height", &Picture::height)
        .def_readonly("spp", &Picture::spp)
        .def_readonly("noise", &Picture::noise)
        .def_readonly("complete", &Picture::complete)
        .def_readonly("report", &Picture::report)
        .def("warnings", [](const Picture& picture) { return texts_of(picture.warnings); })
        .def("pixels", [](const Shared& picture) { return Floats{picture, &picture->pixels}; })
        .def("passes",
             [](const Shared& picture) {
                 std::map<std::string, Floats> passes;
                 for (auto& [name, pass] : picture->passes) passes[name] = {picture, &pass.values};
                 return passes;
             })
        .def("manifest",
             [](const Picture& picture, const std::string& pass) { return picture.passes.at(pass).manifest; })
        .def("matrices",
             [](const Picture& picture) {
                 const ViewMatrices& camera = picture.camera;
                 return std::array{camera.camera_to_world, camera.world_to_camera, camera.camera_to_pixel,
                                   camera.world_to_pixel};
             })
        .def("to_bytes",
             [](Picture picture) {
                 // Python pickles these itself, as the arrays that it may have changed.
                 picture.pixels.clear();
                 for (auto& [name, pass] : picture.passes) pass.values.clear();
                 return py::bytes(picture.to_bytes());
             })
        .def_static("from_bytes", Picture::from_bytes)
        .def("save", [](const Picture& picture, const std::string& file, double exposure, int width,
                        int height, const py::buffer& pixels) {
            Picture shown{.width = width,
                          .height = height,
                          .pixels = items_of<float>(pixels),
                          .gamma_2_2 = picture.gamma_2_2,
                          .details = picture.details};
            const Unlocked unlocked;
            shown.save(file, exposure);
        });
}

/// The scene is a copy, since another thread may edit the original once the GIL is released.
Picture render_unlocked(Session& session, Scene scene,  // NOLINT(performance-unnecessary-value-param)
                        std::uint32_t spp, const std::vector<std::string>& passes, const Settings& settings,
                        const py::function& on_progress, const std::optional<Scene>& next) {
    const Unlocked unlocked;
    const auto report = [&](const Progress& progress) {
        const Relocked locked;
        exit_if_due();
        if (PyErr_CheckSignals() != 0) throw py::error_already_set();
        return on_progress(progress.fraction, progress.spp, progress.seconds).cast<bool>();
    };
    return session.render(
        scene, {.spp = spp, .passes = passes, .settings = settings, .next = next ? &*next : nullptr}, report);
}

/// Ending a session may wait for a driver.
struct EndUnlocked {
    void operator()(Session* session) const noexcept {  // NOLINT(bugprone-exception-escape)
        std::optional<Unlocked> unlocked;
        if (!must_exit()) unlocked.emplace();
        delete session;
    }
};

}  // namespace

PYBIND11_MODULE(_core, module) {
    py::register_local_exception_translator(raise_in_python);
    bind_parts(module);
    bind_media(module);
    bind_scene(module);
    bind_picture(module);
    py::class_<Session, std::unique_ptr<Session, EndUnlocked>>(module, "Session")
        .def(py::init<>())
        .def("render", render_unlocked)
        .def("partial_picture", &Session::partial_picture, py::call_guard<Unlocked>());
    module.def("version", version);
    py::module_::import("atexit").attr("register")(py::cpp_function(await_other_threads));
    py::module_::import("os").attr("register_at_fork")(py::arg("after_in_child") =
                                                           py::cpp_function(forget_other_threads));
}
