#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/pack/build_effort.hpp"
#include "engine/pack/features.hpp"
#include "engine/pack/table.hpp"
#include "engine/scene/scene.hpp"
#include "kernels/graph/layout.h"
#include "kernels/photon/layout.h"
#include "kernels/tables.h"
#include "kernels/types.h"

namespace equilux {

/// The tables that kernels/tables.h lists. None is empty in a packed scene.
struct Tables {
// NOLINTBEGIN(bugprone-macro-parentheses): these are members' names
#define EQUILUX_TABLE_MEMBER(Record, name) Table name;
#define EQUILUX_TABLE_ADDRESS(Record, name) &name,
#define EQUILUX_TABLE_NAME(Record, name) #name,
    // NOLINTEND(bugprone-macro-parentheses)
    FOR_EACH_TABLE(EQUILUX_TABLE_MEMBER)

    static constexpr std::array names{FOR_EACH_TABLE(EQUILUX_TABLE_NAME)};
    static constexpr std::size_t count = names.size();

    /// In the order of the kernel's arguments.
    std::array<Table*, count> all() { return {FOR_EACH_TABLE(EQUILUX_TABLE_ADDRESS)}; }
    std::array<const Table*, count> all() const { return {FOR_EACH_TABLE(EQUILUX_TABLE_ADDRESS)}; }
};

struct PackHistory;

/// A scene as the kernels read it. Copies share their tables.
struct PackedScene {
    Features features;
    std::shared_ptr<const Tables> tables;
    kernel::KernelData data{};  ///< For a square image: see kernel_data_for().
    int exponent = 0;           ///< Emission is stored divided by 2^exponent, to suit the fixed-point sums.
    Vec3 anchor;                ///< The origin of the packed positions: at or near the eye.
    std::size_t sphere_count = 0;
    std::uint32_t caster_count = 0;
    std::vector<std::uint32_t> walls;            ///< Their indices in the scene.
    std::shared_ptr<const PackHistory> history;  ///< For the next packing. It stays on this host.

    kernel::KernelData kernel_data_for(int width, int height) const;
};

struct PackOptions {
    /// An earlier packing, of any scene. Whatever has not changed since is shared with it, and not packed
    /// again. The picture is the same with or without it.
    const PackedScene* before_edit = nullptr;
    int channels = kernel::COLOUR_CHANNELS;  ///< The fewest that the film is to have: see kernels/passes.h.
    /// For a window, where a quick answer matters most: the same spheres stay walls, so that moving the
    /// camera or a sphere never changes the features, and a large object that moves gets a quicker, worse
    /// tree.
    bool interactive = false;
    BuildEffort effort = BuildEffort::Thorough;  ///< The most that any tree gets.
};

PackedScene pack_scene(const Scene& scene, const PackOptions& options = {});

/// As pack_scene(), but quick and sharing the tables, when only the camera, depth or lighting has changed.
PackedScene repack_view(const Scene& scene, const PackedScene& packed);

}  // namespace equilux
