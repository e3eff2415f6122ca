#pragma once

#include <stdexcept>

namespace equilux {

/// The user's scene or option is wrong. The message gives the place and the cause; programs exit with 2.
/// Any other exception means that the run failed.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Ctrl-C, or a signal like it, came during a wait for another program.
class Interrupted : public std::runtime_error {
public:
    Interrupted() : std::runtime_error("interrupted") {}
};

}  // namespace equilux
