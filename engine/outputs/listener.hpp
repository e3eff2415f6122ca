#pragma once

#include <functional>
#include <string>

#include "engine/render/status.hpp"

namespace equilux {

enum class MessageKind {
    Detail,   ///< Of interest only to someone who is watching.
    Notice,   ///< An earlier warning no longer holds.
    Warning,  ///< The picture is made as asked, but something is amiss.
    Failure,  ///< Something that was asked for was not done. The rest goes on.
};

/// How a front end follows a render. Both are called on the thread that called the session.
struct Listener {
    /// Called about ten times a second. Returning false ends the render, and the picture so far is kept.
    std::function<bool(const RenderStatus&)> on_progress = [](const RenderStatus&) { return true; };
    std::function<void(MessageKind, const std::string&)> on_message = [](MessageKind, const std::string&) {};
};

}  // namespace equilux
