#pragma once

// The `object`, `light` and `material` lines, which edit the model of the `mesh` line above them.

#include <string>
#include <unordered_map>

#include "engine/io/scn/scn_graphs.hpp"
#include "engine/io/text_lines.hpp"
#include "engine/scene/model_edits.hpp"

namespace equilux {

/// How a line tells a model's nodes, or its materials, apart.
struct PartNames {
    static PartNames of_materials(const Model& model);
    /// In FBX and COLLADA models the parts are numbered first, and answer to their meshes' names.
    static PartNames of_nodes(const Model& model);

    std::vector<std::string> own;
    std::unordered_map<std::string, std::vector<std::size_t>> called;
    std::size_t first = 0;  ///< The one whose number is 0.
};

struct ModelNames {
    explicit ModelNames(const Model& model)
        : nodes(PartNames::of_nodes(model)), materials(PartNames::of_materials(model)) {}

    PartNames nodes, materials;
};

bool is_edit_keyword(const std::string& keyword);

/// Reads the rest of such a line into `edits`. The model is as its file has it.
void read_edit(TextLines& lines, ScnGraphs& graphs, const std::string& keyword, const Model& model,
               const ModelNames& names, ModelEdits& edits);

/// A line for each part that differs from the model's file. The edits must have been applied.
std::string edit_lines(const ModelEdits& edits, const std::filesystem::path& folder);

}  // namespace equilux
