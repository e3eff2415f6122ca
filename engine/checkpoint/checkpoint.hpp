#pragma once

#include <filesystem>
#include <iosfwd>
#include <optional>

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

/// The names of the scene's parts in which two pictures differ, for a message.
std::string differing_parts(const PictureIdentity& one, const PictureIdentity& other);

/// The picture that a checkpoint says it holds. Nothing if that cannot be read. The stream is left at its
/// start.
std::optional<PictureIdentity> saved_identity(std::istream& file);

/// The file's version, or 0 if it is no checkpoint. The stream is left at its start.
int checkpoint_version(std::istream& file);

}  // namespace equilux
