#include "engine/io/obj/obj_text.hpp"

#include <charconv>
#include <cstdint>
#include <map>
#include <sstream>

#include "engine/io/polygon.hpp"
#include "engine/io/text_lines.hpp"

namespace equilux {

namespace {

class ObjChecker {
public:
    explicit ObjChecker(Import& import)
        : import_(import), input_(read_input(import.path())), lines_(input_, import.path().string()) {}

    ObjText check() && {
        text_.geometry = fmt::format("mtllib numbered\ns {}\n", unstated_smoothing);
        while (lines_.next_line()) check_line(lines_.keyword());
        return std::move(text_);
    }

private:
    enum Attribute { Position, Uv, Normal };

    void check_line(const std::string& keyword) {
        if (keyword == "v") {
            copy_numbers("v", Position, 3);
        } else if (keyword == "vt") {
            copy_numbers("vt", Uv, 1);
        } else if (keyword == "vn") {
            copy_numbers("vn", Normal, 3);
        } else if (keyword == "f") {
            copy_face();
        } else if (keyword == "s") {
            const std::string group = lines_.keyword();
            text_.geometry += fmt::format("s {}\n", group == "on" ? "1" : group);
        } else if (keyword == "usemtl") {
            const auto [entry, is_new] = material_numbers_.emplace(lines_.name(), text_.materials.size());
            if (is_new) text_.materials.push_back(entry->first);
            text_.geometry += fmt::format("usemtl {}\n", entry->second);
        } else if (keyword == "mtllib") {
            text_.libraries.emplace_back(lines_.name());
        } else if (keyword == "l" || keyword == "p" || keyword == "curv" || keyword == "surf") {
            import_.warn("points, lines and free-form surfaces are left out");
        }
    }

    /// A backslash at the end of a line continues it.
    bool has_word() {
        while (lines_.rest_of_line() == "\\") {
            if (!lines_.next_line()) return false;
        }
        return !lines_.at_line_end();
    }

    void copy_last_word() {
        text_.geometry += ' ';
        text_.geometry += lines_.last_word();
    }

    void copy_numbers(std::string_view keyword, Attribute attribute, int least) {
        text_.geometry += keyword;
        for (int count = 0; has_word() || count < least; ++count) {
            lines_.single("a coordinate", any_number);
            copy_last_word();
        }
        text_.geometry += '\n';
        ++counts_[attribute];
    }

    void copy_face() {
        text_.geometry += 'f';
        std::size_t corners = 0;
        for (; has_word() || corners < 3; ++corners) {
            if (corners == polygon_corner_limit)
                lines_.fail("the face has more corners than the limit of 10000");
            check_corner(lines_.next_word());
            copy_last_word();
        }
        text_.geometry += '\n';
        text_.corner_counts.push_back(static_cast<std::uint16_t>(corners));
        triangle_count_ += corners - 2;
        if (triangle_count_ > triangle_limit) lines_.fail("more triangles than the limit of 100 million");
    }

    void check_corner(std::string_view corner) const {
        constexpr std::array names{"vertices", "texture coordinates", "normals"};
        const char* next = corner.data();
        const char* const end = next + corner.size();
        for (const Attribute attribute : {Position, Uv, Normal}) {
            const bool skipped = attribute == Uv && next != end && *next == '/';
            if (!skipped) {
                std::int64_t index = 0;
                const auto [stop, error] = std::from_chars(next, end, index);
                if (error != std::errc{}) break;
                if (index == 0 || index > counts_[attribute] || index < -counts_[attribute]) {
                    lines_.fail_expecting(
                        fmt::format("an index into the {} {} above", counts_[attribute], names[attribute]));
                }
                if (stop == end) return;
                next = stop;
            }
            if (*next++ != '/') break;
        }
        lines_.fail_expecting("a corner of the face, such as 7, 7/2, 7//3 or 7/2/3");
    }

    Import& import_;
    std::istringstream input_;
    TextLines lines_;
    ObjText text_;
    std::array<std::int64_t, 3> counts_{};
    std::size_t triangle_count_ = 0;
    std::map<std::string, std::size_t> material_numbers_;
};

}  // namespace

ObjText check_obj_text(Import& import) {
    return ObjChecker(import).check();
}

}  // namespace equilux
