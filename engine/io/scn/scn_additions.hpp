#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/io/load.hpp"
#include "engine/io/text_lines.hpp"
#include "engine/scene/framing.hpp"

namespace equilux {

/// Reads the lines that Equilux adds to .scn files for models, the environment and the lens.
class ScnAdditions {
public:
    ScnAdditions(TextLines& lines, std::filesystem::path path, LoadedScene& loaded, Reading reading)
        : lines_(lines),
          path_(std::move(path)),
          scene_(loaded.scene),
          warnings_(loaded.warnings),
          reading_(reading) {}

    void read_mesh();

    /// Reads the rest of the line, if `keyword` is one of the added headers.
    bool read_header(const std::string& keyword);

private:
    void read_environment();
    bool read_placement(const std::string& keyword, Placement& placement);
    bool read_material(const std::string& keyword, MeshMaterial& material);
    std::filesystem::path read_path();

    TextLines& lines_;
    std::filesystem::path path_;
    Scene& scene_;
    std::vector<std::string>& warnings_;
    Reading reading_;
    /// By file and variant.
    std::map<std::pair<std::filesystem::path, std::string>, std::pair<std::shared_ptr<const Model>, Bounds>>
        models_;
    std::size_t triangle_count_ = 0;
    std::size_t instance_count_ = 0;
};

}  // namespace equilux
