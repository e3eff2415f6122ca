#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <span>

#include "engine/pack/packed_scene.hpp"

namespace equilux {

inline kernel::float4 to_float4(Vec3 vector, double last = 0) {
    return {static_cast<float>(vector.x), static_cast<float>(vector.y), static_cast<float>(vector.z),
            static_cast<float>(last)};
}

inline Vec3 to_vec3(kernel::float4 row) {
    return {row.x, row.y, row.z};
}

inline std::array<kernel::float4, 3> matrix_rows(const Transform& map) {
    return {to_float4({map.x.x, map.y.x, map.z.x}, map.origin.x),
            to_float4({map.x.y, map.y.y, map.z.y}, map.origin.y),
            to_float4({map.x.z, map.y.z, map.z.z}, map.origin.z)};
}

inline bool emits(const Sphere& sphere) {
    return !sphere.emission().is_black();
}

inline kernel::float4 emission_row(Rgb emission, const PackedScene& packed) {
    return to_float4(Vec3{emission.r, emission.g, emission.b} * std::ldexp(1.0, -packed.exponent));
}

inline double brightness(kernel::float4 colour) {
    return (double{colour.x} + colour.y + colour.z) / 3;
}

/// Along its normal, and twice its area long.
inline Vec3 area_vector(const kernel::Triangle& triangle) {
    return cross(to_vec3(triangle.b) - to_vec3(triangle.a), to_vec3(triangle.c) - to_vec3(triangle.a));
}

/// Pads to a whole row.
template <typename Value>
void append_all(Table& table, std::span<Value> values) {
    if (values.empty()) return;
    Rows& rows = table.edit(table.size());
    const std::size_t end = rows.size();
    rows.resize(end + (values.size_bytes() + sizeof(kernel::float4) - 1) / sizeof(kernel::float4));
    std::memcpy(rows.data() + end, values.data(), values.size_bytes());
}

/// For a table of records of one type. Returns the new record's index.
template <typename Record>
std::uint32_t append(Table& table, const Record& record) {
    append_all(table, std::span(&record, 1));
    return static_cast<std::uint32_t>(table.size() * sizeof(kernel::float4) / sizeof(Record) - 1);
}

template <typename Record>
std::span<const Record> records(const Table& table) {
    return {reinterpret_cast<const Record*>(table.data()),
            table.size() * sizeof(kernel::float4) / sizeof(Record)};
}

/// As records(), to be changed. A table that is shared becomes a new version.
template <typename Record>
std::span<Record> edit_records(Table& table) {
    return {reinterpret_cast<Record*>(table.edit().data()), records<Record>(table).size()};
}

/// Only some of them, which spares the copying and uploading of the rest.
template <typename Record>
std::span<Record> edit_records(Table& table, std::size_t first, std::size_t count = 1) {
    constexpr std::size_t rows_each = sizeof(Record) / sizeof(kernel::float4);
    return {reinterpret_cast<Record*>(table.edit(RowRange{first * rows_each, count * rows_each}).data()),
            count};
}

inline const kernel::CompactMaterial& material_of_sphere(const Tables& tables, std::size_t sphere) {
    return records<kernel::CompactMaterial>(tables.sphere_materials)[sphere];
}

/// The mean, if it has a texture.
inline kernel::float4 emission_of_sphere(const Tables& tables, std::size_t sphere) {
    const kernel::CompactMaterial& material = material_of_sphere(tables, sphere);
    if (material.kind != kernel::KIND_EMITTER && material.kind != kernel::KIND_RECORD) return {};
    return {material.red, material.green, material.blue};
}

/// The kernels' media are ordinary ones: see Medium.
inline float absorption_of(const Medium& medium) {
    return medium.scattering + medium.absorption;
}

}  // namespace equilux
