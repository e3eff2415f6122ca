#pragma once

#include <map>
#include <set>

#include "engine/io/collada/collada_document.hpp"
#include "engine/scene/animation.hpp"

namespace equilux::collada {

/// One of a file's animations, as the curves of each element. One with no curves stands for the file at rest.
class Clip {
public:
    Clip() = default;
    /// `source` is an <animation_clip>, or the whole file.
    Clip(const Document& document, Element source);

    const std::string& name() const { return name_; }
    bool animates(Element element) const { return curves_.contains(element); }

    /// Appends `numbers`, which are the element's own from the `first` on, with the curves that change them.
    void append(Track& track, Element element, std::span<const double> numbers, std::size_t first = 0);
    /// Appends the step that a <translate>, <rotate>, <matrix> and so on stands for.
    void append_step(Track& track, const Document& document, Element element);

    void warn_of_unused(Import& import) const;

private:
    struct Curves {
        std::string_view target;
        std::map<std::size_t, std::shared_ptr<const Keyframes>> by_component;
        std::optional<Keyframes> matrices;  ///< If all of a <matrix> is keyed at once.
    };

    void add_channels(const Document& document, Element animation, double start, double end);
    void add_channel(const Document& document, Element channel, double start, double end);

    std::string name_;
    std::map<Element, Curves> curves_;
    std::set<Element> used_;
};

}  // namespace equilux::collada
