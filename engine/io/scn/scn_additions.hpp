#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "engine/io/load.hpp"
#include "engine/io/scn/scn_edits.hpp"
#include "engine/io/scn/scn_graphs.hpp"
#include "engine/io/scn/scn_parameters.hpp"
#include "engine/io/text_lines.hpp"
#include "engine/scene/framing.hpp"

namespace equilux {

/// Reads the lines that Equilux adds to .scn files for models, the environment and the lens.
class ScnAdditions {
public:
    ScnAdditions(TextLines& lines, std::filesystem::path path, LoadedScene& loaded)
        : lines_(lines),
          path_(std::move(path)),
          loaded_(loaded),
          scene_(loaded.scene),
          warnings_(loaded.warnings),
          graphs_(lines, path_) {}

    /// Reads the rest of a `mesh`, `curves` or `points` line.
    void read_mesh(MeshShape shape);
    void read_volume();
    ScnGraphs& graphs() { return graphs_; }
    /// Whether the rest of a `sphere` line has options in place of a classic material.
    bool at_surface() const;
    std::shared_ptr<const Model> read_surface();
    /// Reads the rest of an `object`, `light` or `material` line.
    void read_model_edit(const std::string& keyword);
    /// For the end of the file.
    void apply_model_edits();
    /// Where the models have different units, those whose lines give no scale are brought to metres.
    void convert_units();

    /// Reads the rest of the line, if `keyword` is one of the added headers.
    bool read_header(const std::string& keyword);

private:
    struct Source {
        std::shared_ptr<const Model> model;
        Bounds bounds;
        bool has_z_up = false;
    };

    void place(const Source& source, PlacedModel placed, bool is_scaled);
    /// Loads the file, unless an earlier line has.
    const Source& source_of(const std::filesystem::path& file, const std::string& variant,
                            const StrandStyle& style);
    void read_environment();
    void read_texture(const std::string& option, const std::set<std::string>& seen, Model& surface);
    std::filesystem::path read_path() { return read_file_path(lines_, path_); }

    TextLines& lines_;
    std::filesystem::path path_;
    LoadedScene& loaded_;
    Scene& scene_;
    std::vector<std::string>& warnings_;
    ScnGraphs graphs_;
    std::map<std::tuple<std::filesystem::path, std::string, StrandStyle>, Source>
        models_;  // the string is the variant
    std::map<std::filesystem::path, SharedList<TextureImage>> images_;
    std::map<std::string, std::shared_ptr<const Model>> surfaces_;  // by their options
    std::map<const Model*, ModelNames> names_;
    std::vector<std::size_t> unscaled_;  // the models whose lines give no scale
    std::size_t triangle_count_ = 0;
    std::size_t instance_count_ = 0;
};

}  // namespace equilux
