// Equilux's public interface. Code written against it will compile, and mean the same, with every later
// version. Bad input throws std::invalid_argument, and a failure std::runtime_error; what() gives the cause.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#pragma GCC visibility push(default)

namespace equilux {
namespace v1 {

using Point = std::array<double, 3>;  ///< +y is up.
using Colour = std::array<float, 3>;  ///< Linear, with sRGB's primaries.

using Matrix = std::array<std::array<double, 4>, 4>;  ///< In rows, to multiply column vectors.

/// The command line's options, by name and as they are typed there: {{"tonemap", "agx"}, {"exact", "true"}}.
using Settings = std::map<std::string, std::string>;

struct Material {
    enum class Kind { Matte, Mirror, Glass };

    Kind kind = Kind::Matte;
    Colour colour{0.7F, 0.7F, 0.7F};  ///< From 0 to 1.
    Colour emission{};
    float index = 1.5F;  ///< Of glass.
};

/// An image for a material. Give its texels at one depth, or else a file. With neither, it takes the
/// material's texture away.
struct TextureMap {
    int width = 0;
    int height = 0;
    std::vector<std::uint8_t> rgba{};     ///< In rows from the top. See is_srgb_map().
    bool nearest = false;                 ///< Otherwise bilinear.
    bool repeat = true;                   ///< Otherwise the edges stretch.
    bool cubic = false;                   ///< A B-spline, in place of bilinear.
    std::vector<std::uint16_t> rgba16{};  ///< As `rgba`, with 65535 for 255.
    std::vector<float> rgba_float{};  ///< Linear, whatever the map. Only an emission or a height may pass 1.
    std::filesystem::path file{};     ///< Its name may hold <UDIM> or <UVTILE>, for a set of tiles.
};

/// Whether a texture of that name holds sRGB codes, as "colour" does, rather than linear ones.
bool is_srgb_map(const std::string& name);

/// One node of a shader graph, by the names that docs/nodes.md lists. What is left out has its default.
struct ShaderNode {
    std::string type{};
    std::map<std::string, std::vector<float>> values{};  ///< {{"scale", {4}}, {"colour", {1, 0, 0}}}
    std::map<std::string, std::string> links{};          ///< {{"vector", "where.object"}}
    std::map<std::string, std::string> modes{};  ///< {{"noise_dimensions", "2d"}, {"normalize", "false"}}
    std::vector<std::array<float, 4>> table{};   ///< A ramp's or a curve's samples, or a matrix.
    std::vector<std::array<float, 5>> stops{};   ///< For a ramp, in place of those: a position and RGBA.
    std::string attribute{};
    std::filesystem::path ies{};
    TextureMap image{};  ///< Only its texels or its file count. The node's modes say how it is looked up.
};

/// A shader graph: nodes by their names, or else a JSON file. With neither, it takes a graph away.
struct Graph {
    std::map<std::string, ShaderNode> nodes{};
    std::string surface{};  ///< These two are links: "node", or "node.output".
    std::string displacement{};
    std::string displacement_method = "bump";  ///< Or "displacement", or "both".
    double edge_length = 0;                    ///< Longer edges are split before they are displaced.
    bool z_up = false;                         ///< Its nodes see the world along Blender's axes.
    std::filesystem::path file{};
    std::string volume{};  ///< A link to the medium inside. A graph that has one needs no surface.
    std::map<std::string, std::string>
        aovs{};  ///< Links, each of which can be asked for as the pass aov_NAME.
};

/// glTF's whole material, by the names that docs/materials.md lists. What is left out keeps its value.
struct Surface {
    std::map<std::string, std::vector<float>> parameters{};  ///< {{"colour", {1, 0, 0}}, {"metallic", {1}}}
    /// A texture multiplies the parameter of its name, which a new one sets to 1 unless it is given too.
    std::map<std::string, TextureMap> textures{};
    std::optional<Graph> graph{};  ///< It shades in place of the parameters and the textures.
};

/// Triangles, curves or points. Each of the later lists is empty, or has an item for each point.
struct Geometry {
    std::vector<Point> points{};
    std::vector<std::array<std::uint32_t, 3>> triangles{};  ///< Anticlockwise from outside.
    std::vector<std::array<float, 3>> normals{};            ///< Without them, the triangles are flat.
    std::vector<std::array<float, 2>> uvs{};                ///< (0, 0) is a texture's top left.
    std::vector<std::array<float, 4>> colours{};            ///< Linear RGBA, multiplying the material's.
    std::map<std::string, std::vector<std::array<float, 4>>> attributes{};  ///< For a graph, by name.
    std::vector<float> radii{};  ///< Of curves and points, which have no triangles. One may serve for all.
    /// For motion blur: all the points again at evenly spaced moments, of which the last is the shutter's
    /// closing.
    std::vector<std::vector<Point>> motion{};
};

/// A box of voxels. Only the parts that are not zero take memory in a scene.
struct Grid {
    std::array<int, 3> size{};    ///< Along x, y and z.
    std::vector<float> values{};  ///< One or three for each voxel. z changes fastest, and x slowest.
    double voxel_size = 1;
    Point corner{};  ///< The lowest of the box.
};

/// Smoke, cloud or fire: grids by their names, such as "density" and "temperature", or else an OpenVDB file.
struct Volume {
    std::map<std::string, Grid> grids{};
    std::filesystem::path file{};
    /// Of its principled_volume node, which is called "volume": {{"density", {5}}, {"colour", {1, 0.9, 0.8}}}
    std::map<std::string, std::vector<float>> inputs{};
    Graph graph{};  ///< If it has one, that one's volume takes the place of the node.
};

/// A medium that fills all of space. Its colours are rates per unit of length, at a density of 1.
struct Atmosphere {
    float density = 0;
    Colour scattering{1, 1, 1};
    Colour absorption{};
    Colour emission{};
    float anisotropy = 0;  ///< From -1, backwards, to 1.
    Graph graph{};         ///< If it has one, that one's volume takes the place of the rest.
};

/// An object's triangles, as Scene::mesh() reads them.
struct ObjectMesh {
    Geometry geometry{};                     ///< A normal of zero stands for the triangle's own.
    std::vector<std::uint32_t> materials{};  ///< For each triangle, a place in Scene::materials().
};

/// The camera does not see it. A size softens its shadows, and leaves the amount of light as it is.
struct Lamp {
    enum class Kind { Omni, Spot, Sun, Rectangle, Disc };  ///< Omni is a point, or with a radius a sphere.

    Kind kind = Kind::Omni;
    Colour intensity{1, 1, 1};  ///< Per steradian; for a sun, the irradiance.
    Point position{};
    Point direction{0, -1, 0};  ///< The way the light travels.
    double inner_angle = 0;     ///< A spot fades between these two angles from its axis, in degrees.
    double outer_angle = 45;
    double radius = 0;     ///< Of a disc, or of the sphere that a point or a spot becomes.
    double sun_angle = 0;  ///< The sun's width as it is seen, in degrees.
    double width = 1;      ///< Of a rectangle, whose height runs towards `up`.
    double height = 1;
    Point up{0, 1, 0};
    double range = 0;  ///< The light fades to nothing at this distance; 0 for no limit.
    Graph graph{};     ///< If it has one, that one's emission multiplies the intensity.
};

struct View {
    Point eye{};
    Point target{0, 0, -1};
    double field_of_view = 40;  ///< Vertical, in degrees.
    Point up{0, 1, 0};
    double orthographic_height = 0;  ///< Unless it is 0, rays are parallel and the picture is this high.
    double lens_radius = 0;
    double focus_distance = 0;  ///< 0 focuses on the target.
    double shift_x = 0;         ///< Lens shift, to the right and upwards, in the picture's heights.
    double shift_y = 0;
    double near_plane = 0;             ///< Only what lies between these distances along the view is seen.
    double far_plane = 0;              ///< 0 for no limit.
    double pixel_aspect = 1;           ///< A pixel's width over its height.
    std::vector<double> distortion{};  ///< These two are as in Intrinsics.
    bool fisheye = false;
};

enum class Axes {
    OpenGl,  ///< +x is to the right, +y is up, and the view is along -z.
    OpenCv,  ///< +x is to the right, +y is down, and the view is along +z.
};

/// A calibrated lens, in pixels of a picture of this size. The middle of the top left pixel is at (0.5, 0.5).
struct Intrinsics {
    double width = 0;
    double height = 0;
    double fl_x = 0;
    double fl_y = 0;
    double cx = 0;
    double cy = 0;
    /// In OpenCV's order: k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4. Those left out are 0.
    std::vector<double> distortion{};
    bool fisheye = false;  ///< The coefficients are then the k1 to k4 of OpenCV's fisheye model.
};

/// What to render. Copies are independent. A call that throws leaves the scene as it was.
class Scene {
public:
    /// Empty and dark, seen from the origin along -z.
    Scene();
    Scene(const Scene& other);
    Scene& operator=(const Scene& other);
    ~Scene();

    /// Reads a .scn file, a .blend or a model. A model with no camera is framed for a picture `aspect` times
    /// as wide as it is high.
    static Scene load(const std::filesystem::path& file, double aspect = 4.0 / 3);
    /// The same, with any of the options that act on a scene, such as "camera" or "environment".
    static Scene load(const std::filesystem::path& file, double aspect, const Settings& settings);
    /// Reads the text of a .scn file. Files that it names are sought in the current folder.
    static Scene parse(const std::string& text, double aspect = 4.0 / 3);
    /// What was odd in the file or text, such as a missing texture.
    const std::vector<std::string>& warnings() const;
    /// For RenderOptions::settings: `own`, and those of a .blend's that it does not overrule, such as "size".
    Settings settings(Settings own = {}) const;

    /// An upright pinhole camera. The field of view is vertical, in degrees.
    void set_camera(const Point& eye, const Point& target, double field_of_view);
    /// The light that comes from every direction.
    void set_environment(const Colour& radiance);
    void add_sphere(const Point& centre, double radius, const Material& material = {});
    /// A sphere with any material. Textures wrap around it by longitude and latitude, with their middle
    /// towards +z.
    void add_textured_sphere(const Point& centre, double radius, const Surface& surface);
    /// Flat triangles. Each is three indices into `points`, anticlockwise from outside.
    void add_mesh(const std::vector<Point>& points,
                  const std::vector<std::array<std::uint32_t, 3>>& triangles, const Material& material = {});

    View view() const;
    void set_view(const View& view);
    /// Places the camera, and keeps its lens.
    void set_pose(const Matrix& camera_to_world, Axes axes = Axes::OpenGl);
    /// Gives the camera that lens, and keeps its place. A picture of another size shows the same view,
    /// scaled.
    void set_intrinsics(const Intrinsics& intrinsics);
    /// The low and high corners of a box around the models and objects, without the spheres.
    std::array<Point, 2> bounds() const;
    /// Anything that --environment takes, such as "studio" or a panorama's file, turned by degrees about +y.
    void load_environment(const std::string& source, double rotation = 0, double strength = 1);
    /// A panorama of linear RGB, in rows from the top. Its centre is towards -z.
    void set_panorama(int width, int height, const std::vector<float>& rgb, double rotation = 0,
                      double strength = 1);
    /// The light that a graph gives in each direction.
    void set_world(const Graph& graph, double rotation = 0, double strength = 1);

    /// With no density and no graph, it takes the atmosphere away.
    void set_atmosphere(const Atmosphere& atmosphere);

    /// These replace whatever was added under that name before. An object's material has its name.
    void add_object(const std::string& name, const Geometry& geometry, const Surface& surface = {});
    /// Round splines through the points, of which each strand in turn takes as many as `point_counts` says.
    void add_curves(const std::string& name, const Geometry& geometry,
                    const std::vector<std::uint32_t>& point_counts, const Surface& surface = {});
    /// A sphere at each point.
    void add_points(const std::string& name, const Geometry& geometry, const Surface& surface = {});
    void add_volume(const std::string& name, const Volume& volume);
    void add_lamp(const std::string& name, const Lamp& lamp);
    /// What came from a file is only hidden.
    void remove(const std::string& name);

    /// The names of the objects and lamps that were added, and of the files' nodes. Where several share a
    /// name, the later ones get .001, .002 and so on, and an edit by the shared name applies to them all.
    std::vector<std::string> objects() const;
    /// An object's own triangles, without its children's, as they are posed. They are in the scene's space,
    /// or if `local` in the object's own. Curves and points have none, and a volume has its box.
    ObjectMesh mesh(const std::string& name, bool local = false) const;
    /// From the object's space to its parent's.
    Matrix transform(const std::string& name) const;
    void set_transform(const std::string& name, const Matrix& matrix);
    void set_visible(const std::string& name, bool visible);
    void set_intensity(const std::string& name, const Colour& intensity);

    /// Each animation's name and length in seconds. The settings "frames" and "animation" play them.
    std::vector<std::pair<std::string, double>> animations() const;

    std::vector<std::string> materials() const;
    /// Every parameter, without the textures.
    Surface material(const std::string& name) const;
    void set_material(const std::string& name, const Surface& changes);
    /// Changes one constant of a material's graph, and keeps its images as they are.
    void set_graph_input(const std::string& material, const std::string& node, const std::string& input,
                         const std::vector<float>& values);

    /// All of the scene, for another process that has the same version. It needs none of the scene's files.
    std::string to_bytes() const;
    static Scene from_bytes(std::string_view bytes);

private:
    friend struct SceneAccess;
    struct Contents;
    std::unique_ptr<Contents> contents_;
};

struct RenderOptions {
    int width = 1024;
    int height = 768;
    std::uint32_t spp = 256;  ///< Samples per pixel; 0 for no limit.
    double seconds = 0;       ///< Of rendering, without loading and compiling; 0 for no limit.
    std::uint64_t seed = 0;
    std::vector<std::string> devices{};  ///< "gpu", "cpu" or ids from `equilux devices`; empty for all.
    bool denoise = false;                ///< Needs a build with Open Image Denoise.
    bool exact = false;                  ///< The same bytes on every kind of device, more slowly.
    std::vector<std::string> passes{};   ///< As --passes names them.
    Settings settings{};                 ///< Any other option of `equilux render`. These win over the above.
    const Scene* next = nullptr;         ///< What the "flow" pass leads to, in place of the next frame.
};

struct Progress {
    double fraction = 0;    ///< From 0 to 1, towards the nearer limit.
    std::uint32_t spp = 0;  ///< The fewest samples that any pixel has.
    double seconds = 0;
};

struct Pass {
    int channels = 0;
    std::vector<float> values{};  ///< In rows from the top.
    std::string manifest{};       ///< For a Cryptomatte or "index", JSON that gives each name's id.
};

/// The camera's space is glTF's: +x is to the right, +y is up, and the view is along -z.
struct ViewMatrices {
    Matrix camera_to_world{};
    Matrix world_to_camera{};
    /// These give (x w, y w, depth, w), where x and y count pixels from the picture's top left corner.
    Matrix camera_to_pixel{};
    Matrix world_to_pixel{};
};

struct Picture {
    int width = 0;
    int height = 0;
    /// Linear RGBA, premultiplied, in rows from the top. Alpha is 1 unless the background is transparent.
    std::vector<float> pixels{};
    std::uint32_t spp = 0;                ///< The fewest samples that any pixel has.
    bool complete = false;                ///< False if the render ended before its limit.
    std::vector<std::string> warnings{};  ///< Such as a device that was lost.
    bool gamma_2_2 = false;  ///< save() encodes as SmallptGPU does, not as sRGB. Set for spheres alone.
    std::map<std::string, Pass> passes{};
    ViewMatrices camera{};
    std::string report{};  ///< The JSON that --report writes.
    double noise = 0;      ///< Of the worst tile, as --noise measures it; 0 unless "time" or "noise" was set.
    struct Details;
    std::shared_ptr<const Details> details{};  ///< The tone mapping and passes that save() writes.

    /// Writes a .png or .jpg, brightened by `exposure` stops, or a linear .exr or .pfm: whole, or not at all.
    void save(const std::filesystem::path& file, double exposure = 0) const;

    /// As for a Scene.
    std::string to_bytes() const;
    static Picture from_bytes(std::string_view bytes);
};

/// Renders on all the chosen devices at once. `on_progress` is called on this thread, about ten times a
/// second and at the end; if it returns false, the picture so far is returned.
Picture render(const Scene& scene, const RenderOptions& options = {},
               const std::function<bool(const Progress&)>& on_progress = {});

/// Keeps its devices, their kernels and the last scene, so that a later picture costs only what has changed.
/// Threads may share one, and then take turns.
class Session {
public:
    Session();
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();

    /// As equilux::render(), and with the same result.
    Picture render(const Scene& scene, const RenderOptions& options = {},
                   const std::function<bool(const Progress&)>& on_progress = {});
    /// From within `on_progress`: the picture so far, without denoising or passes.
    Picture partial_picture() const;

private:
    struct Contents;
    std::unique_ptr<Contents> contents_;
};

/// Such as "0.3.0".
const char* version();

}  // namespace v1

// Not an inline namespace, because the engine has types of its own with these names.
using namespace v1;

}  // namespace equilux

#pragma GCC visibility pop
