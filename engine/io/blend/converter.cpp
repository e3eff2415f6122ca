#include "engine/io/blend/converter.hpp"

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <random>
#include <thread>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/system/process.hpp"

namespace equilux::embedded {
extern const std::string_view blender_extension;
}

namespace equilux::blender {

namespace {

namespace fs = std::filesystem;

constexpr std::string_view how_to_get_blender =
    "Install Blender 4.2 or later from https://www.blender.org/download/, and put it on the PATH or set "
    "EQUILUX_BLENDER to its program. That may also name a Python that has had: pip install bpy";

/// Each of the embedded files starts with a line that names it.
void unpack_extension(const fs::path& package) {
    constexpr std::string_view marker = "#line 1 \"";
    fs::create_directory(package);
    for (std::string_view rest = embedded::blender_extension; !rest.empty();) {
        rest.remove_prefix(marker.size());
        const std::size_t start = rest.find('\n') + 1, end = std::min(rest.find(marker), rest.size());
        const fs::path path = package / rest.substr(0, rest.find('"'));
        std::ofstream file(path, std::ios::binary);
        if (!(file << rest.substr(start, end - start) << std::flush))
            throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
        rest.remove_prefix(end);
    }
}

std::string last_line_of(const fs::path& log) {
    std::ifstream file(log);
    std::string last;
    for (std::string line; std::getline(file, line);) {
        if (line.find_first_not_of(" \r") != std::string::npos) last = line;
    }
    constexpr std::size_t longest = 300;
    return last.substr(0, longest);
}

class MessageFile {
public:
    explicit MessageFile(const fs::path& path) : file_(path, std::ios::binary), left_(fs::file_size(path)) {}

    bool has_more() const { return left_ > 0; }

    Message next() {
        std::uint64_t length = 0;
        std::ranges::copy(read(sizeof length), reinterpret_cast<std::byte*>(&length));
        const std::vector<std::byte> text = read(length);
        Message message{Json::parse(std::string_view(reinterpret_cast<const char*>(text.data()), length))};
        for (const Json& array : message.header.at("arrays"))
            message.arrays[array.at("name")] = read(array.at("bytes"));
        return message;
    }

private:
    std::vector<std::byte> read(std::uint64_t count) {
        std::vector<std::byte> bytes(std::min(count, left_));
        if (count > left_ || !file_.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)))
            throw std::runtime_error("Blender's answer is cut short");
        left_ -= count;
        return bytes;
    }

    std::ifstream file_;
    std::uint64_t left_;
};

}  // namespace

Converter::Folder::Folder() {
    std::random_device random;
    do {
        path = fs::absolute(fs::temp_directory_path()) / fmt::format("equilux-blender-{:08x}", random());
    } while (!fs::create_directory(path));
    fs::permissions(path, fs::perms::owner_all);
}

Converter::Folder::~Folder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
}

Converter::Converter(const fs::path& file, const std::string& format) {
    const char* named = std::getenv("EQUILUX_BLENDER");
    const bool is_named = named != nullptr && *named != 0;
    program_ = is_named ? named : "blender";
    const fs::path package = folder_.path / "equilux_extension";
    unpack_extension(package);
    const std::string folder = folder_.path.string();
    // One command line serves both. Blender takes -b -P as "in the background, run this". To Python they are
    // harmless flags, and what follows the script is the script's.
    const os::ChildProcess::Launch launch{
        program_,
        {"-b", "-P", (package / "convert_main.py").string(), "--factory-startup", "--disable-autoexec"},
        {{"EQUILUX_FILE", fs::absolute(file).string()},
         {"EQUILUX_FORMAT", format},
         {"TMPDIR", folder},
         {"TEMP", folder}},
        folder_.path / "log"};
    try {
        blender_.emplace(launch);
    } catch (const std::system_error& error) {
        const bool is_absent = !is_named && error.code() == std::errc::no_such_file_or_directory;
        throw InputError(fmt::format(
            "it is read by Blender, and {}. {}",
            is_absent ? "there is no blender on the PATH"
                      : fmt::format("{}'{}' cannot be run: {}", is_named ? "EQUILUX_BLENDER's " : "",
                                    program_, error.code().message()),
            how_to_get_blender));
    }
}

void Converter::await(const fs::path& answer) const {
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
        if (os::stop_signal_exit_code() != 0) throw Interrupted();
        const std::optional<std::string> ending = blender_->ending();
        if (fs::exists(answer)) return;
        if (!ending) continue;
        const std::string line = last_line_of(folder_.path / "log");
        const std::string cause =
            fmt::format("'{}' {}{}", program_, *ending, line.empty() ? "" : ", after printing: " + line);
        if (fs::exists(folder_.path / "started")) throw std::runtime_error("Blender failed: " + cause);
        throw InputError(fmt::format("Blender did not start: {}. {}", cause, how_to_get_blender));
    }
}

Message Converter::ask(const Json& request, const std::function<void(const Message&)>& take) {
    const fs::path answer = folder_.path / "answer";
    blender_->write(request.dump() + '\n');
    await(answer);
    Message last;
    for (MessageFile file(answer); file.has_more();) {
        last = file.next();
        if (file.has_more() && take) take(last);
    }
    fs::remove(answer);
    if (last.header.at("kind") == "error") throw InputError(last.header.at("text").get<std::string>());
    return last;
}

}  // namespace equilux::blender
