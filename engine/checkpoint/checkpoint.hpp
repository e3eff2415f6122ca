#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <set>

#include "engine/checkpoint/identity.hpp"
#include "engine/film/film.hpp"

// The format is described in docs/checkpoints.md.

namespace equilux {

struct CheckpointHeader {
    std::uint32_t version = 0;
    TileGrid size;
    std::int32_t channels = 0;
    std::int32_t unit_exponent = 0;
    std::uint64_t capped_samples = 0;  ///< In version 1.
    NoiseScale display;                ///< Since version 2.
    PictureIdentity identity;
    SceneSources sources;  ///< These two since version 3.
    std::string release;
};

/// Whether a part of the scene may differ from the checkpoint's.
using PartExcuse = std::function<bool(const CheckpointHeader& saved, const std::string& part)>;

/// Replaces the file atomically and durably, or throws std::system_error and leaves it as it was.
/// The render may go on meanwhile: each tile is stored as it is at one moment, with its own list of samples.
void save_checkpoint(const std::filesystem::path& path, const PictureIdentity& identity, const Film& film,
                     SceneSources sources = {});

/// Adds a checkpoint to an empty film. Throws InputError, saying
/// what differs or what is damaged, after which the film is of no use. Nothing large is allocated on the
/// file's word. If it `takes_depth`, the checkpoint may have any.
CheckpointHeader read_checkpoint(std::istream& file, PictureIdentity identity, Film& film,
                                 const PartExcuse& is_excused = {}, bool takes_depth = false);

/// The names of the scene's parts in which two pictures differ.
std::set<std::string> differing_parts(const PictureIdentity& one, const PictureIdentity& other);

}  // namespace equilux
