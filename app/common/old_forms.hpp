#pragma once

#include "app/common/options.hpp"

namespace equilux {

/// If the arguments begin with one of SmallptGPU's two positional forms, moves what that says into `options`
/// and leaves today's arguments for the rest. Throws InputError.
void read_old_form(std::vector<std::string>& arguments, Options& options);

/// Whether the word is -o or --output, with or without its file.
bool names_output(const std::string& word);

}  // namespace equilux
