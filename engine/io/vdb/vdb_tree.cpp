#include "engine/io/vdb/vdb_tree.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/core.h>

#include "engine/base/error.hpp"
#include "engine/system/limits.hpp"

// Under the root are nodes of 32^3 children, then of 16^3, then leaves of 8^3 voxels, which are our bricks. A
// tile is one value in place of a child. Places and sides are counted in bricks.

namespace equilux::vdb {

namespace {

using Place = std::array<std::int32_t, 3>;

constexpr int upper_children = 32, lower_children = 16, upper_side = upper_children * lower_children;

class TreeReader {
public:
    TreeReader(ByteReader& reader, const ValueReader& values, bool is_level_set, Allowance& allowance,
               VoxelGrid& grid)
        : reader_(reader),
          values_(values),
          allowance_(allowance),
          grid_(grid),
          is_level_set_(is_level_set),
          voxel_size_(std::cbrt(std::abs(grid.to_mesh.determinant()))) {}

    void read() {
        read_root();
        // Nothing large is allocated until the whole tree is known to fit.
        grid_.bricks.reserve(brick_count_);
        grid_.values.reserve((uniform_runs_.size() + leaves_.size()) * run_length());
        grid_.values.resize(uniform_runs_.size() * run_length());
        for (const auto& [value, run] : uniform_runs_) {
            for (std::size_t i = 0; i < run_length(); ++i)
                grid_.values[run * run_length() + i] = value[i % grid_.channels];
        }
        for (const Place& place : leaves_) read_leaf(place);
        for (const Tile& tile : tiles_) {
            for (int i = 0; i < tile.side * tile.side * tile.side; ++i)
                grid_.bricks.push_back({child_place(tile.place, i, tile.side, 1), tile.run});
        }
        if (grid_.values.size() < grid_.values.capacity() / 2) grid_.values.shrink_to_fit();
    }

private:
    struct Tile {
        Place place;
        int side;
        std::uint32_t run;
    };

    static Place child_place(Place parent, int index, int children, int child_side) {
        return {parent[0] + index / (children * children) * child_side,
                parent[1] + index / children % children * child_side,
                parent[2] + index % children * child_side};
    }

    std::size_t run_length() const { return VoxelGrid::brick_voxels * grid_.channels; }

    /// A level set's fog fades over one voxel, and is half as dense on its surface.
    Float3 shown(Float3 value, bool is_active) const {
        if (!is_level_set_) return is_active ? value : Float3{};
        if (!is_active) return {value[0] < 0 ? 1.0F : 0.0F};
        return {static_cast<float>(std::clamp(0.5 - value[0] / voxel_size_, 0.0, 1.0))};
    }

    void count_bricks(Place place, int side) {
        constexpr int limit = VoxelGrid::coordinate_limit / VoxelGrid::brick_side;
        if (std::ranges::any_of(place, [&](int lowest) { return lowest < -limit || lowest + side > limit; }))
            throw InputError(fmt::format("it has voxels over the limit of {} from its origin",
                                         VoxelGrid::coordinate_limit));
        const std::uint64_t count = std::uint64_t{1} * side * side * side;
        allowance_.spend(count * sizeof(VoxelGrid::Brick));
        brick_count_ += count;
    }

    void add_tile(Place place, int side, Float3 value) {
        if (value == Float3{}) return;
        count_bricks(place, side);
        const auto [entry, is_new] = uniform_runs_.try_emplace(value, uniform_runs_.size());
        allowance_.spend(sizeof(Tile) + (is_new ? run_length() * sizeof(float) : 0));
        tiles_.push_back({place, side, entry->second});
    }

    void read_root() {
        if (reader_.take<std::int32_t>() != 1) throw MalformedBytes("its tree does not have one buffer");
        background_ = values_.read_one(reader_);
        const auto [tiles, children] = reader_.take<std::array<std::uint32_t, 2>>();
        std::set<Place> taken;
        const auto read_place = [&] {
            auto place = reader_.take<Place>();
            for (std::int32_t& lowest : place) {
                if (lowest % (upper_side * VoxelGrid::brick_side) != 0)
                    throw MalformedBytes("a node is out of line");
                lowest /= VoxelGrid::brick_side;
            }
            if (!taken.insert(place).second) throw MalformedBytes("two nodes are in one place");
            return place;
        };
        for (std::uint32_t i = 0; i < tiles; ++i) {
            const Place place = read_place();
            const Float3 value = values_.read_one(reader_);
            add_tile(place, upper_side, shown(value, reader_.take<std::uint8_t>() != 0));
        }
        for (std::uint32_t i = 0; i < children; ++i) {
            for (const Place& lower : read_branch(read_place(), upper_children, lower_children)) {
                for (const Place& leaf : read_branch(lower, lower_children, 1)) note_leaf(leaf);
            }
        }
    }

    /// Keeps its tiles, and returns the places of its children, which follow it in the file.
    std::vector<Place> read_branch(Place place, int children, int child_side) {
        const int count = children * children * children;
        const Mask is_child = Mask::read(reader_, count), active = Mask::read(reader_, count);
        const std::vector<Float3> values = values_.read_node(reader_, active, background_);
        std::vector<Place> places;
        for (int i = 0; i < count; ++i) {
            if (is_child[i]) {
                places.push_back(child_place(place, i, children, child_side));
            } else if (active[i] || is_level_set_) {
                add_tile(child_place(place, i, children, child_side), child_side,
                         shown(values[i], active[i]));
            }
        }
        return places;
    }

    void note_leaf(Place place) {
        Mask::read(reader_, VoxelGrid::brick_voxels);  // which comes again with its values
        count_bricks(place, 1);
        allowance_.spend(run_length() * sizeof(float));
        leaves_.push_back(place);
    }

    void read_leaf(Place place) {
        const Mask active = Mask::read(reader_, VoxelGrid::brick_voxels);
        std::vector<Float3> voxels = values_.read_node(reader_, active, background_);
        for (std::size_t i = 0; i < voxels.size(); ++i) voxels[i] = shown(voxels[i], active[i]);
        if (std::ranges::all_of(voxels, [](Float3 voxel) { return voxel == Float3{}; })) return;
        grid_.bricks.push_back({place, static_cast<std::uint32_t>(grid_.values.size() / run_length())});
        for (const Float3& voxel : voxels) {
            for (std::size_t i = 0; i < grid_.channels; ++i) grid_.values.push_back(voxel[i]);
        }
    }

    ByteReader& reader_;
    const ValueReader& values_;
    Allowance& allowance_;
    VoxelGrid& grid_;
    bool is_level_set_;
    double voxel_size_;
    Float3 background_{};
    std::vector<Place> leaves_;
    std::vector<Tile> tiles_;
    std::map<Float3, std::uint32_t> uniform_runs_;
    std::uint64_t brick_count_ = 0;
};

}  // namespace

Allowance::Allowance(std::size_t file_size)
    : limit_(std::min<std::uint64_t>((std::uint64_t{512} << 20U) + std::uint64_t{1000} * file_size,
                                     os::available_memory())) {}

void Allowance::spend(std::uint64_t bytes) {
    spent_ += bytes;
    if (spent_ <= limit_) return;
    throw InputError(fmt::format(
        "its voxels would take over {} MiB; the limit is the memory available, and at most 512 MiB "
        "plus 1000 times the file's size",
        limit_ >> 20U));
}

void read_tree(ByteReader& reader, const ValueReader& values, bool is_level_set, Allowance& allowance,
               VoxelGrid& grid) {
    grid.channels = values.type().channels;
    TreeReader(reader, values, is_level_set && grid.channels == 1, allowance, grid).read();
}

}  // namespace equilux::vdb
