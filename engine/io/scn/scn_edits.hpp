#pragma once

// The `object`, `light` and `material` lines, which edit the model of the `mesh` line above them.

#include <string>

#include "engine/io/text_lines.hpp"
#include "engine/scene/model_edits.hpp"

namespace equilux {

bool is_edit_keyword(const std::string& keyword);

/// Reads the rest of such a line into `edits`. The model is as its file has it.
void read_edit(TextLines& lines, const std::string& keyword, const Model& model, ModelEdits& edits);

/// A line for each part that differs from the model's file. The edits must have been applied.
std::string edit_lines(const ModelEdits& edits);

}  // namespace equilux
