// KHR_draco_mesh_compression: each compressed primitive is given plain accessors to its decoded data.

#include <utility>

#include "engine/base/bytes.hpp"
#include "engine/io/gltf/draco_decoder.hpp"
#include "engine/io/gltf/gltf_file.hpp"
#include "engine/io/isolated.hpp"

namespace equilux::gltf {

namespace {

struct Compressed {
    Primitive* primitive;
    std::string_view bytes;
    std::vector<std::string> names;
    std::vector<DracoAttribute> attributes;
};

std::string answer_draco_request(std::string_view request) {
    ByteWriter writer;
    for (ByteReader reader(request); !reader.at_end();) {
        const auto attributes = reader.take<std::vector<DracoAttribute>>();
        const std::string_view bytes = reader.take_bytes(reader.take<std::uint64_t>());
        for (const std::string& array : decode_draco(bytes, attributes)) writer.put(array);
    }
    return std::move(writer.bytes);
}

}  // namespace

void GltfFile::decompress_draco() {
    std::vector<Compressed> all;
    std::size_t size = 0;
    for (std::vector<Primitive>& mesh : meshes_) {
        for (Primitive& primitive : mesh) {
            const Json& draco = extension(*primitive.source, "KHR_draco_mesh_compression");
            if (!draco.is_object() || primitive.mode < Triangles ||
                !primitive.attributes.contains("POSITION"))
                continue;
            // A file may hold the plain data too.
            if (at(accessors_, primitive.attributes.at("POSITION"), "accessor").view >= 0) continue;
            Compressed& found =
                all.emplace_back(Compressed{&primitive, view_bytes(index_in(draco, "bufferView"))});
            size += found.bytes.size();
            for (const auto& [name, index] : primitive.attributes) {
                const int id = index_in(property(draco, "attributes"), name);
                if (id < 0) continue;
                const Accessor& accessor = at(accessors_, index, "accessor");
                found.names.push_back(name);
                found.attributes.push_back({id, static_cast<int>(accessor.width), accessor.normalized});
            }
        }
    }
    if (all.empty()) return;

    ByteWriter request;
    for (const Compressed& each : all) request.put(each.attributes, each.bytes);
    const std::string decoded = decode_isolated(import_, "Draco mesh", draco_decoder, request.bytes, size);
    ByteReader reader(decoded);
    const auto next_accessor = [&](int component_type, std::size_t width) {
        auto bytes = reader.take<std::string>();
        const std::size_t length = bytes.size();
        accessors_.push_back(
            {static_cast<int>(views_.size()), component_type, 0, length / (sizeof(float) * width), width});
        views_.push_back({add_buffer(std::move(bytes)), 0, length});
        return static_cast<int>(accessors_.size()) - 1;
    };
    for (const Compressed& each : all) {
        each.primitive->mode = Triangles;
        each.primitive->indices = next_accessor(UnsignedInt, 1);
        for (const std::string& name : each.names) {
            int& accessor = each.primitive->attributes[name];
            accessor = next_accessor(SingleFloat, accessors_[accessor].width);
        }
    }
}

}  // namespace equilux::gltf

const equilux::os::Task equilux::draco_decoder{"draco", gltf::answer_draco_request};
