#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <utility>

#include "engine/base/text.hpp"
#include "engine/io/mesh/polygon.hpp"
#include "engine/io/mesh/polygons.hpp"
#include "engine/io/mesh/position_index.hpp"
#include "engine/io/model_readers.hpp"
#include "engine/io/text_lines.hpp"

// A facet's stated normal is never read: files often have it wrong or zero, and the corners give it.

namespace equilux {

namespace {

constexpr std::size_t header_size = 84, facet_size = 50;

template <typename Value>
Value value_at(const char* bytes) {
    Value value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

/// The two ways in which a facet's last 16 bits hold a colour. Materialise Magics names the part's own colour
/// in the header, and marks the facets that use it; VisCAM and SolidView mark those that have one.
class FacetColours {
public:
    explicit FacetColours(std::string_view header) {
        const std::size_t at = header.substr(0, 76).find("COLOR=");
        is_magics_ = at != std::string_view::npos;
        for (int i = 0; is_magics_ && i < 3; ++i)
            part_[i] = static_cast<unsigned char>(header[at + 6 + i]) / 255.0F;
    }

    void add(std::uint16_t bits) {
        const bool has_own = ((bits >> 15U) != 0) != is_magics_;
        any_ = any_ || (bits != 0 && bits != 0xFFFF && has_own) || (is_magics_ && !has_own);
        facets_.push_back(bits);
    }

    std::vector<Float4> all() const {
        std::vector<Float4> colours;
        for (std::size_t i = 0; any_ && i < facets_.size(); ++i) {
            const auto channel = [&](unsigned shift) {
                return static_cast<float>((facets_[i] >> shift) & 31U) / 31;
            };
            const bool has_own = ((facets_[i] >> 15U) != 0) != is_magics_;
            colours.push_back(
                has_own ? Float4{channel(is_magics_ ? 0 : 10), channel(5), channel(is_magics_ ? 10 : 0), 1}
                        : part_);
        }
        decode_srgb_colours(colours);
        return colours;
    }

private:
    bool is_magics_ = false, any_ = false;
    Float4 part_{0.85F, 0.85F, 0.85F, 1};
    std::vector<std::uint16_t> facets_;
};

Polygons read_binary(std::istream& input, std::string_view header, std::size_t count, const Import& import) {
    if (count > triangle_limit) import.fail("more triangles than the limit of 100 million");
    Polygons faces;
    PositionIndex index;
    FacetColours colours(header);
    faces.position_indices.reserve(3 * count);
    input.seekg(header_size);
    for (std::size_t facet = 0; facet < count; ++facet) {
        std::array<char, facet_size> bytes{};
        if (!input.read(bytes.data(), facet_size))
            import.fail("the file is truncated in triangle {}", facet + 1);
        for (std::size_t corner = 1; corner <= 3; ++corner) {
            const auto point = value_at<Float3>(&bytes[sizeof(Float3) * corner]);
            if (!std::ranges::all_of(point, is_moderate))
                import.fail("triangle {} has a corner that is not finite, or over {:g}", facet + 1,
                            largest_magnitude);
            faces.position_indices.push_back(index.number_of(to_vec3(point)));
        }
        colours.add(value_at<std::uint16_t>(&bytes[48]));
    }
    faces.positions = std::move(index.points);
    faces.corner_counts.assign(count, 3);
    faces.face_colours = colours.all();
    return faces;
}

Polygons read_text(std::istream& input, Import& import) {
    input.seekg(0);
    TextLines lines(input, import.path().string());
    Polygons faces;
    PositionIndex index;
    bool in_solid = false, in_facet = false;
    std::size_t corners = 0;
    while (!lines.at_line_end() || lines.next_line()) {
        const std::string word = lines.keyword();
        if (word == "vertex" && in_facet) {
            if (++corners > polygon_corner_limit)
                lines.fail("the facet has more corners than the limit of 10000");
            faces.position_indices.push_back(index.number_of(lines.point("a coordinate")));
        } else if (word == "facet" && !in_facet) {
            in_facet = true;
            while (!lines.at_line_end() && lines.keyword() != "outer") {
            }
        } else if (word == "endfacet" && in_facet) {
            if (corners < 3) lines.fail_expecting("a third vertex of the facet");
            faces.corner_counts.push_back(static_cast<std::uint16_t>(std::exchange(corners, 0)));
            in_facet = false;
        } else if (!in_facet && (word.starts_with("solid") || word.starts_with("end") || word == "color")) {
            // The rest is a name.
            if (word != "color") in_solid = word.starts_with("solid");
            while (!lines.at_line_end()) lines.next_word();
        } else if (word != "outer" && word != "loop" && word != "endloop") {
            lines.fail_expecting(in_facet ? "vertex or endfacet" : "facet or endsolid");
        }
    }
    if (in_facet) lines.fail("the file is truncated within a facet");
    if (in_solid) import.warn("there is no endsolid, so the file may be truncated");
    faces.positions = std::move(index.points);
    return faces;
}

Polygons read_faces(Import& import) {
    std::ifstream input = open_input(import.path());
    std::string start(512, '\0');
    start.resize(input.read(start.data(), std::ssize(start)).gcount());
    input.clear();
    const std::streamoff end = input.seekg(0, std::ios::end).tellg();
    if (end < 0) import.fail("an STL model must be an ordinary file");
    const auto size = static_cast<std::size_t>(end);
    const std::size_t stated = start.size() < header_size ? 0 : value_at<std::uint32_t>(&start[80]);
    // A binary file may start with "solid" too.
    const bool is_exact = size == header_size + facet_size * stated;
    const std::string lower = lower_case(start);
    if (!is_exact && start.find('\0') == std::string::npos &&
        (lower.find("solid") != std::string::npos || lower.find("facet") != std::string::npos))
        return read_text(input, import);
    if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
        if (!is_exact) import.fail("the file is UTF-16; expected a binary STL, or text saved as UTF-8");
    }
    if (size < header_size) import.fail("the file is truncated after {} bytes", size);
    const std::size_t held = (size - header_size) / facet_size;
    if (stated > held)
        import.fail("the file is truncated, or not STL: it states {} triangles, and holds {}", stated, held);
    // Programs that write as they go leave the count at zero.
    const std::size_t count = stated == 0 ? held : stated;
    if (count < held)
        import.warn("it states {} triangles, so the {} bytes after those are skipped", stated,
                    size - header_size - facet_size * count);
    return read_binary(input, start, count, import);
}

}  // namespace

Model read_stl(Import& import) {
    // CAD and 3D printing have z up.
    import.note_z_up();
    Polygons faces = read_faces(import);
    Model model;
    model.materials.push_back(default_material(faces));
    add_only_mesh(std::move(faces), import, model);
    return model;
}

}  // namespace equilux
