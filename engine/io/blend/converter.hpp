#pragma once

#include <functional>
#include <optional>

#include "engine/io/blend/message.hpp"
#include "engine/system/child_process.hpp"

namespace equilux::blender {

/// A Blender that runs the extension's convert.py on one file. They share a temporary folder, which holds the
/// extension and each answer. If this process is killed, Blender sees its input end and removes the folder.
class Converter {
public:
    /// `format` is "blend", "usd" or "alembic". Throws InputError if there is no Blender.
    Converter(const std::filesystem::path& file, const std::string& format);

    /// Gives `take` each message of the answer but the last, which it returns. Throws InputError if Blender
    /// refuses, Interrupted after Ctrl-C, and std::runtime_error if Blender dies.
    Message ask(const Json& request, const std::function<void(const Message&)>& take = {});

private:
    struct Folder {
        Folder();
        Folder(const Folder&) = delete;
        Folder& operator=(const Folder&) = delete;
        ~Folder();

        std::filesystem::path path;
    };

    void await(const std::filesystem::path& answer) const;

    std::string program_;
    Folder folder_;
    std::optional<os::ChildProcess> blender_;
};

}  // namespace equilux::blender
