#include "engine/io/fbx/fbx_animations.hpp"

#include <algorithm>
#include <bit>

#include "engine/io/interchange/curves.hpp"

namespace equilux::fbx {

namespace {

/// As the FBX SDK's FbxAnimCurveDef numbers them.
enum KeyFlag : std::uint32_t {
    Constant = 0x2,
    Cubic = 0x8,
    ConstantFromNext = 0x100,
    TensionContinuityBias = 0x200,
    UserTangent = 0x400,
    Clamped = 0x1000,
    TimeIndependent = 0x2000,
    NoOvershoot = 0x4000,
    WeightedOut = 0x1000000,
    WeightedNextIn = 0x2000000,
};

struct KeyAttributes {
    std::uint32_t flags = 0;
    /// Its slope going out, the next key's coming in, and their weights; or its tension, continuity and bias.
    std::array<float, 3> data{};
};

/// Runs of keys share their attributes.
std::vector<KeyAttributes> attributes_of(const RecordFile& file, const Object& curve, std::size_t count) {
    const std::vector<double> flags = file.numbers(curve.child("KeyAttrFlags")),
                              runs = file.numbers(curve.child("KeyAttrRefCount"));
    const std::vector<double> data = file.numbers(curve.child("KeyAttrDataFloat"));
    const auto bits = [](double number) {
        return static_cast<std::uint32_t>(is_moderate(number) ? static_cast<std::int64_t>(number) : 0);
    };
    // Since 7.2 a text file has the floats' bits, as integers.
    const bool holds_bits =
        file.is_text() &&
        file.root().child("FBXHeaderExtension").child("FBXVersion").value().integer >= 7200 &&
        std::ranges::all_of(data, [](double number) { return number == std::trunc(number); });
    std::vector<KeyAttributes> all;
    for (std::size_t run = 0; run < std::min({flags.size(), runs.size(), data.size() / 4}); ++run) {
        KeyAttributes attributes{bits(flags[run])};
        for (std::size_t i = 0; i < attributes.data.size(); ++i)
            attributes.data[i] = holds_bits ? std::bit_cast<float>(bits(data[4 * run + i]))
                                            : static_cast<float>(data[4 * run + i]);
        all.resize(std::min<std::size_t>(count, all.size() + bits(runs[run])), attributes);
    }
    all.resize(count);
    return all;
}

/// The slopes, in and out, of a key whose file leaves them to be worked out from its neighbours.
std::array<double, 2> automatic_slopes(std::span<const CurveKey> keys, std::size_t i,
                                       const KeyAttributes& attributes) {
    const CurveKey &before = keys[i - (i > 0 ? 1 : 0)], &key = keys[i],
                   &after = keys[std::min(i + 1, keys.size() - 1)];
    const auto slope = [](const CurveKey& from, const CurveKey& to) {
        return to.time > from.time ? (to.value - from.value) / (to.time - from.time) : 0;
    };
    const double left = slope(before, key), right = slope(key, after);
    const bool is_end = &before == &key || &after == &key;
    if ((attributes.flags & TensionContinuityBias) != 0) {
        // Kochanek and Bartels (1984).
        const auto [tension, continuity, bias] = attributes.data;
        const auto mixed = [&, t = tension, b = bias](double c) {
            return (is_end ? 1 : 0.5) * (1 - t) * ((1 + b) * (1 + c) * left + (1 - b) * (1 - c) * right);
        };
        return {mixed(-continuity), mixed(continuity)};
    }
    double both = slope(before, after);
    if ((attributes.flags & TimeIndependent) == 0 && !is_end && after.time > before.time)
        both = (both + std::lerp(left, right, (key.time - before.time) / (after.time - before.time))) / 2;
    if ((attributes.flags & Clamped) != 0 && (is_end ? both : left * right) == 0) both = 0;
    if ((attributes.flags & NoOvershoot) != 0)
        both = left * right <= 0
                   ? 0
                   : std::copysign(std::min({std::abs(both), 3 * std::abs(left), 3 * std::abs(right)}), both);
    return {both, both};
}

std::vector<CurveKey> keys_of(const Document& document, const Object& curve) {
    const RecordFile& file = document.file();
    const std::vector<double> times = file.numbers(curve.child("KeyTime")),
                              values = file.numbers(curve.child("KeyValueFloat"));
    const double ticks = document.ticks_per_second();
    std::vector<CurveKey> keys;
    for (std::size_t i = 0; i < std::min(times.size(), values.size()); ++i)
        keys.push_back({times[i] / ticks, values[i]});
    const std::vector<KeyAttributes> attributes = attributes_of(file, curve, keys.size());
    const auto is_automatic = [&](std::size_t i) {
        return (attributes[i].flags & (Cubic | UserTangent)) == Cubic;
    };
    for (std::size_t i = 0; i + 1 < keys.size(); ++i) {
        const auto [flags, data] = attributes[i];
        if ((flags & Constant) != 0)
            keys[i].span =
                (flags & ConstantFromNext) != 0 ? CurveKey::Span::HeldFromNext : CurveKey::Span::Held;
        if ((flags & (Constant | Cubic)) != Cubic) continue;
        keys[i].span = CurveKey::Span::Bezier;
        if (is_automatic(i) && (flags & (TimeIndependent | TensionContinuityBias)) == 0 && data[0] != 0 &&
            i > 0)
            document.import().warn("the bias and velocity of a curve's automatic tangents are left out");
        const double span = keys[i + 1].time - keys[i].time;
        const auto weights = std::bit_cast<std::uint32_t>(data[2]);
        const double out = span * ((flags & WeightedOut) != 0 ? 1e-4 * (weights & 0xFFFFU) : 1.0 / 3);
        const double in = span * ((flags & WeightedNextIn) != 0 ? 1e-4 * (weights >> 16U) : 1.0 / 3);
        const double stated_in = (flags & TensionContinuityBias) != 0 ? 0 : data[1];
        keys[i].out = {out, out * (is_automatic(i) ? automatic_slopes(keys, i, attributes[i])[1] : data[0])};
        keys[i + 1].in = {
            in, in * (is_automatic(i + 1) ? automatic_slopes(keys, i + 1, attributes[i + 1])[0] : stated_in)};
    }
    return keys;
}

}  // namespace

Take::Take(const Document& document, const Object& stack) {
    for (const Object* layer : stack.inputs("AnimationLayer")) {
        const std::vector<const Object*> nodes = layer->inputs("AnimationCurveNode");
        if (nodes.empty() || layer->number("Mute", 0) != 0) continue;
        if (!channels_.empty()) {
            document.import().warn_about("animation", stack.name, 0,
                                         "only the first layer of an animation plays");
            break;
        }
        for (const Object* node : nodes) add_curve_node(document, *node);
    }
}

void Take::add_curve_node(const Document& document, const Object& node) {
    const auto component_of = [](std::string_view name) { return name == "d|Y" ? 1 : name == "d|Z" ? 2 : 0; };
    std::array<Channel, 3> channels;
    for (const auto& [name, record] : node.properties) {
        if (name.starts_with("d|") && is_moderate(node.number(name, NAN)))
            channels[component_of(name)].value = node.number(name, 0);
    }
    bool has_curves = false;
    for (const auto& [curve, name] : node.sources) {
        if (curve->kind() != "AnimationCurve") continue;
        const std::vector<CurveKey> keys = keys_of(document, *curve);
        if (keys.empty()) continue;
        Channel& channel = channels[component_of(name)] = {keys.front().value, curve_keyframes(keys)};
        if (!channel.keys) {
            document.import().warn("a curve whose keys are out of order, or not finite, is left out");
            channel = {};
            continue;
        }
        has_curves = true;
        const auto holds = [&](const CurveKey& key) {
            return key.value == channel.value && key.in.value == 0 && key.out.value == 0;
        };
        if (std::ranges::all_of(keys, holds)) channel.keys.reset();
        for (const char* side : {"Pre-Extrapolation", "Post-Extrapolation"}) {
            if (channel.keys && curve->child(side))
                document.import().warn("curves that go on beyond their keys are held still there instead");
        }
    }
    for (const auto& [object, property] : node.destinations) {
        if (has_curves && !property.empty()) channels_[{object, property}] = channels;
    }
}

bool Take::varies(const Object& object, std::string_view property) const {
    const auto found = channels_.find({&object, property});
    return found != channels_.end() &&
           std::ranges::any_of(found->second, [](const Channel& each) { return each.keys != nullptr; });
}

double Take::number(const Object& object, std::string_view property, double absent,
                    std::size_t component) const {
    const auto found = channels_.find({&object, property});
    const double at_rest = object.number(property, absent, component);
    return found == channels_.end() ? at_rest : found->second[component].value.value_or(at_rest);
}

void Take::append(Track& track, const Object& object, std::string_view property, double absent,
                  std::size_t component) {
    if (const auto found = channels_.find({&object, property}); found != channels_.end()) {
        used_.insert(found->first);
        if (const auto& keys = found->second[component].keys)
            track.inputs.push_back({keys, track.numbers.size()});
    }
    track.numbers.push_back(number(object, property, absent, component));
}

void Take::append_three(Track& track, const Object& object, std::string_view property, double absent) {
    for (std::size_t component = 0; component < 3; ++component)
        append(track, object, property, absent, component);
}

void Take::warn_of_unused(Import& import) const {
    std::set<std::string_view> properties;
    for (const auto& [target, channels] : channels_) {
        const auto& [object, property] = target;
        // A user's own properties drive nothing here, and Blender repeats its shapes' curves on their mesh.
        const bool is_users = object->states(property) && object->properties.at(property)->value(3).text.find(
                                                              'U') != std::string_view::npos;
        if (!used_.contains(target) && varies(*object, property) && !is_users && object->kind() != "Geometry")
            properties.insert(property);
    }
    for (const std::string_view property : properties) import.warn("ignoring the animation of {}", property);
}

}  // namespace equilux::fbx
