#include "engine/io/graph_file.hpp"

#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "engine/base/error.hpp"
#include "engine/graph/graph_json.hpp"
#include "engine/io/images/image_set.hpp"
#include "engine/io/import.hpp"

namespace equilux {

namespace {

constexpr std::uintmax_t graph_file_limit = 64 << 20;
constexpr int deepest_nesting = 16;

nlohmann::json parse_graph_text(const std::string& text) try {
    using Event = nlohmann::json::parse_event_t;
    std::vector<std::set<std::string>> keys;
    std::size_t objects = 0;
    const auto check = [&](int depth, Event event, const nlohmann::json& value) {
        // The parser takes quadratic time in the number of objects, and much memory for each level.
        if (event == Event::object_start && ++objects > graph_node_limit + 2)
            throw InputError(fmt::format("it has more nodes than the limit of {}", graph_node_limit));
        if (depth > deepest_nesting) throw InputError("it is nested more deeply than a graph is");
        if (event == Event::object_start) keys.emplace_back();
        if (event == Event::object_end) keys.pop_back();
        if (event == Event::key && !keys.back().insert(value).second)
            throw InputError(fmt::format("found {} twice, expected each name once", value.dump()));
        return true;
    };
    return nlohmann::json::parse(text, check, true, true);
} catch (const nlohmann::json::exception& error) {
    const std::string_view cause = error.what();
    throw InputError(fmt::format("it is not JSON in UTF-8:{:.200}", cause.substr(cause.find(']') + 1)));
}

}  // namespace

ShaderGraph GraphFiles::read(const std::filesystem::path& path) {
    std::error_code fault;
    const std::uintmax_t size = std::filesystem::file_size(path, fault);
    if (fault) throw InputError("cannot read it: " + fault.message());
    if (size > graph_file_limit) throw InputError("it is over the limit of 64 MiB");
    std::vector files{path};
    const auto find = [&](const std::string& name) {
        const std::optional<std::filesystem::path> found = find_referenced_file(path, name);
        if (!found)
            throw InputError(fmt::format("cannot find the file {}", (path.parent_path() / name).string()));
        return files.emplace_back(std::filesystem::absolute(*found));
    };
    const auto image = [&](const std::string& name) {
        const std::filesystem::path file = find(name);
        if (!images_[file]) images_[file] = std::make_shared<const TextureImage>(load_texture_image(file));
        return images_[file];
    };
    const auto profile = [&](const std::string& name) { return read_input(find(name)); };
    ShaderGraph graph = graph_from_json(parse_graph_text(read_input(path)), image, profile);
    graph.files = std::move(files);
    return graph;
}

std::shared_ptr<const ShaderGraph> GraphFiles::load(const std::filesystem::path& path) try {
    const std::filesystem::path file = std::filesystem::absolute(path);
    if (!graphs_[file]) graphs_[file] = compile_graph(read(file));
    return graphs_[file];
} catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
}

}  // namespace equilux
