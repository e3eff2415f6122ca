#pragma once

#include "engine/pack/table.hpp"

namespace equilux {

/// What scripts/make-albedo-tables worked out, laid out for kernels/closure/albedo_tables.cl.
const Table& albedo_tables();
/// Their first half, since only shader graphs read the rest.
const Table& albedo_tables_without_graphs();

}  // namespace equilux
