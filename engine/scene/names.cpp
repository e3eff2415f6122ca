#include "engine/scene/names.hpp"

#include <map>

#include <fmt/core.h>

namespace equilux {

namespace {

void number_repeats(std::vector<std::string>& names) {
    // How often each has been met. A name that a file gives is never taken for a repeat of another.
    std::map<std::string, int> uses;
    for (const std::string& name : names) uses.emplace(name, 0);
    for (std::string& name : names) {
        int& count = uses[name];
        if (count++ == 0) continue;
        const auto numbered = [&] { return fmt::format("{}.{:03}", name, count - 1); };
        while (!uses.emplace(numbered(), 1).second) ++count;
        name = numbered();
    }
}

}  // namespace

std::string name_of_node(const Model& model, std::size_t node) {
    const bool is_part = model.first_part > 0 && node >= model.first_part;
    if (!model.nodes[node].name.empty()) return model.nodes[node].name;
    return fmt::format("node.{}", is_part ? static_cast<std::size_t>(model.nodes[node].parent) : node);
}

std::string name_of_material(const Model& model, std::size_t material) {
    const std::string& name = model.materials[material].name;
    return name.empty() ? fmt::format("material.{}", material) : name;
}

std::vector<std::vector<std::string>> names_of_materials(const std::vector<PlacedModel>& models) {
    std::vector<std::string> files;
    files.reserve(models.size());
    for (const PlacedModel& placed : models) files.push_back(placed.model->path.stem().string());
    number_repeats(files);
    std::vector<std::vector<std::string>> all;
    for (const auto& [model, placement, material] : models) {
        const std::string& file = files[all.size()];
        std::vector<std::string>& names = all.emplace_back();
        for (std::size_t i = 0; i < model->materials.size(); ++i)
            names.push_back(!material                ? name_of_material(*model, i)
                            : material->name.empty() ? file
                                                     : material->name);
    }
    return all;
}

bool begins_object(const Model& model, std::size_t node) {
    const int parent = model.nodes[node].parent;
    return parent < 0 || name_of_node(model, parent) != name_of_node(model, node);
}

SceneObjects::SceneObjects(const std::vector<PlacedModel>& models) {
    const auto add = [&](std::string name) {
        names.push_back(std::move(name));
        return static_cast<std::uint32_t>(names.size() - 1);
    };
    for (const PlacedModel& placed : models) {
        const Model& model = *placed.model;
        std::vector<std::uint32_t>& objects = of_nodes.emplace_back();
        for (std::size_t node = 0; node < model.nodes.size(); ++node)
            objects.push_back(begins_object(model, node) ? add(name_of_node(model, node))
                                                         : objects[model.nodes[node].parent]);
    }
    editable_count = names.size();
    for (std::vector<std::uint32_t>& objects : of_nodes) {
        if (objects.empty()) objects.push_back(add("mesh"));
    }
    number_repeats(names);
}

}  // namespace equilux
