#include "engine/io/obj/mtl_library.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <sstream>
#include <variant>

#include "engine/base/text.hpp"

namespace equilux {

namespace {

using ColourMember = std::optional<Rgb> MtlDefinition::*;
using NumberMember = std::optional<float> MtlDefinition::*;
using MapMember = MtlMap MtlDefinition::*;
/// std::monostate is for a statement that means nothing to a path tracer.
using Statement = std::variant<std::monostate, ColourMember, NumberMember, MapMember>;

/// By keyword in lower case.
std::map<std::string, Statement> statements(bool from_blender) {
    using D = MtlDefinition;
    std::map<std::string, Statement> all{{"kd", &D::diffuse},
                                         {"ks", &D::specular},
                                         {"ke", &D::emission},
                                         {"tf", &D::filter},
                                         {"kt", &D::filter},
                                         {"ns", &D::exponent},
                                         {"ni", &D::index},
                                         {"d", &D::dissolve},
                                         {"tr", &D::transparency},
                                         {"illum", &D::illumination},
                                         {"pr", &D::roughness},
                                         {"pm", &D::metallic},
                                         {"ps", &D::sheen},
                                         {"pc", &D::clearcoat},
                                         {"pcr", &D::clearcoat_roughness},
                                         {"aniso", &D::anisotropy},
                                         {"anisor", &D::anisotropy_turns},
                                         {"map_kd", &D::diffuse_map},
                                         {"map_ks", &D::specular_map},
                                         {"map_ke", &D::emission_map},
                                         {"map_ns", &D::exponent_map},
                                         {"map_pr", &D::roughness_map},
                                         {"map_pm", &D::metallic_map},
                                         {"map_d", &D::opacity_map},
                                         {"map_bump", &D::bump_map},
                                         {"bump", &D::bump_map},
                                         {"norm", &D::normal_map},
                                         {"disp", &D::displacement_map},
                                         {"map_disp", &D::displacement_map},
                                         {"ka", {}},
                                         {"map_ka", {}},
                                         {"sharpness", {}},
                                         {"map_aat", {}}};
    if (from_blender) {
        all["ka"] = &D::ambient;
        all["map_ns"] = &D::roughness_map;
        all["refl"] = all["map_refl"] = &D::metallic_map;
    }
    return all;
}

std::string_view first_word(std::string_view text) {
    return text.substr(0, text.find_first_of(" \t"));
}

std::string_view take_word(std::string_view& text) {
    const std::string_view word = first_word(text);
    text.remove_prefix(std::min(text.find_first_not_of(" \t", word.size()), text.size()));
    return word;
}

/// Reads options from the start of `text`, for as long as there are any.
void take_map_options(std::string_view& text, MtlMap& map) {
    static const std::map<std::string_view, std::size_t> most_values{
        {"-blendu", 1}, {"-blendv", 1},     {"-bm", 1},      {"-boost", 1}, {"-cc", 1},
        {"-clamp", 1},  {"-colorspace", 1}, {"-imfchan", 1}, {"-mm", 2},    {"-o", 3},
        {"-s", 3},      {"-t", 3},          {"-texres", 1},  {"-type", 1}};
    while (most_values.contains(first_word(text))) {
        const std::string_view option = take_word(text);
        std::array<std::string_view, 3> values{take_word(text)};
        for (std::size_t i = 1; i < most_values.at(option); ++i) {
            if (!std::isnan(parse_number(first_word(text)))) values[i] = take_word(text);
        }
        const auto number = [&](std::size_t i, float absent) {
            return is_moderate(parse_number(values[i])) ? static_cast<float>(parse_number(values[i]))
                                                        : absent;
        };
        if (option == "-bm") map.bump_multiplier = number(0, 1);
        if (option == "-clamp") map.clamp = values[0] != "off";
        if (option == "-o") map.offset = {number(0, 0), number(1, 0)};
        if (option == "-s") map.scale = {number(0, 1), number(1, 1)};
    }
}

class LibraryReader {
public:
    LibraryReader(const std::filesystem::path& path, Import& import)
        : import_(import), input_(read_input(path)), lines_(input_, path.string()) {
        blank_.library = path;
        // The first bytes may be a byte order mark.
        blank_.from_blender = input_.view().substr(0, 12).find("# Blender") != std::string_view::npos;
    }

    std::vector<MtlDefinition> read() && {
        const std::map<std::string, Statement> known = statements(blank_.from_blender);
        std::set<std::string> skipped;
        while (lines_.next_line()) {
            const std::string keyword = lines_.keyword();
            if (keyword == "newmtl") {
                definitions_.emplace_back(blank_).name = lines_.name();
            } else if (const auto found = known.find(keyword); found != known.end()) {
                if (definitions_.empty()) definitions_.push_back(blank_);
                std::visit([&](auto member) { read_value(member); }, found->second);
            } else {
                warn_of_unknown_line(import_, lines_, skipped);
            }
        }
        return std::move(definitions_);
    }

private:
    std::optional<float> number(std::string_view word) {
        if (word.find(',') != std::string_view::npos) lines_.fail_expecting("a number");
        if (is_moderate(parse_number(word))) return static_cast<float>(parse_number(word));
        import_.warn(
            "line {} of {} is skipped: {}", lines_.line_number(), blank_.library.filename().string(),
            word == "spectral" ? "spectra are not read" : fmt::format("found '{}', expected a number", word));
        return std::nullopt;
    }

    void read_value(std::monostate /*nothing*/) {}

    void read_value(NumberMember member) {
        if (lines_.next_word() == "-halo") lines_.next_word();
        if (const std::optional<float> value = number(lines_.last_word()))
            definitions_.back().*member = value;
    }

    void read_value(ColourMember member) {
        const bool is_xyz = lines_.next_word() == "xyz";
        const std::optional<float> a = number(is_xyz ? lines_.next_word() : lines_.last_word());
        const bool grey = !a || lines_.at_line_end();
        const std::optional<float> b = grey ? a : number(lines_.next_word()),
                                   c = grey ? a : number(lines_.next_word());
        if (a && b && c) definitions_.back().*member = is_xyz ? rgb_of_xyz(*a, *b, *c) : Rgb{*a, *b, *c};
    }

    void read_value(MapMember member) {
        MtlMap map;
        std::string_view text = lines_.name();
        take_map_options(text, map);
        // Some exporters put the options after the name.
        for (std::size_t at = text.find(" -"); at != text.npos; at = text.find(" -", at + 1)) {
            std::string_view rest = text.substr(at + 1);
            take_map_options(rest, map);
            if (rest.empty()) text = text.substr(0, text.find_last_not_of(" \t", at) + 1);
        }
        map.file = text;
        if (!text.empty()) definitions_.back().*member = std::move(map);
    }

    Import& import_;
    std::istringstream input_;
    TextLines lines_;
    MtlDefinition blank_;
    std::vector<MtlDefinition> definitions_;
};

}  // namespace

std::vector<MtlDefinition> read_mtl_library(const std::filesystem::path& path, Import& import) {
    return LibraryReader(path, import).read();
}

void warn_of_unknown_line(Import& import, const TextLines& lines, std::set<std::string>& seen) {
    constexpr std::size_t most_words = 10;
    if (seen.size() >= most_words || !seen.insert(lower_case(lines.last_word())).second) return;
    import.warn("lines that start with {} are skipped, the first at {}", quote(lines.last_word()),
                lines.place());
}

}  // namespace equilux
