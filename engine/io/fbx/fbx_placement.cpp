// The order of the steps is that of "Computing Transformation Matrices" in the FBX SDK's guide.

#include "engine/io/fbx/fbx_placement.hpp"

#include <algorithm>
#include <array>

#include "engine/io/interchange/model_builder.hpp"

namespace equilux::fbx {

namespace {

constexpr std::string_view lcl_translation = "Lcl Translation", lcl_rotation = "Lcl Rotation",
                           lcl_scaling = "Lcl Scaling";

Transform axes_of_file(const Document& document) {
    std::array<Vec3, 3> images{};
    for (const auto& [name, usual, image] :
         {std::tuple{"CoordAxis", 0, Vec3{1, 0, 0}}, {"UpAxis", 1, {0, 1, 0}}, {"FrontAxis", 2, {0, 0, 1}}}) {
        const double axis = document.settings().number(name, usual);
        const double sign = document.settings().number(std::string(name) + "Sign", 1) < 0 ? -1 : 1;
        images[axis == 1 ? 1 : axis == 2 ? 2 : 0] = image * (sign * document.metres_per_unit());
    }
    const Transform axes{images[0], images[1], images[2], {}};
    return axes.is_invertible() ? axes
                                : Placement{.scale = Vec3{1, 1, 1} * document.metres_per_unit()}.transform();
}

void append_fixed(Track& track, TransformStep step, Vec3 numbers) {
    track.steps.push_back(step);
    track.numbers.insert(track.numbers.end(), {numbers.x, numbers.y, numbers.z});
}

void append_offset(Track& track, Vec3 offset) {
    if (offset != Vec3{}) append_fixed(track, TransformStep::Translate, offset);
}

void append_property(Track& track, TransformStep step, const Object& model, std::string_view property,
                     Take& take) {
    track.steps.push_back(step);
    take.append_three(track, model, property, property == lcl_scaling ? 1 : 0);
}

/// The pre-rotation, the rotation and the inverse of the post-rotation; or the inverse of all that.
void append_rotation(Track& track, const Object& model, Take& take, bool is_inverse) {
    const bool is_active =
        model.number("RotationActive", 1) != 0 && model.number("RotationSpaceForLimitOnly", 0) == 0;
    // Each has the axis that turns last first.
    constexpr std::array<std::array<int, 3>, 6> orders{
        {{2, 1, 0}, {1, 2, 0}, {0, 2, 1}, {2, 0, 1}, {1, 0, 2}, {0, 1, 2}}};
    const double order = is_active ? model.number("RotationOrder", 0) : 0;
    struct Turn {
        std::string_view property;
        int axis;
        double sign;
    };
    std::vector<Turn> turns;
    for (int axis = 2; axis >= 0 && is_active; --axis) turns.push_back({"PreRotation", axis, 1});
    for (const int axis : orders[order >= 0 && order < 6 ? static_cast<int>(order) : 0])
        turns.push_back({lcl_rotation, axis, 1});
    for (int axis = 0; axis < 3 && is_active; ++axis) turns.push_back({"PostRotation", axis, -1});
    if (is_inverse) std::ranges::reverse(turns);
    for (const auto& [property, axis, sign] : turns) {
        if (take.number(model, property, 0, axis) == 0 && !take.varies(model, property)) continue;
        track.steps.push_back(TransformStep::Rotate);
        for (int i = 0; i < 3; ++i) track.numbers.push_back(i != axis ? 0 : is_inverse ? -sign : sign);
        take.append(track, model, property, 0, axis);
    }
}

/// How many nodes Assimp, which release 0.2 read these files with, made of a model's transform. The second is
/// how many more it put before the model's children.
std::array<std::size_t, 2> transform_node_counts(const Object& model) {
    const auto count = [&](std::initializer_list<std::string_view> properties, Vec3 usual = {}) {
        return static_cast<std::size_t>(std::ranges::count_if(properties, [&](std::string_view property) {
            const Vec3 change = model.vector(property, usual) - usual;
            return dot(change, change) > 1e-6;
        }));
    };
    const std::size_t geometric =
        count({"GeometricTranslation", "GeometricRotation"}) + count({"GeometricScaling"}, {1, 1, 1});
    const std::size_t unusual = geometric + 2 * count({"RotationPivot", "ScalingPivot"}) +
                                count({"RotationOffset", "ScalingOffset", "PreRotation", "PostRotation"});
    return {unusual == 0
                ? 1
                : 1 + unusual + count({lcl_translation, lcl_rotation}) + count({lcl_scaling}, {1, 1, 1}),
            geometric};
}

}  // namespace

Transform geometric_transform(const Object& model) {
    return Placement{model.vector("GeometricScaling", {1, 1, 1}), model.vector("GeometricRotation"),
                     model.vector("GeometricTranslation")}
        .transform();
}

Hierarchy::Hierarchy(const Document& document) : axes_(axes_of_file(document)) {
    for (const Object* model : document.root().inputs("Model")) add_tree(*model, document.import());
    const auto is_parent = [](const Connection& link) {
        return link.property.empty() && link.object->kind() == "Model";
    };
    const auto is_model = [&](const Object& object) { return object.kind() == "Model"; };
    for (const Object& object : document.objects()) {
        // A bone may be connected to nothing but its skin.
        if (is_model(object) && !object.destinations.empty() &&
            std::ranges::none_of(object.destinations, is_parent))
            add_tree(object, document.import());
    }
    for (const Object& object : document.objects()) {
        if (is_model(object) && !indices_.contains(&object) && !object.inputs("Geometry").empty())
            document.import().warn_about("node", object.name, 0,
                                         "nodes that are not connected to the scene are left out");
    }
}

void Hierarchy::add_tree(const Object& top, Import& import) {
    struct Pending {
        Entry entry;
        std::size_t depth = 0;
    };
    for (std::vector<Pending> pending{{{&top}}}; !pending.empty();) {
        auto [entry, depth] = pending.back();
        pending.pop_back();
        const auto index = static_cast<int>(entries_.size());
        if (const auto [known, is_new] = indices_.emplace(entry.model, index); !is_new) {
            if (entries_[known->second].parent != entry.parent && depth > 0)
                import.warn_about("node", entry.model->name, 0,
                                  "a node with several parents stands only under the first");
            continue;
        }
        if (depth > node_depth_limit) import.fail("its nodes are nested deeper than the limit of 1000");
        // 0 takes the parent's scale along its own axes, 1 is the usual product, and 2 leaves the parent's
        // out.
        const double inheritance = entry.model->number("InheritType", 1);
        entry.has_plain_scale = entry.parent < 0 || (inheritance != 0 && inheritance != 2);
        if (!entry.has_plain_scale)
            entry.scale_source = inheritance == 0 ? entry.parent : entries_[entry.parent].scale_source;
        const auto [own, before_children] = transform_node_counts(*entry.model);
        entry.rank += own;
        entries_.push_back(entry);
        std::vector<const Object*> children = entry.model->inputs("Model");
        std::ranges::reverse(children);
        for (const Object* child : children)
            pending.push_back({{child, index, entry.rank + before_children}, depth + 1});
    }
}

std::vector<const Object*> Hierarchy::scale_chain(int index) const {
    std::vector<const Object*> chain;
    for (; index >= 0; index = entries_[index].scale_source) chain.push_back(entries_[index].model);
    return chain;
}

bool Hierarchy::is_moved_by(int index, const Take& take) const {
    const Entry& entry = entries_[index];
    const auto is_animated = [&](std::string_view property) { return take.animates(*entry.model, property); };
    const auto is_scaled = [&](const Object* model) { return take.animates(*model, lcl_scaling); };
    return std::ranges::any_of(std::array{lcl_translation, lcl_rotation, lcl_scaling}, is_animated) ||
           (!entry.has_plain_scale && std::ranges::any_of(scale_chain(entry.parent), is_scaled));
}

/// The usual product ends with R S. This goes on with S^-1 R^-1, which keeps the node's place, and then with
/// P^-1 R Q S, where P is the parent's scale and Q is the one that the node takes instead.
void Hierarchy::append_inherited_scale(Track& track, int index, Take& take) const {
    const Entry& entry = entries_[index];
    const auto append_chain = [&](Track& to, TransformStep step, int first) {
        Vec3 fixed{1, 1, 1};
        for (const Object* model : scale_chain(first)) {
            if (take.varies(*model, lcl_scaling)) {
                append_property(to, step, *model, lcl_scaling, take);
                continue;
            }
            fixed = {fixed.x * take.number(*model, lcl_scaling, 1, 0),
                     fixed.y * take.number(*model, lcl_scaling, 1, 1),
                     fixed.z * take.number(*model, lcl_scaling, 1, 2)};
        }
        append_fixed(to, step, fixed);
    };
    Track both;
    append_chain(both, TransformStep::Scale, entry.parent);
    append_chain(both, TransformStep::Scale, entry.scale_source);
    if (both.inputs.empty() && std::ranges::count(both.numbers, both.numbers[0]) == std::ssize(both.numbers))
        return;
    append_property(track, TransformStep::Unscale, *entry.model, lcl_scaling, take);
    append_rotation(track, *entry.model, take, true);
    append_chain(track, TransformStep::Unscale, entry.parent);
    append_rotation(track, *entry.model, take, false);
    append_chain(track, TransformStep::Scale, entry.scale_source);
    append_property(track, TransformStep::Scale, *entry.model, lcl_scaling, take);
}

Track Hierarchy::placement(int index, Take& take) const {
    const Object& model = *entries_[index].model;
    Track track{.kind = TrackKind::Steps, .index = index};
    if (entries_[index].parent < 0) append_matrix(axes_, track.steps, track.numbers);
    const Vec3 rotation_pivot = model.vector("RotationPivot"), scaling_pivot = model.vector("ScalingPivot");
    append_property(track, TransformStep::Translate, model, lcl_translation, take);
    append_offset(track, model.vector("RotationOffset") + rotation_pivot);
    append_rotation(track, model, take, false);
    append_offset(track, model.vector("ScalingOffset") + scaling_pivot - rotation_pivot);
    append_property(track, TransformStep::Scale, model, lcl_scaling, take);
    append_offset(track, scaling_pivot * -1);
    if (!entries_[index].has_plain_scale) append_inherited_scale(track, index, take);
    return track;
}

}  // namespace equilux::fbx
