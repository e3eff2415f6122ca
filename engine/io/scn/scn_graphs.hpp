#pragma once

// The options `graph FILE` and `set NODE INPUT VALUE`, which materials, lamps and the environment share.

#include "engine/io/graph_file.hpp"
#include "engine/io/text_lines.hpp"

namespace equilux {

class ScnGraphs {
public:
    ScnGraphs(TextLines& lines, std::filesystem::path path) : lines_(lines), path_(std::move(path)) {}

    /// Reads the option's values, if it is one of the two. `owner` names what it is for, in an error.
    bool read_option(const std::string& option, std::shared_ptr<const ShaderGraph>& graph,
                     const std::string& owner = {});

private:
    std::shared_ptr<const ShaderGraph> read_constant(const std::shared_ptr<const ShaderGraph>& graph);

    TextLines& lines_;
    std::filesystem::path path_;
    GraphFiles files_;
};

/// Those that turn `before` into `graph`, each after two spaces. Throws InputError if that needs a file which
/// the graph does not have.
std::string graph_options(const std::shared_ptr<const ShaderGraph>& graph,
                          const std::shared_ptr<const ShaderGraph>& before,
                          const std::filesystem::path& folder);

/// For an `environment` or `medium` line, whose graph may be that of a Blender file's world.
std::string world_graph_options(const std::shared_ptr<const ShaderGraph>& graph,
                                const std::filesystem::path& folder);

}  // namespace equilux
