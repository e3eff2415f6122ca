#include "engine/scene/scene_store.hpp"

#include <algorithm>

#include "engine/scene/names.hpp"

namespace equilux {

namespace {

std::vector<Item> items_in(const auto& names, Item::Kind kind, const std::string& name) {
    std::vector<Item> found;
    if (const auto items = names.find(name); items != names.end())
        std::ranges::copy_if(items->second, std::back_inserter(found),
                             [&](Item item) { return item.kind == kind; });
    return found;
}

}  // namespace

SceneStore::SceneStore(std::vector<PlacedModel> models, std::vector<ModelEdits> edits)
    : models_(std::move(models)), edits_(std::move(edits)) {
    edits_.resize(models_.size());
}

ModelEdits& SceneStore::edit(Item item) {
    pending_.insert(item.index);
    return edits_.at(item.index);
}

void SceneStore::apply_pending_edits() {
    // Placements that share a model and its edits go on sharing, and so stay instances of one another.
    std::map<std::shared_ptr<const Model>, std::size_t> last_edited;
    for (const std::size_t index : pending_) {
        ModelEdits& edits = edits_[index];
        const bool may_share = !edits.images;
        const auto [last, is_first] = last_edited.try_emplace(models_[index].model, index);
        const ModelEdits& other = edits_[last->second];
        if (!is_first && may_share && edits.objects == other.objects && edits.lights == other.lights &&
            edits.materials == other.materials) {
            models_[index].model = models_[last->second].model;
            edits.unedited = other.unedited;
            continue;
        }
        apply_edits(models_[index], edits);
        last->second = index;
        if (!may_share) last_edited.erase(last);
    }
    pending_.clear();
}

std::vector<PlacedModel> SceneStore::models() {
    apply_pending_edits();
    std::vector<PlacedModel> present;
    present.reserve(models_.size());
    std::ranges::copy_if(models_, std::back_inserter(present),
                         [](const PlacedModel& placed) { return placed.model != nullptr; });
    return present;
}

Item SceneStore::add(PlacedModel placed) {
    const Item item{Item::Kind::Model, models_.size()};
    models_.emplace_back();
    edits_.emplace_back();
    replace(item, std::move(placed));
    return item;
}

void SceneStore::replace(Item model, PlacedModel placed) {
    note_own_names(model.index, false);
    models_.at(model.index) = std::move(placed);
    edits_[model.index] = {};
    pending_.erase(model.index);
    note_own_names(model.index, true);
    numbered_names_.reset();
}

Transform SceneStore::transform(Item node) const {
    const auto& objects = edits_[node.index].objects;
    const auto edit = objects.find(node.part);
    if (edit != objects.end() && edit->second.transform) return *edit->second.transform;
    return placed(node).model->nodes[node.part].local_transform();
}

Placement SceneStore::placement(Item item) const {
    if (item.kind == Item::Kind::Model) return placed(item).placement;
    const auto& objects = edits_[item.index].objects;
    return objects.contains(item.part) ? objects.at(item.part).placement : Placement{};
}

void SceneStore::set_placement(Item item, const Placement& placement) {
    (item.kind == Item::Kind::Model ? models_[item.index].placement
                                    : edit(item).objects[item.part].placement) = placement;
}

const SceneLamp* SceneStore::light(Item node) const {
    if (const auto& lights = edits_[node.index].lights; lights.contains(node.part))
        return &lights.at(node.part);
    const Model& model = *placed(node).model;
    const int index = model.nodes[node.part].light;
    return index < 0 ? nullptr : &model.node_lights[index];
}

const MeshMaterial& SceneStore::material(Item item) const {
    const auto& materials = edits_[item.index].materials;
    if (const std::optional<MeshMaterial>& replacement = placed(item).material) return *replacement;
    return materials.contains(item.part) ? materials.at(item.part) : placed(item).model->materials[item.part];
}

void SceneStore::set_material(Item item, const MeshMaterial& material) {
    std::optional<MeshMaterial>& replacement = models_[item.index].material;
    (replacement ? *replacement : edit(item).materials[item.part]) = material;
}

const SharedList<TextureImage>& SceneStore::images(Item item) const {
    const auto& pending = edits_[item.index].images;
    return pending ? *pending : placed(item).model->images;
}

void SceneStore::index_names() {
    own_names_ = std::make_shared<Names>();
    for (std::size_t model = 0; model < models_.size(); ++model) note_own_names(model, true);
    numbered_names();
}

void SceneStore::note_own_names(std::size_t model, bool is_added) {
    if (!own_names_ || !models_[model].model) return;
    if (own_names_.use_count() > 1) own_names_ = std::make_shared<Names>(*own_names_);
    const auto note = [&](const std::string& name, Item item) {
        std::set<Item>& items = (*own_names_)[name];
        if (is_added) items.insert(item);
        if (!is_added) items.erase(item);
        if (items.empty()) own_names_->erase(name);
    };
    has_replacements_ |= models_[model].material.has_value();
    const Model& source = *models_[model].model;
    for (std::size_t node = 0; node < source.nodes.size(); ++node) {
        if (begins_object(source, node)) note(name_of_node(source, node), {Item::Kind::Node, model, node});
    }
    for (std::size_t material = 0; material < source.materials.size(); ++material)
        note(name_of_material(source, material), {Item::Kind::Material, model, material});
}

/// These depend on all the models, and are worked out again when one is added or removed.
const SceneStore::Names& SceneStore::numbered_names() const {
    if (numbered_names_) return *numbered_names_;
    std::vector<PlacedModel> present;
    std::vector<std::size_t> indices;
    for (std::size_t index = 0; index < models_.size(); ++index) {
        if (!models_[index].model) continue;
        present.push_back(models_[index]);
        indices.push_back(index);
    }
    const SceneObjects objects(present);
    const auto materials = names_of_materials(present);
    Names names;
    for (std::size_t number = 0; number < present.size(); ++number) {
        const Model& model = *present[number].model;
        for (std::size_t node = 0; node < model.nodes.size(); ++node) {
            const std::string& name = objects.names[objects.of_nodes[number][node]];
            if (begins_object(model, node) && name != name_of_node(model, node))
                names[name].insert({Item::Kind::Node, indices[number], node});
        }
        for (std::size_t part = 0; present[number].material && part < model.materials.size(); ++part)
            names[materials[number][part]].insert({Item::Kind::Material, indices[number], part});
    }
    return *(numbered_names_ = std::make_shared<const Names>(std::move(names)));
}

std::vector<Item> SceneStore::find_own(Item::Kind kind, const std::string& name) const {
    return items_in(*own_names_, kind, name);
}

std::vector<Item> SceneStore::find(Item::Kind kind, const std::string& name) const {
    std::vector<Item> found = find_own(kind, name);
    // A number is never given to an object if a file has that name, but a replacing material may have any.
    if (!found.empty() && (kind == Item::Kind::Node || !has_replacements_)) return found;
    for (const Item item : items_in(numbered_names(), kind, name)) {
        if (std::ranges::count(found, item) == 0) found.insert(std::ranges::upper_bound(found, item), item);
    }
    return found;
}

}  // namespace equilux
