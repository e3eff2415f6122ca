#include "engine/pack/geometry.hpp"

#include <algorithm>
#include <climits>
#include <future>
#include <utility>

#include "engine/pack/bvh_nodes.hpp"
#include "engine/pack/rows.hpp"

namespace equilux {

namespace {

/// An interactive edit of more triangles than this gets a worse tree sooner.
constexpr std::size_t quick_build_threshold = 20'000;

constexpr std::array geometry_tables{&Tables::triangles, &Tables::vertices, &Tables::instances,
                                     &Tables::emitters,  &Tables::nodes,    &Tables::compact_nodes,
                                     &Tables::leaves};

std::vector<std::uint32_t> absent_materials(const Piece& piece) {
    std::vector<std::uint32_t> absent;
    std::ranges::copy_if(piece.summary->materials, std::back_inserter(absent), [&](std::uint32_t used) {
        return ((*piece.materials)[used].flags & kernel::SURFACE_ABSENT) != 0;
    });
    return absent;
}

bool same_but_for_origin(const Transform& a, const Transform& b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

}  // namespace

void PackedGeometry::update(std::vector<Piece> pieces, std::vector<Subtree> spheres,
                            const PackOptions& options, PackedScene& packed, Tables& tables) {
    const std::size_t vertex_rows = packed.features.textures ? 3 : 1;
    const Table triangles = tables_.triangles;
    bool moved = true;
    if (has_layout_of(pieces, vertex_rows)) {
        moved = apply_edits(std::move(pieces), options);
    } else {
        start_again(std::move(pieces), vertex_rows, options.effort);
    }
    if (!tables_.triangles.same_version(triangles)) number_emitters();
    moved |= !std::ranges::equal(spheres, leaf_spheres_, {}, &Subtree::child) ||
             (!spheres.empty() && !tables.spheres.same_rows(spheres_));
    leaf_spheres_.resize(spheres.size());
    std::ranges::transform(spheres, leaf_spheres_.begin(), &Subtree::child);
    if (moved) spheres_ = tables.spheres;
    if (moved) build_top_tree(std::move(spheres));

    for (const auto table : geometry_tables) tables.*table = tables_.*table;
    packed.data.root = root_.child;
    packed.data.compact_root = root_.compact_child;
    packed.data.emitter_count = static_cast<kernel::uint>(emitter_count_);
    packed.features.instances = !mesh_trees_.empty();
    packed.features.triangles =
        packed.features.instances || packed.features.volumes ||
        std::ranges::any_of(world_trees_, [](const WorldTree& tree) { return !tree.root.box.empty(); });
}

bool PackedGeometry::has_layout_of(const std::vector<Piece>& pieces, std::size_t vertex_rows) const {
    return vertex_rows == vertex_rows_ &&
           std::ranges::equal(pieces, pieces_, [](const Piece& a, const Piece& b) {
               if (absent_materials(a) != absent_materials(b)) return false;
               if (a.is_instanced() || b.is_instanced())
                   return a.is_instanced() == b.is_instanced() && a.mesh == b.mesh;
               return a.mesh->triangles.size() == b.mesh->triangles.size() &&
                      a.mesh->positions.size() == b.mesh->positions.size();
           });
}

void PackedGeometry::start_again(std::vector<Piece> pieces, std::size_t vertex_rows, BuildEffort effort) {
    *this = {};
    pieces_ = std::move(pieces);
    vertex_rows_ = vertex_rows;
    if (pieces_.empty()) return;
    const Piece& last = pieces_.back();
    tables_.vertices.edit().resize((last.first_vertex + last.mesh->positions.size() * last.key_count()) *
                                   vertex_rows);
    tables_.triangles.edit().resize((last.first_triangle + last.mesh->triangles.size() * last.key_count()) *
                                    sizeof(kernel::Triangle) / sizeof(kernel::float4));
    write_pieces(pieces_, vertex_rows, tables_);
    std::vector<std::uint32_t> in_world;
    for (std::uint32_t index = 0; index < pieces_.size(); ++index) {
        if (!pieces_[index].is_instanced()) {
            in_world.push_back(index);
        } else {
            mesh_trees_[index] = build_mesh_trees(index, effort);
        }
    }
    mesh_trees_end_ = mark();
    add_world_tree(std::move(in_world), effort);
}

std::vector<Subtree> PackedGeometry::build_mesh_trees(std::uint32_t index, BuildEffort effort) {
    const Piece& piece = pieces_[index];
    const std::vector<std::uint32_t> triangles = visible_triangles({&index, 1});
    std::vector<Subtree> trees(std::max<std::size_t>(piece.key_count() - 1, 1));
    for (std::size_t key = 0; key < trees.size() && !triangles.empty(); ++key) {
        trees[key] =
            piece.is_plain()
                ? build_triangle_tree(triangles, effort, tables_)
                : build_boxed_tree(triangles,
                                   boxes_of(piece, key, key + (piece.deforms() ? 1 : 0), effort, tables_),
                                   tables_);
    }
    return trees;
}

/// Returns whether anything moved.
bool PackedGeometry::apply_edits(std::vector<Piece> pieces, const PackOptions& options) {
    const std::vector<Piece> before = std::exchange(pieces_, std::move(pieces));
    std::vector<std::uint32_t> moved, rewritten;
    Box region;
    bool instances_moved = false;
    for (std::uint32_t index = 0; index < pieces_.size(); ++index) {
        const Piece &piece = pieces_[index], &old = before[index];
        instances_moved |= piece.instances != old.instances || piece.steps != old.steps;
        const bool moves = piece.mesh != old.mesh || piece.place != old.place;
        if (moves || !piece.has_materials_of(old)) rewritten.push_back(index);
        if (!moves) continue;
        moved.push_back(index);
        for (const Box& box : old.summary->material_boxes) region.include(padded(placed_box(box, old.place)));
    }
    const std::vector<std::uint32_t> only_moved = moved;
    const std::vector<bool> thinned = leave_trees(moved);
    // The first edit of a large table copies all of it, so the BVH's are copied while the triangles are.
    std::future<void> copied = std::async(moved.empty() ? std::launch::deferred : std::launch::async, [this] {
        drop_top_tree();
        for (Table* table : {&tables_.nodes, &tables_.compact_nodes, &tables_.leaves})
            table->edit(table->size());
    });
    for (const std::uint32_t index : rewritten) {
        const Piece &piece = pieces_[index], &old = before[index];
        write_triangles(piece, tables_.triangles);
        if (piece.mesh != old.mesh || !same_but_for_origin(piece.place, old.place) ||
            !piece.has_materials_of(old))
            write_vertices(piece, vertex_rows_, tables_.vertices);
    }
    if (moved.empty()) return instances_moved;
    copied.get();
    prune(thinned, only_moved, region);
    const bool hurried = options.interactive && triangle_count(moved) > quick_build_threshold;
    add_world_tree(std::move(moved),
                   hurried ? BuildEffort::Quick : std::min(options.effort, BuildEffort::Usual));
    return true;
}

/// Strikes the moved pieces off their trees, and returns which trees lost any. The newest trees are given up
/// if little is left in them, or if there are too many, and then all of their pieces are added to `moved`.
std::vector<bool> PackedGeometry::leave_trees(std::vector<std::uint32_t>& moved) {
    if (moved.empty()) return {};
    std::vector<bool> thinned;
    thinned.reserve(world_trees_.size());
    for (WorldTree& tree : world_trees_) {
        thinned.push_back(std::erase_if(tree.pieces, [&](std::uint32_t index) {
                              return std::ranges::binary_search(moved, index);
                          }) > 0);
    }
    while (!world_trees_.empty()) {
        const WorldTree& newest = world_trees_.back();
        if (world_trees_.size() < kernel::WORLD_TREE_LIMIT &&
            4 * triangle_count(newest.pieces) > newest.built_triangles)
            break;
        moved.insert(moved.end(), newest.pieces.begin(), newest.pieces.end());
        world_trees_.pop_back();
    }
    return thinned;
}

void PackedGeometry::prune(const std::vector<bool>& thinned, std::span<const std::uint32_t> moved,
                           const Box& region) {
    std::vector<bool> removed(records<kernel::Triangle>(tables_.triangles).size());
    for (const std::uint32_t index : moved)
        std::fill_n(removed.begin() + pieces_[index].first_triangle, pieces_[index].mesh->triangles.size(),
                    true);
    for (std::size_t i = 0; i < world_trees_.size(); ++i) {
        if (thinned[i] && !world_trees_[i].root.box.empty())
            remove_triangles(
                world_trees_[i].root, region, [&](std::uint32_t index) { return removed[index]; }, tables_);
    }
}

void PackedGeometry::add_world_tree(std::vector<std::uint32_t> pieces, BuildEffort effort) {
    const std::vector<std::uint32_t> triangles = visible_triangles(pieces);
    const Subtree root = triangles.empty() ? Subtree{} : build_triangle_tree(triangles, effort, tables_);
    const std::size_t count = triangle_count(pieces);
    world_trees_.push_back({root, mark(), count, std::move(pieces)});
}

void PackedGeometry::number_emitters() {
    std::vector<std::uint32_t> ids;
    for (const Piece& piece : pieces_) {
        if (piece.is_instanced() || !piece.glows()) continue;
        for (std::uint32_t i = 0; i < piece.mesh->triangles.size(); ++i) {
            const std::uint32_t index = piece.first_triangle + i;
            if (!(*piece.materials)[piece.mesh->triangles[i].material].glows) continue;
            kernel::Triangle& triangle = edit_records<kernel::Triangle>(tables_.triangles, index)[0];
            if (area_vector(triangle) == Vec3{}) continue;
            triangle.c.w = std::bit_cast<float>(static_cast<int>(ids.size()));
            ids.push_back(kernel::FIRST_TRIANGLE + index);
        }
    }
    tables_.emitters = {};
    append_all(tables_.emitters, std::span(ids));
    emitter_count_ = ids.size();
}

void PackedGeometry::build_top_tree(std::vector<Subtree> subtrees) {
    drop_top_tree();
    for (const WorldTree& tree : world_trees_) {
        if (!tree.root.box.empty()) subtrees.push_back(tree.root);
    }
    tables_.instances = {};
    for (const auto& [index, trees] : mesh_trees_) {
        const Piece& piece = pieces_[index];
        kernel::Instance instance{.steps = piece.steps, .shape = static_cast<int>(piece.mesh->shape)};
        if (piece.deforms()) {
            instance.triangles_per_key = static_cast<kernel::uint>(piece.mesh->triangles.size());
            instance.vertices_per_key = static_cast<kernel::uint>(piece.mesh->positions.size());
        }
        for (std::size_t i = 0; i < piece.instances.size(); ++i) {
            const Transform& place = piece.instances[i];
            const double keys_passed = (static_cast<double>(i % piece.steps) + 0.5) / piece.steps *
                                       static_cast<double>(trees.size());
            instance.key = static_cast<kernel::uint>(keys_passed);
            instance.blend = static_cast<float>(keys_passed - instance.key);
            const Subtree& tree = trees[instance.key];
            instance.root = tree.child;
            instance.compact_root = tree.compact_child;
            std::ranges::copy(matrix_rows(place.inverse()), instance.to_mesh);
            std::ranges::copy(matrix_rows(place), instance.to_world);
            const std::uint32_t id = kernel::FIRST_INSTANCE + append(tables_.instances, instance);
            if (tree.box.empty()) continue;
            if (i % piece.steps == 0) subtrees.push_back(single({}, id));
            subtrees.back().box.include(placed_box(tree.box, place));
        }
    }
    // With nothing to hit, a search ends at once.
    root_ = subtrees.empty() ? Subtree{.child = INT_MIN, .compact_child = INT_MIN}
                             : join_subtrees(subtrees, tables_);
}

std::vector<std::uint32_t> PackedGeometry::instance_objects() const {
    std::vector<std::uint32_t> objects;
    for (const auto& [index, trees] : mesh_trees_)
        objects.insert(objects.end(), pieces_[index].objects.begin(), pieces_[index].objects.end());
    return objects;
}

std::vector<std::uint32_t> PackedGeometry::visible_triangles(std::span<const std::uint32_t> pieces) const {
    const auto triangles = records<kernel::Triangle>(tables_.triangles);
    std::vector<std::uint32_t> indices;
    indices.reserve(triangle_count(pieces));
    for (const std::uint32_t piece : pieces) {
        const std::uint32_t first = pieces_[piece].first_triangle;
        for (std::uint32_t index = first; index < first + pieces_[piece].mesh->triangles.size(); ++index) {
            const bool is_absent = (static_cast<int>(triangles[index].b.w) & kernel::SURFACE_ABSENT) != 0;
            if (!is_absent && (!pieces_[piece].is_plain() || area_vector(triangles[index]) != Vec3{}))
                indices.push_back(index);
        }
    }
    return indices;
}

std::size_t PackedGeometry::triangle_count(std::span<const std::uint32_t> pieces) const {
    std::size_t count = 0;
    for (const std::uint32_t index : pieces) count += pieces_[index].mesh->triangles.size();
    return count;
}

PackedGeometry::Mark PackedGeometry::mark() const {
    return {tables_.nodes.size(), tables_.compact_nodes.size(), tables_.leaves.size()};
}

/// With it go the trees that were given up.
void PackedGeometry::drop_top_tree() {
    const Mark& mark = world_trees_.empty() ? mesh_trees_end_ : world_trees_.back().end;
    tables_.nodes.keep_first(mark.nodes);
    tables_.compact_nodes.keep_first(mark.compact_nodes);
    tables_.leaves.keep_first(mark.leaves);
}

}  // namespace equilux
