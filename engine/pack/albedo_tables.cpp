#include "engine/pack/albedo_tables.hpp"

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace equilux {

namespace embedded {
extern const std::string_view albedo_planes;
}

namespace {

float level_at(int plane, int row, int column) {
    using namespace kernel;
    const int index =
        (std::min(plane, PLANES - 1) * (ALBEDO_ROUGHNESS_STEPS + 1) + row) * ALBEDO_COLUMNS + column;
    const auto byte = [&](int i) {
        return static_cast<std::uint8_t>(embedded::albedo_planes.at(2 * index + i));
    };
    return static_cast<float>(byte(0) | byte(1) << 8) / 8192;
}

Table unpack(int planes) {
    Table table;
    for (int plane = 0; plane < planes; ++plane) {
        for (int row = 0; row < kernel::ALBEDO_ROUGHNESS_STEPS; ++row) {
            for (int column = 0; column < kernel::ALBEDO_COLUMNS; ++column) {
                table.push_back({level_at(plane, row, column), level_at(plane + 1, row, column),
                                 level_at(plane, row + 1, column), level_at(plane + 1, row + 1, column)});
            }
        }
    }
    return table;
}

}  // namespace

const Table& albedo_tables() {
    static const Table table = unpack(kernel::PLANES);
    return table;
}

const Table& albedo_tables_without_graphs() {
    static const Table table = unpack(kernel::PLANE_FRESNEL_RISE);
    return table;
}

}  // namespace equilux
