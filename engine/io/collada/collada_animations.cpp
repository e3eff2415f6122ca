#include "engine/io/collada/collada_animations.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "engine/io/interchange/curves.hpp"
#include "engine/io/text_lines.hpp"

namespace equilux::collada {

namespace {

/// The element that an address such as "arm/rotateY.ANGLE" or "weights(2)" leads to, and the first of its
/// numbers.
std::pair<Element, std::size_t> resolve(const Document& document, std::string_view address) {
    const std::size_t last = address.rfind('/') + 1;
    const std::size_t mark = std::min(address.find_first_of(last == 0 ? "(" : ".(", last), address.size());
    std::string_view path = address.substr(0, mark), member = address.substr(mark);
    const std::string_view id = path.substr(0, path.find('/'));
    Element element = document.find(id, "node") ? document.find(id, "node") : document.find(id);
    while (path.find('/') != path.npos) {
        path.remove_prefix(path.find('/') + 1);
        const auto has_sid = [sid = path.substr(0, path.find('/'))](Element each) {
            return attribute_of(each, "sid") == sid;
        };
        // A node's own transforms come before its children's, which have the same sids.
        const Element own = element.find_child(has_sid);
        element = own ? own : element.find_node(has_sid);
    }
    if (member == ".ANGLE") return {element, 3};
    if (member.size() == 2) {
        const std::size_t letter = std::string_view("XYZWRGBASTPQUV").find(member[1]);
        return {letter == std::string_view::npos ? Element() : element, letter % 4};
    }
    // A matrix's member is written with its column first.
    std::size_t component = 0;
    for (std::size_t weight = 1; member.starts_with('('); weight *= 4) {
        std::uint32_t index = 0;
        std::from_chars(member.data() + 1, member.data() + member.size(), index);
        component += weight * index;
        member.remove_prefix(std::min(member.find('(', 1), member.size()));
    }
    return {element, component};
}

/// A <sampler>'s sources.
struct Sampler {
    Sampler(const Document& document, Element source)
        : times(document.numbers_of_source(document.input(source, "INPUT"))),
          values(document.numbers_of_source(document.input(source, "OUTPUT"))),
          in(document.numbers_of_source(document.input(source, "IN_TANGENT"))),
          out(document.numbers_of_source(document.input(source, "OUT_TANGENT"))),
          kinds(document.names_of_source(document.input(source, "INTERPOLATION"))) {}

    std::size_t count() const { return std::min(times.count(), values.count()); }
    std::string_view kind(std::size_t key) const {
        return kinds.count() == 0 ? "" : kinds.at(std::min(key, kinds.count() - 1));
    }

    /// A Bezier handle is a point, or in older files only a value. A Hermite tangent is three times a handle.
    CurveKey::Handle handle(const Items<double>& tangents, std::size_t key, std::size_t part, double span,
                            double side) const {
        const bool has_times = tangents.width >= 2 * values.width;
        const double value = tangents.at(key, has_times ? 2 * part + 1 : part),
                     time = tangents.at(key, 2 * part);
        if (kind(side > 0 ? key : key - 1) == "HERMITE") return {has_times ? time / 3 : span / 3, value / 3};
        return {has_times ? side * (time - times.at(key)) : span / 3, side * (value - values.at(key, part))};
    }

    std::vector<CurveKey> keys(std::size_t part, double start, double end) const {
        std::vector<CurveKey> all;
        for (std::size_t key = 0; key < count() && (key == 0 || times.at(key - 1) < end); ++key)
            all.push_back({times.at(key) - start, values.at(key, part)});
        for (std::size_t key = 0; key + 1 < all.size(); ++key) {
            if (kind(key) == "STEP") all[key].span = CurveKey::Span::Held;
            if ((kind(key) != "BEZIER" && kind(key) != "HERMITE") || key >= out.count() ||
                key + 1 >= in.count())
                continue;
            const double span = all[key + 1].time - all[key].time;
            all[key].span = CurveKey::Span::Bezier;
            all[key].out = handle(out, key, part, span, 1);
            all[key + 1].in = handle(in, key + 1, part, span, -1);
        }
        return all;
    }

    Items<double> times, values, in, out;
    Items<std::string_view> kinds;
};

/// Blending matrices number by number would shrink what turns, so each is split into these three.
void append_split_matrices(Track& track, const Keyframes& matrices) {
    std::array<Keyframes, 3> parts{Keyframes{matrices.times, {}, 3, matrices.interpolation},
                                   Keyframes{matrices.times, {}, 4, matrices.interpolation, true},
                                   Keyframes{matrices.times, {}, 3, matrices.interpolation}};
    for (auto first = matrices.values.begin(); first != matrices.values.end(); first += 16) {
        Node node{.matrix =
                      product_of(std::array{TransformStep::Matrix}, std::vector<double>(first, first + 16))};
        node.split_matrix();
        std::ranges::copy(to_float3(node.translation), std::back_inserter(parts[0].values));
        for (const double number : node.rotation) parts[1].values.push_back(static_cast<float>(number));
        std::ranges::copy(to_float3(node.scale), std::back_inserter(parts[2].values));
    }
    track.steps.insert(track.steps.end(),
                       {TransformStep::Translate, TransformStep::Quaternion, TransformStep::Scale});
    for (Keyframes& part : parts) {
        const std::size_t first = track.numbers.size();
        track.numbers.resize(first + part.width);
        track.inputs.push_back({std::make_shared<const Keyframes>(std::move(part)), first});
    }
}

}  // namespace

Clip::Clip(const Document& document, Element source) : name_(name_of(source)) {
    const auto time = [&](const char* attribute, double absent) {
        const double stated = parse_number(attribute_of(source, attribute));
        return is_moderate(stated) ? stated : absent;
    };
    const double start = time("start", 0), end = time("end", largest_magnitude);
    for (const Element instance : source.children("instance_animation"))
        add_channels(document, document.follow(instance, "url", "animation"), start,
                     end > start ? end : largest_magnitude);
    for (const Element library : source.children("library_animations"))
        add_channels(document, library, 0, largest_magnitude);
}

void Clip::add_channels(const Document& document, Element animation, double start, double end) {
    animation.find_node([&](Element each) {
        if (tag_of(each) == "channel") add_channel(document, each, start, end);
        return false;
    });
}

void Clip::add_channel(const Document& document, Element channel, double start, double end) {
    const std::string_view target = attribute_of(channel, "target");
    const auto [element, first] = resolve(document, target);
    const Sampler sampler(document, document.follow(channel, "source", "sampler"));
    std::vector<std::shared_ptr<const Keyframes>> parts(sampler.values.width);
    for (std::size_t part = 0; part < parts.size(); ++part)
        parts[part] = curve_keyframes(sampler.keys(part, start, end));
    if (!element || std::ranges::count(parts, nullptr) > 0)
        return document.import().warn("the animation of {} is left out: it is damaged, or leads nowhere",
                                      quote(target));
    Curves& curves = curves_[element];
    curves.target = target;
    for (std::size_t part = 0; part < parts.size(); ++part) curves.by_component[first + part] = parts[part];
    if (parts.size() != 16 || tag_of(element) != "matrix") return;
    Keyframes& matrices = curves.matrices.emplace(
        Keyframes{.width = 16,
                  .interpolation = sampler.kind(0) == "STEP" ? Interpolation::Step : Interpolation::Linear});
    for (const CurveKey& key : sampler.keys(0, start, end))
        matrices.times.push_back(static_cast<float>(key.time));
    for (std::size_t i = 0; i < 16 * matrices.times.size(); ++i)
        matrices.values.push_back(static_cast<float>(sampler.values.values[i]));
}

void Clip::append(Track& track, Element element, std::span<const double> numbers, std::size_t first) {
    if (const auto found = curves_.find(element); found != curves_.end()) {
        used_.insert(element);
        const auto& curves = found->second.by_component;
        for (auto each = curves.lower_bound(first); each != curves.lower_bound(first + numbers.size());
             ++each)
            track.inputs.push_back({each->second, track.numbers.size() + each->first - first});
    }
    track.numbers.insert(track.numbers.end(), numbers.begin(), numbers.end());
}

void Clip::append_step(Track& track, const Document& document, Element element) {
    static const std::map<std::string_view, TransformStep> steps{{"translate", TransformStep::Translate},
                                                                 {"rotate", TransformStep::Rotate},
                                                                 {"scale", TransformStep::Scale},
                                                                 {"matrix", TransformStep::Matrix},
                                                                 {"lookat", TransformStep::LookAt}};
    if (tag_of(element) == "skew") document.import().warn("<skew> is left out");
    if (!steps.contains(tag_of(element))) return;
    if (animates(element) && curves_.at(element).matrices) {
        used_.insert(element);
        return append_split_matrices(track, *curves_.at(element).matrices);
    }
    const TransformStep step = steps.at(tag_of(element));
    const std::vector<double> numbers = document.numbers(element);
    if (numbers.size() < number_count(step)) {
        document.import().fail("damaged COLLADA file: a <{}> has {} numbers, expected {}", tag_of(element),
                               numbers.size(), number_count(step));
    }
    track.steps.push_back(step);
    append(track, element, std::span(numbers).first(number_count(step)));
}

void Clip::warn_of_unused(Import& import) const {
    for (const auto& [element, curves] : curves_) {
        if (!used_.contains(element)) import.warn("ignoring the animation of {}", curves.target);
    }
}

}  // namespace equilux::collada
