#include "engine/io/vdb/vdb_reader.hpp"

#include <map>

#include "engine/io/import.hpp"
#include "engine/io/vdb/vdb_tree.hpp"

namespace equilux {

namespace vdb {

namespace {

constexpr std::string_view signature{" BDV\0\0\0\0", 8};
constexpr std::uint32_t oldest_version = 222, newest_version = 225;

std::string_view read_text(ByteReader& reader) {
    return reader.take_bytes(reader.take<std::uint32_t>());
}

/// Passes over a list of metadata, and returns the class of grid that it states.
std::string_view read_class(ByteReader& reader) {
    std::string_view found;
    for (auto count = reader.take<std::uint32_t>(); count > 0; --count) {
        const std::string_view name = read_text(reader), type = read_text(reader), value = read_text(reader);
        if (name == "class" && type == "string") found = value;
    }
    return found;
}

Transform read_map(ByteReader& reader) {
    const std::string_view kind = read_text(reader);
    if (kind == "AffineMap" || kind == "UnitaryMap") {
        const auto m = reader.take<std::array<double, 16>>();
        return {{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
    }
    if (kind == "TranslationMap") return {.origin = reader.take<Vec3>()};
    if (kind == "NonlinearFrustumMap")
        throw InputError("its voxels fill a camera's frustum; resample it with a linear transform");
    const bool moves = kind == "ScaleTranslateMap" || kind == "UniformScaleTranslateMap";
    if (!moves && kind != "ScaleMap" && kind != "UniformScaleMap")
        throw MalformedBytes("its transform is of no known kind");
    const Vec3 origin = moves ? reader.take<Vec3>() : Vec3{};
    const Vec3 scale = reader.take<std::array<Vec3, 5>>()[0];  // the others follow from it
    return {{scale.x, 0, 0}, {0, scale.y, 0}, {0, 0, scale.z}, origin};
}

class FileReader {
public:
    FileReader(std::string_view bytes, const Import& import)
        : bytes_(bytes), reader_(bytes), import_(import), allowance_(bytes.size()) {}

    std::vector<std::shared_ptr<const VoxelGrid>> read() try {
        read_header();
        for (auto count = reader_.take<std::uint32_t>(); count > 0; --count) read_entry();
        if (grids_.empty() && !skipped_type_.empty())
            throw InputError(fmt::format("it has no grid of real numbers or vectors, but one of the type {}",
                                         skipped_type_));
        return std::move(grids_);
    } catch (const MalformedBytes& damage) {
        import_.fail("damaged OpenVDB file: {}{}", place_, damage.what());
    } catch (const InputError& refusal) {
        import_.fail("{}{}", place_, refusal.what());
    }

private:
    void read_header() {
        if (!bytes_.starts_with(signature)) throw InputError("it does not start as an OpenVDB file does");
        reader_.take_bytes(signature.size());
        const auto version = reader_.take<std::uint32_t>();
        if (version < oldest_version || version > newest_version)
            throw InputError(fmt::format("found version {} of OpenVDB's format, expected {} to {}", version,
                                         oldest_version, newest_version));
        reader_.take_bytes(8);  // the version of the library that wrote it
        has_offsets_ = reader_.take<std::uint8_t>() != 0;
        reader_.take_bytes(36);  // a UUID
        read_class(reader_);
    }

    void read_entry() {
        const std::string_view key = read_text(reader_), type_name = read_text(reader_);
        // Grids of one name are told apart by a number after this separator.
        const std::string_view name = key.substr(0, key.find('\x1e'));
        place_ = fmt::format("grid '{}': ", name.substr(0, 100));
        const std::string_view parent = read_text(reader_);
        const auto [start, leaves_start, end] = reader_.take<std::array<std::uint64_t, 3>>();
        if (has_offsets_ && end > bytes_.size()) throw MalformedBytes("the file ends before the grid does");
        const std::size_t here = reader_.take_bytes(0).data() - bytes_.data();
        if (has_offsets_ && (start < here || end < start))
            throw MalformedBytes("its offsets are out of order");

        if (const std::optional<ValueType> type = value_type_of(type_name)) {
            if (has_offsets_) reader_ = ByteReader(bytes_.substr(start, end - start));
            grids_.push_back(read_grid(name, *type, parent));
            by_key_.emplace(key, grids_.back().get());
        } else if (has_offsets_) {
            skipped_type_ = type_name;
        } else {
            throw InputError(fmt::format(
                "its type {} is not read, and cannot be skipped in a file that was written as a stream",
                type_name));
        }
        if (has_offsets_) reader_ = ByteReader(bytes_.substr(end));
        place_.clear();
    }

    std::shared_ptr<const VoxelGrid> read_grid(std::string_view name, ValueType type,
                                               std::string_view parent) {
        const ValueReader values(type, reader_.take<std::uint32_t>());
        const bool is_level_set = read_class(reader_) == "level set";
        VoxelGrid grid{.name = std::string(name), .to_mesh = read_map(reader_)};
        if (!grid.to_mesh.is_invertible())
            throw MalformedBytes("its transform is flat, not finite, or over the limit of 1e15");
        if (parent.empty()) {
            read_tree(reader_, values, is_level_set, allowance_, grid);
        } else {
            copy_tree(parent, grid);
        }
        return std::make_shared<VoxelGrid>(std::move(grid));
    }

    void copy_tree(std::string_view parent, VoxelGrid& grid) {
        const auto found = by_key_.find(parent);
        if (found == by_key_.end()) throw MalformedBytes("it is an instance of a grid that is not there");
        const VoxelGrid& original = *found->second;
        allowance_.spend(std::span(original.bricks).size_bytes() + std::span(original.values).size_bytes());
        grid.channels = original.channels;
        grid.bricks = original.bricks;
        grid.values = original.values;
    }

    std::string_view bytes_;
    ByteReader reader_;
    const Import& import_;
    Allowance allowance_;
    bool has_offsets_ = false;
    std::string place_;  ///< The grid that is being read, for messages.
    std::string_view skipped_type_;
    std::vector<std::shared_ptr<const VoxelGrid>> grids_;
    std::map<std::string_view, const VoxelGrid*> by_key_;
};

}  // namespace

}  // namespace vdb

std::vector<std::shared_ptr<const VoxelGrid>> read_vdb(const std::filesystem::path& path) {
    const std::string bytes = read_input(path);
    return read_vdb(std::as_bytes(std::span(bytes)), path.string());
}

std::vector<std::shared_ptr<const VoxelGrid>> read_vdb(std::span<const std::byte> bytes,
                                                       const std::string& name) {
    std::vector<std::string> no_warnings;
    const Import import(name, no_warnings);
    return vdb::FileReader({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, import).read();
}

}  // namespace equilux
