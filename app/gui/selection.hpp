#pragma once

#include "engine/live/picking.hpp"

namespace equilux::gui {

class Application;

/// What is costly to find out about the scene on show, and is needed for every frame.
struct Marks {
    std::vector<LampPlace> lamps;
    Bounds bounds;                ///< Of the selection.
    std::vector<Item> materials;  ///< Likewise.
};

/// The object that the panel edits and the picture outlines.
class Selection {
public:
    explicit Selection(Application& app) : app_(app) {}

    void select(std::optional<Item> chosen, std::optional<Item> chosen_material = {});
    /// Lets go of it, if it is selected already.
    void select_at(PicturePoint point);
    /// They last until the next change.
    const Marks& marks();
    void forget_marks() { marks_.reset(); }

    std::optional<Item> item;
    std::optional<Item> material;  ///< Which of its materials is on show.

private:
    Application& app_;
    std::optional<Marks> marks_;
};

}  // namespace equilux::gui
