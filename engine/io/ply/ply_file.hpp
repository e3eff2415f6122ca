#pragma once

#include <cstddef>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "engine/io/import.hpp"
#include "engine/io/text_lines.hpp"

namespace equilux {

enum class PlyType { Int8, Uint8, Int16, Uint16, Int32, Uint32, Int64, Uint64, Float32, Float64 };

struct PlyProperty {
    std::string name;  ///< In lower case.
    PlyType type = PlyType::Float32;
    std::optional<PlyType> length_type;  ///< For a list.
};

struct PlyElement {
    std::string name;
    std::size_t count = 0;  ///< The file is long enough to hold that many.
    std::vector<PlyProperty> properties;

    /// The place of the first property that has one of these names, or -1.
    int find(std::initializer_list<std::string_view> names, bool is_list = false) const;
};

/// One item of an element: a number or a list for each property.
struct PlyRow {
    std::vector<double> numbers;
    std::vector<std::vector<double>> lists;
};

/// A PLY file's header, and then its rows one at a time, whether they are text or binary.
class PlyFile {
public:
    explicit PlyFile(Import& import);

    const std::vector<PlyElement>& elements() const { return elements_; }
    const std::vector<std::string>& comments() const { return comments_; }

    /// Rows must be read in the file's order.
    void read_row(const PlyElement& element, PlyRow& row);

private:
    enum class Encoding { Text, LittleEndian, BigEndian };

    void read_header_line(const std::string& keyword);
    PlyType type_named(const std::string& word) const;
    void check_counts() const;
    double read_number(PlyType type, const PlyElement& element);

    Import& import_;
    std::ifstream input_;
    TextLines lines_;
    std::optional<Encoding> encoding_;
    std::vector<PlyElement> elements_;
    std::vector<std::string> comments_;
};

}  // namespace equilux
