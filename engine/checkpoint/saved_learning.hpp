#pragma once

#include "engine/checkpoint/records.hpp"
#include "engine/film/film.hpp"

namespace equilux {

/// Leaves out the tables whose samples `film` holds in every tile.
void write_learning(RecordWriter& records, const LearningRecord& learning, const Film& film);
LearningRecord read_learning(RecordReader& records);

}  // namespace equilux
