// Equilux's public interface. Code written against it will compile, and mean the same, with every later
// version. Bad input throws std::invalid_argument, and a failure std::runtime_error; what() gives the cause.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#pragma GCC visibility push(default)

namespace equilux {
namespace v1 {

using Point = std::array<double, 3>;  ///< +y is up.
using Colour = std::array<float, 3>;  ///< Linear, with sRGB's primaries.

struct Material {
    enum class Kind { Matte, Mirror, Glass };

    Kind kind = Kind::Matte;
    Colour colour{0.7F, 0.7F, 0.7F};  ///< From 0 to 1.
    Colour emission{};
    float index = 1.5F;  ///< Of glass.
};

/// What to render. Copies are independent. A call that throws leaves the scene as it was.
class Scene {
public:
    /// Empty and dark, seen from the origin along -z.
    Scene();
    Scene(const Scene& other);
    Scene& operator=(const Scene& other);
    ~Scene();

    /// Reads a .scn file or a model. A model with no camera is framed for a picture `aspect` times
    /// as wide as it is high.
    static Scene load(const std::filesystem::path& file, double aspect = 4.0 / 3);
    /// Reads the text of a .scn file. Files that it names are sought in the current folder.
    static Scene parse(const std::string& text, double aspect = 4.0 / 3);
    /// What was odd in the file or text, such as a missing texture.
    const std::vector<std::string>& warnings() const;

    /// An upright pinhole camera. The field of view is vertical, in degrees.
    void set_camera(const Point& eye, const Point& target, double field_of_view);
    /// The light that comes from every direction.
    void set_environment(const Colour& radiance);
    void add_sphere(const Point& centre, double radius, const Material& material = {});
    /// Flat triangles. Each is three indices into `points`, anticlockwise from outside.
    void add_mesh(const std::vector<Point>& points,
                  const std::vector<std::array<std::uint32_t, 3>>& triangles, const Material& material = {});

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
};

struct Progress {
    double fraction = 0;    ///< From 0 to 1, towards the nearer limit.
    std::uint32_t spp = 0;  ///< The fewest samples that any pixel has.
    double seconds = 0;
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

    /// Writes a .png or .jpg, brightened by `exposure` stops, or a linear .exr or .pfm: whole, or not at all.
    void save(const std::filesystem::path& file, double exposure = 0) const;
};

/// Renders on all the chosen devices at once. `on_progress` is called on this thread, about ten times a
/// second and at the end; if it returns false, the picture so far is returned.
Picture render(const Scene& scene, const RenderOptions& options = {},
               const std::function<bool(const Progress&)>& on_progress = {});

/// Such as "0.1.0".
const char* version();

}  // namespace v1

// Not an inline namespace, because the engine has types of its own with these names.
using namespace v1;

}  // namespace equilux

#pragma GCC visibility pop
