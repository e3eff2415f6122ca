#include "app/common/old_forms.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "app/common/process.hpp"
#include "engine/options/values.hpp"

namespace equilux {

namespace {

constexpr std::ptrdiff_t form_length = 6;

bool is_number(const std::string& word) {
    return word.find_first_of("0123456789") != std::string::npos &&
           word.find_first_not_of("+-0123456789") == std::string::npos;
}

bool is_option(const std::string& word) {
    return word.starts_with('-') && !is_number(word);
}

int whole(const char* name, const std::string& word, int least, int most) {
    try {
        return static_cast<int>(parse_whole(word, least, most));
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", name, error.what()));
    }
}

}  // namespace

bool names_output(const std::string& word) {
    return word.starts_with("-o") || word == "--output" || word.starts_with("--output=");
}

void read_old_form(std::vector<std::string>& arguments, Options& options) {
    if (arguments.size() < 2 || !is_number(arguments[0]) || !is_number(arguments[1])) return;
    const std::ptrdiff_t count = std::ranges::find_if(arguments, is_option) - arguments.begin();
    if (count != form_length) {
        throw InputError(
            fmt::format("found {} arguments, expected the six of CPU GPU GROUP WIDTH HEIGHT SCENE or of "
                        "GPU GROUP KERNEL WIDTH HEIGHT SCENE",
                        count));
    }
    const bool names_kernel = !is_number(arguments[2]);
    const bool gpu = whole("GPU", arguments[names_kernel ? 0 : 1], 0, 1) == 1;
    const bool cpu = names_kernel ? !gpu : whole("CPU", arguments[0], 0, 1) == 1;
    if (!cpu && !gpu) throw InputError("CPU and GPU are both 0, so nothing would render");
    options.devices.names = {cpu && gpu ? "all" : gpu ? "gpu" : "cpu"};
    options.expects_gpu = gpu;
    options.gpu_work_group = whole("GROUP", arguments[names_kernel ? 1 : 2], 0, 1 << 20);
    const std::string size = fmt::format("{}x{}", whole("WIDTH", arguments[3], 1, image_side_limit),
                                         whole("HEIGHT", arguments[4], 1, image_side_limit));
    std::string scene = arguments[5];
    std::ranges::replace(scene, '\\', '/');
    if (names_kernel) note(fmt::format("equilux: {} is ignored: the kernels are built in", arguments[2]));

    arguments.erase(arguments.begin(), arguments.begin() + form_length);
    const bool headless = std::ranges::any_of(arguments, names_output);
    arguments.insert(arguments.begin(), {"--size", size, scene});
    if (headless) arguments.insert(arguments.begin(), "render");
}

}  // namespace equilux
