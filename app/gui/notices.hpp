#pragma once

#include <functional>
#include <list>
#include <string>
#include <vector>

namespace equilux::gui {

struct Notice {
    std::string text;
    bool error = false;  ///< It stays until it is dismissed, or a scene is read.
    double expiry = 0;
};

/// The messages that float over the picture.
class Notices {
public:
    void tell(std::string text);
    void complain(std::string text);
    /// Complains of whatever the action throws.
    void attempt(const std::function<void()>& action);
    /// Tells each, in the terminal too.
    void pass_on(const std::vector<std::string>& warnings);
    void drop_expired();

    std::list<Notice> shown;
};

}  // namespace equilux::gui
