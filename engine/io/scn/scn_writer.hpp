#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "engine/io/look.hpp"
#include "engine/scene/model_edits.hpp"

namespace equilux {

/// The scene as a .scn file that reads back exactly, except for material fields that their kind does not use.
/// The dialect is classic whenever that can express the scene, so that older programs read it too.
/// Models and maps are named relative to `folder`, where the file will be saved, or else by their full paths.
/// A model reads back as its file has it, apart from `edits`, which is empty or has an entry for each model.
std::string to_scn(const Scene& scene, const std::filesystem::path& folder = {}, const Look& look = {},
                   std::span<const ModelEdits> edits = {});

}  // namespace equilux
