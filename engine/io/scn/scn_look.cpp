#include "engine/io/scn/scn_look.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace equilux {

bool read_look(TextLines& lines, const std::string& keyword, Look& look) {
    if (keyword == "exposure" && lines.at_number()) {
        look.exposure = lines.number("the exposure in stops", {-64, 64});
    } else if (keyword == "exposure") {
        if (lines.keyword() != "auto") lines.fail_expecting("a number of stops, or auto");
        look.auto_exposure = true;
    } else if (keyword == "tonemap") {
        const auto name = std::ranges::find(tonemap_names, lines.keyword());
        if (name == tonemap_names.end())
            lines.fail_expecting(fmt::format("one of {}", fmt::join(tonemap_names, ", ")));
        look.tonemap = static_cast<Tonemap>(name - tonemap_names.begin());
    } else if (keyword == "denoise") {
        look.denoise = true;
    } else {
        return false;
    }
    return true;
}

std::string look_lines(const Look& look) {
    std::string text;
    if (look.auto_exposure) {
        text += "exposure auto\n";
    } else if (look.exposure != 0) {
        text += fmt::format("exposure {}\n", look.exposure);
    }
    if (look.tonemap != Look{}.tonemap)
        text += fmt::format("tonemap {}\n", tonemap_names.at(static_cast<std::size_t>(look.tonemap)));
    if (look.denoise) text += "denoise\n";
    return text;
}

}  // namespace equilux
