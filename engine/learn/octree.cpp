#include "engine/learn/octree.hpp"

#include <numeric>
#include <queue>

namespace equilux {

using namespace kernel;

std::vector<std::uint16_t> Octree::parents() const {
    std::vector<std::uint16_t> found(cell_count());
    std::iota(found.begin(), found.begin() + NORMAL_CLASSES, 0);
    for (std::size_t link = 0; link < links.size(); ++link) {
        if (links[link] != 0) found[links[link]] = link < ROOT_SLOTS ? link % 8 : (link - ROOT_SLOTS) / 8;
    }
    return found;
}

Octree grow_octree(std::span<const std::uint64_t> counters, std::uint32_t visit_slots,
                   std::size_t cell_limit) {
    struct Cube {
        std::uint64_t visits;
        std::size_t link;
        std::uint32_t key;
        int depth;

        bool operator<(const Cube& other) const {
            return visits != other.visits ? visits < other.visits : link > other.link;
        }
    };
    // Fewer visits than these could not train a cell, or could be other cubes' that share its counter.
    const std::uint64_t all_visits = std::reduce(counters.begin(), counters.begin() + ROOT_SLOTS);
    const std::uint64_t least_visits = 24 + 3 * all_visits * OCTREE_DEPTH / visit_slots;

    std::priority_queue<Cube> cubes;
    for (std::uint32_t slot = 0; slot < ROOT_SLOTS; ++slot) {
        if (counters[slot] >= least_visits) cubes.push({counters[slot], slot, slot, 0});
    }
    Octree octree;
    while (!cubes.empty() && octree.cell_count() < cell_limit) {
        const Cube cube = cubes.top();
        cubes.pop();
        octree.links[cube.link] = static_cast<std::uint16_t>(octree.cell_count());
        for (std::uint32_t octant = 0; octant < 8; ++octant) {
            const std::uint32_t key = child_key(cube.key, octant);
            const std::uint64_t visits = std::min(cube.visits, counters[visit_counter(key, visit_slots)]);
            if (cube.depth < OCTREE_DEPTH && visits >= least_visits)
                cubes.push({visits, octree.links.size(), key, cube.depth + 1});
            octree.links.push_back(0);
        }
    }
    return octree;
}

}  // namespace equilux
