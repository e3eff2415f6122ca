#pragma once

#include <map>
#include <set>

#include "engine/io/fbx/fbx_document.hpp"
#include "engine/scene/animation.hpp"

namespace equilux::fbx {

/// One of a file's animations, as the curves of each property. One with no curves stands for the file at
/// rest.
class Take {
public:
    Take() = default;
    Take(const Document& document, const Object& stack);

    bool animates(const Object& object, std::string_view property) const {
        return channels_.contains({&object, property});
    }
    /// Whether a curve changes it as the animation plays.
    bool varies(const Object& object, std::string_view property) const;
    /// Its value where it does not vary.
    double number(const Object& object, std::string_view property, double absent,
                  std::size_t component = 0) const;

    /// Appends one of a property's numbers to the track's, with its curve if it has one.
    void append(Track& track, const Object& object, std::string_view property, double absent,
                std::size_t component = 0);
    void append_three(Track& track, const Object& object, std::string_view property, double absent);

    /// Names the properties that vary, and that no track has taken.
    void warn_of_unused(Import& import) const;

private:
    struct Channel {
        std::optional<double> value;
        std::shared_ptr<const Keyframes> keys;
    };
    using Target = std::pair<const Object*, std::string_view>;

    void add_curve_node(const Document& document, const Object& node);

    std::map<Target, std::array<Channel, 3>> channels_;
    std::set<Target> used_;
};

}  // namespace equilux::fbx
