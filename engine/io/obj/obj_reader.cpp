#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "engine/io/mesh/polygon.hpp"
#include "engine/io/mesh/polygons.hpp"
#include "engine/io/mesh/strands.hpp"
#include "engine/io/model_readers.hpp"
#include "engine/io/obj/mtl_library.hpp"
#include "engine/io/text_lines.hpp"

namespace equilux {

namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

class ObjReader {
public:
    explicit ObjReader(Import& import, MeshShape shape = MeshShape::Triangles)
        : import_(import),
          shape_(shape),
          input_(open_input(import.path())),
          lines_(input_, import.path().string()) {}

    Model read() && {
        read_lines();
        if (faces_.corner_counts.empty() && !has_lines_ && faces_.positions.size() > 3)
            fail_as_point_cloud(import_);
        drop_absent(faces_.uv_indices, faces_.uvs.size(), "texture coordinates");
        drop_absent(faces_.normal_indices, faces_.normals.size(), "normals");
        decode_colours();

        Model model;
        read_mtl_materials(libraries_, material_names_, import_, model);
        std::ranges::replace(faces_.materials, no_index, static_cast<std::uint32_t>(model.materials.size()));
        model.materials.push_back(default_material(faces_));
        find_back_to_back(faces_);
        add_only_mesh(std::move(faces_), import_, model);
        return model;
    }

    Strands read_strands() && {
        read_lines();
        decode_colours();
        if (shape_ == MeshShape::Points && faces_.position_indices.empty())
            return {std::move(faces_.positions), std::move(faces_.colours)};
        Strands strands{.point_counts = std::move(point_counts_)};
        for (const std::uint32_t index : faces_.position_indices) {
            strands.positions.push_back(faces_.positions[index]);
            if (!faces_.colours.empty()) strands.colours.push_back(faces_.colours[index]);
        }
        return strands;
    }

private:
    void read_lines() {
        while (lines_.next_line()) read_line(lines_.keyword());
        if (!cut_face_.empty()) throw InputError(cut_face_);
        if (furthest_.index > std::ssize(faces_.positions)) {
            throw InputError(fmt::format("{}: found '{}', expected an index into the {} vertices",
                                         furthest_.place, furthest_.index, faces_.positions.size()));
        }
    }

    void read_line(const std::string& keyword) {
        cut_face_.clear();
        if (keyword == "v") {
            read_position();
        } else if (shape_ == MeshShape::Curves && keyword == "l") {
            read_curve();
        } else if (shape_ == MeshShape::Points && keyword == "p") {
            while (has_word()) read_corner(lines_.next_word());
        } else if (shape_ != MeshShape::Triangles) {
            return;
        } else if (keyword == "vt") {
            const float u = lenient_number(), v = has_word() ? lenient_number() : 0;
            faces_.uvs.push_back({u, 1 - v});
        } else if (keyword == "vn") {
            faces_.normals.push_back({lenient_number(), lenient_number(), lenient_number()});
        } else if (keyword == "f" || keyword == "fo") {
            read_face();
        } else if (keyword == "s") {
            read_smoothing_group(lines_.keyword());
        } else if (keyword == "usemtl") {
            const auto [entry, is_new] = material_numbers_.emplace(lines_.name(), material_names_.size());
            if (is_new) material_names_.push_back(entry->first);
            material_ = entry->second;
        } else if (keyword == "mtllib") {
            libraries_.emplace_back(lines_.name());
        } else if (is_one_of(keyword, {"l", "p", "curv", "curv2", "surf", "vp", "cstype", "deg", "parm",
                                       "trim", "hole", "end"})) {
            has_lines_ = true;
            import_.warn("points, lines and free-form surfaces are left out");
        } else if (!is_one_of(keyword, {"g", "o", "mg"})) {
            warn_of_unknown_line(import_, lines_, skipped_);
        }
    }

    /// A backslash at the end of a line continues it.
    bool has_word() {
        while (lines_.rest_of_line() == "\\") {
            if (!lines_.next_line()) return false;
        }
        return !lines_.at_line_end();
    }

    double coordinate() {
        has_word();
        return lines_.number("a coordinate", any_number);
    }

    /// Exporters write "nan" or "-1.#IND" for the normals of faces with no area.
    float lenient_number() {
        has_word();
        const double number = parse_number(lines_.next_word());
        if (is_moderate(number)) return static_cast<float>(number);
        if (lines_.last_word().find(',') != std::string_view::npos) lines_.fail_expecting("a coordinate");
        import_.warn("normals, colours and texture coordinates that are not numbers are left out");
        return NAN;
    }

    void read_position() {
        faces_.positions.push_back({coordinate(), coordinate(), coordinate()});
        Float4 colour{1, 1, 1, 1};
        std::size_t count = 0;
        for (; count < 3 && has_word(); ++count) colour[count] = lenient_number();
        if (count == 3) faces_.colours.push_back(colour);
    }

    void decode_colours() {
        if (!faces_.colours.empty() && faces_.colours.size() != faces_.positions.size()) {
            import_.warn("only some vertices have colours, so the colours are left out");
            faces_.colours.clear();
        }
        decode_srgb_colours(faces_.colours);
    }

    void read_smoothing_group(const std::string& word) {
        if (word.empty()) return;
        group_ = word == "on" ? 1 : 0;
        std::from_chars(word.data(), word.data() + word.size(), group_);
    }

    void read_face() {
        std::size_t corners = 0;
        for (; has_word(); ++corners) {
            if (corners == polygon_corner_limit)
                lines_.fail("the face has more corners than the limit of 10000");
            read_corner(lines_.next_word());
        }
        if (corners < 3) {
            // As the last line, it is the sign of a file that was cut short.
            lines_.next_word();
            cut_face_ = lines_.place() + ": found the end of the line, expected a third corner of the face";
            import_.warn("faces with fewer than three corners are left out");
            for (auto* indices : {&faces_.position_indices, &faces_.uv_indices, &faces_.normal_indices})
                indices->resize(indices->size() - corners);
            return;
        }
        faces_.corner_counts.push_back(static_cast<std::uint16_t>(corners));
        faces_.materials.push_back(material_);
        faces_.smoothing_groups.push_back(group_);
        triangle_count_ += corners - 2;
        if (triangle_count_ > triangle_limit) lines_.fail("more triangles than the limit of 100 million");
    }

    /// Exporters write a line for each segment, so one that starts where the last ended carries it on.
    void read_curve() {
        std::vector<std::uint32_t>& indices = faces_.position_indices;
        const std::size_t first = indices.size();
        while (has_word()) read_corner(lines_.next_word());
        if (indices.size() < first + 2) {
            lines_.next_word();
            lines_.fail_expecting("two points or more for the line");
        }
        if (first > 0 && indices[first] == indices[first - 1]) {
            indices.erase(indices.begin() + static_cast<std::ptrdiff_t>(first));
        } else {
            point_counts_.push_back(0);
        }
        point_counts_.back() += static_cast<std::uint32_t>(indices.size() - first);
    }

    void read_corner(std::string_view corner) {
        std::array<std::int64_t, 3> numbers{};
        const char* next = corner.data();
        const char* const end = next + corner.size();
        for (std::int64_t& number : numbers) {
            if (next != end && *next == '+') ++next;
            const auto [stop, error] = std::from_chars(next, end, number);
            if (error == std::errc::result_out_of_range) break;
            next = stop;
            if (next == end || *next != '/') break;
            ++next;
        }
        if (next != end) lines_.fail_expecting("a corner of the face, such as 7, 7/2, 7//3 or 7/2/3");
        const std::int64_t count = std::ssize(faces_.positions);
        if (numbers[0] == 0 || numbers[0] < -count)
            lines_.fail_expecting(fmt::format("an index into the {} vertices above", count));
        // The vertex may yet follow.
        if (numbers[0] > std::max(count, furthest_.index)) furthest_ = {numbers[0], lines_.place()};
        faces_.position_indices.push_back(from_zero(numbers[0], faces_.positions.size()));
        faces_.uv_indices.push_back(from_zero(numbers[1], faces_.uvs.size()));
        faces_.normal_indices.push_back(from_zero(numbers[2], faces_.normals.size()));
    }

    /// Indices count from 1, or backwards from the last item so far.
    static std::uint32_t from_zero(std::int64_t number, std::size_t count) {
        if (number == 0) return no_index;
        const std::int64_t index = number > 0 ? number - 1 : static_cast<std::int64_t>(count) + number;
        return index < 0 || index >= no_index ? no_index - 1 : static_cast<std::uint32_t>(index);
    }

    void drop_absent(std::vector<std::uint32_t>& indices, std::size_t count, std::string_view what) {
        bool any = false;
        for (std::uint32_t& index : indices) {
            if (index >= count) any = std::exchange(index, no_index) != no_index || any;
        }
        if (any) import_.warn("faces name {} that the file lacks: it has {}", what, count);
        if (count == 0) indices = std::vector<std::uint32_t>();
    }

    struct PlacedIndex {
        std::int64_t index = 0;
        std::string place;
    };

    Import& import_;
    MeshShape shape_;
    std::ifstream input_;
    TextLines lines_;
    Polygons faces_;
    std::vector<std::uint32_t> point_counts_;
    std::vector<std::string> libraries_, material_names_;
    std::map<std::string, std::uint32_t> material_numbers_;
    std::uint32_t material_ = no_index, group_ = unstated_smoothing;
    std::size_t triangle_count_ = 0;
    PlacedIndex furthest_;
    std::string cut_face_;
    std::set<std::string> skipped_;
    bool has_lines_ = false;
};

}  // namespace

Model read_obj(Import& import) {
    return ObjReader(import).read();
}

Strands read_obj_strands(Import& import, MeshShape shape) {
    return ObjReader(import, shape).read_strands();
}

}  // namespace equilux
