#pragma once

#include <cstddef>

#include "kernels/tables.h"

/// Each table's place in Tables::all(), under its own name.
namespace equilux::table_index {

#define TABLE_INDEX(Record, name) name,
enum : std::size_t { FOR_EACH_TABLE(TABLE_INDEX) };  // NOLINT(readability-identifier-naming)
#undef TABLE_INDEX

}  // namespace equilux::table_index
