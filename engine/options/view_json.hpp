#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include "engine/io/text_lines.hpp"
#include "engine/schedule/tiles.hpp"

// The values in a list of views. Each function throws InputError, naming the key.

namespace equilux {

double number_of(const nlohmann::json& value, std::string_view key, Range range);

/// With other programs' keys for a lens, such as fx and K, replaced by ours.
nlohmann::json with_usual_keys(nlohmann::json object);

/// The keys that describe a lens, in a view or beside the list.
const std::vector<std::string_view>& lens_keys();

/// Applies the lens that `object` gives. A calibration that it gives only a part of is completed from
/// `outer`.
void read_lens(Camera& camera, const nlohmann::json& object, const nlohmann::json& outer, TileGrid size,
               std::vector<std::string>& warnings);

}  // namespace equilux
