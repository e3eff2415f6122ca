#include "engine/io/assimp/collada_accessors.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <sstream>

#include <pugixml.hpp>

namespace equilux {

std::optional<std::string> with_accessors_in_range(std::string_view collada) {
    pugi::xml_document document;
    if (!document.load_buffer(collada.data(), collada.size())) return std::nullopt;
    std::map<std::string, std::int64_t> lengths;
    for (const pugi::xpath_node& found : document.select_nodes("//float_array"))
        lengths[std::string("#") + found.node().attribute("id").value()] =
            found.node().attribute("count").as_int();

    bool changed = false;
    for (const pugi::xpath_node& found : document.select_nodes("//mesh//accessor")) {
        const pugi::xml_node accessor = found.node();
        const auto parameters = accessor.children("param");
        const std::int64_t width =
            std::max<std::int64_t>(1, std::distance(parameters.begin(), parameters.end()));
        const std::int64_t spare =
            lengths[accessor.attribute("source").value()] - accessor.attribute("offset").as_uint() - width;
        const std::int64_t held =
            spare < 0 ? 0 : spare / std::max(1U, accessor.attribute("stride").as_uint()) + 1;
        if (accessor.attribute("count").as_uint() > held)
            changed |= accessor.attribute("count").set_value(held);
    }
    if (!changed) return std::nullopt;
    std::ostringstream text;
    document.save(text, "", pugi::format_raw);
    return std::move(text).str();
}

}  // namespace equilux
