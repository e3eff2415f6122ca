#pragma once

#include <stdexcept>

namespace equilux {

/// The user's scene or option is wrong. The message gives the place and the cause; programs exit with 2.
/// Any other exception means that the run failed.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace equilux
