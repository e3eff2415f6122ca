#include "tests/devices/runs.hpp"

#include <nlohmann/json.hpp>

#include "engine/base/files.hpp"
#include "tests/support/pictures.hpp"

namespace equilux::test {

Run run_on_pocl(const Arguments& arguments, Variables variables, const Arguments& launcher) {
    variables.insert({{"OCL_ICD_VENDORS", "pocl.icd"},
                      {"POCL_MAX_PTHREAD_COUNT", "2"},
                      {"OPENCL_LAYERS", FAULT_LAYER},
                      {"OCL_ICD_FILENAMES", std::nullopt}});
    Command command = equilux_command(arguments, variables);
    command.words.insert(command.words.begin(), launcher.begin(), launcher.end());
    return {run(command)};
}

FlatJson::FlatJson(const std::string& text) {
    const nlohmann::json flat = nlohmann::json::parse(text).flatten();
    for (const auto& [pointer, value] : flat.items())
        values_[pointer] = value.is_string() ? value.get<std::string>() : value.dump();
}

std::vector<std::string> FlatJson::items(const std::string& pointer) const {
    std::vector<std::string> found;
    for (;;) {
        const std::string item = pointer + '/' + std::to_string(found.size());
        const auto first = values_.lower_bound(item + '/');
        if (first == values_.end() || !first->first.starts_with(item + '/')) return found;
        found.push_back(item);
    }
}

Run run_json(Arguments arguments, const Variables& variables, const Arguments& launcher) {
    arguments.emplace_back("--json");
    Run result = run_on_pocl(arguments, variables, launcher);
    if (!result.out.empty()) result.json = FlatJson(result.out);
    return result;
}

Run run_render(Arguments arguments, const Variables& variables, const Arguments& launcher) {
    const TemporaryFolder folder;
    const std::filesystem::path picture = folder / "picture.pfm", report = folder / "report.json";
    arguments.insert(arguments.begin(), {"render", "-o", picture, "--report", report, "--size", "100x70",
                                         "--spp", "32", "--cpu-split", "none"});
    Run result = run_on_pocl(arguments, variables, launcher);
    if (exists(report)) result.json = FlatJson(read_file(report));
    if (exists(picture)) {
        result.picture = std::to_string(std::hash<std::string>{}(read_file(picture)));
        result.brightness = mean_of(read_pfm(picture));
    }
    return result;
}

Variables fake_gpus(int gpus) {
    std::string drivers = "pthread";
    for (int gpu = 0; gpu < gpus; ++gpu) drivers += " pthread";
    return {{"POCL_DEVICES", drivers}, {"FAKE_GROUP_LIMIT", "100"}, {"FAKE_GPUS", std::to_string(gpus)}};
}

Variables FakeSystem::variables(Variables others) const {
    others.insert({{"LD_PRELOAD", FAKE_ROOT_LIBRARY}, {"FAKE_ROOT", root.path()}});
    return others;
}

}  // namespace equilux::test
