#pragma once

#include <filesystem>
#include <iosfwd>

#include "engine/checkpoint/identity.hpp"
#include "engine/film/film.hpp"

// The format is described in docs/checkpoints.md.

namespace equilux {

/// Replaces the file atomically and durably, or throws std::system_error and leaves it as it was.
/// The render may go on meanwhile: each tile is stored as it is at one moment, with its own list of samples.
void save_checkpoint(const std::filesystem::path& path, const PictureIdentity& identity, const Film& film);

/// Adds a checkpoint to an empty film. Throws InputError, saying
/// what differs or what is damaged, after which the film is of no use. Nothing large is allocated on the
/// file's word.
void read_checkpoint(std::istream& file, const PictureIdentity& identity, Film& film);

/// The file's version, or 0 if it is no checkpoint. The stream is left at its start.
int checkpoint_version(std::istream& file);

}  // namespace equilux
