#include "app/gui/notices.hpp"

#include <utility>

#include "app/common/process.hpp"

namespace equilux::gui {

namespace {

constexpr double notice_seconds = 5;
constexpr std::size_t notice_limit = 4;

}  // namespace

void Notices::tell(std::string text) {
    if (shown.size() >= notice_limit) shown.pop_front();
    shown.push_back({std::move(text), false, seconds_since_launch() + notice_seconds});
}

void Notices::complain(std::string text) {
    note("equilux: " + text);
    std::erase_if(shown, [&](const Notice& notice) { return notice.text == text; });
    tell(std::move(text));
    shown.back().error = true;
}

void Notices::attempt(const std::function<void()>& action) {
    try {
        action();
    } catch (const std::exception& error) {
        complain(error.what());
    }
}

void Notices::pass_on(const std::vector<std::string>& warnings) {
    for (const std::string& warning : warnings) {
        warn(warning);
        tell(warning);
    }
}

void Notices::drop_expired() {
    const double now = seconds_since_launch();
    std::erase_if(shown, [&](const Notice& notice) { return !notice.error && now > notice.expiry; });
}

}  // namespace equilux::gui
