// KHR_draco_mesh_compression: each compressed primitive is given plain accessors to its decoded data.

#include <utility>

#include "engine/base/bytes.hpp"
#include "engine/io/gltf/draco_decoder.hpp"
#include "engine/io/gltf/gltf_file.hpp"
#include "engine/io/isolated.hpp"

namespace equilux {

namespace {

struct Compressed {
    tinygltf::Primitive* primitive;
    std::string_view bytes;
    std::vector<std::string> names;
    std::vector<DracoAttribute> attributes;
};

int index_in(const tinygltf::Value& value) {
    return value.IsInt() ? value.GetNumberAsInt() : -1;
}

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

const os::Task draco_decoder{"draco", answer_draco_request};

void GltfFile::decompress_draco() {
    std::vector<Compressed> all;
    std::size_t size = 0;
    for (tinygltf::Mesh& mesh : document_.meshes) {
        for (tinygltf::Primitive& primitive : mesh.primitives) {
            const tinygltf::Value& draco = extension(primitive.extensions, "KHR_draco_mesh_compression");
            if (!draco.IsObject() || primitive.mode < TINYGLTF_MODE_TRIANGLES ||
                !primitive.attributes.contains("POSITION"))
                continue;
            // A file may hold the plain data too.
            if (at(document_.accessors, primitive.attributes.at("POSITION"), "accessor").bufferView >= 0)
                continue;
            Compressed& found =
                all.emplace_back(Compressed{&primitive, view_bytes(index_in(property(draco, "bufferView")))});
            size += found.bytes.size();
            for (const auto& [name, index] : primitive.attributes) {
                const int id = index_in(property(property(draco, "attributes"), name));
                if (id < 0) continue;
                const tinygltf::Accessor& accessor = at(document_.accessors, index, "accessor");
                found.names.push_back(name);
                found.attributes.push_back(
                    {id, tinygltf::GetNumComponentsInType(accessor.type), accessor.normalized});
            }
        }
    }
    if (all.empty()) return;

    ByteWriter request;
    for (const Compressed& each : all) request.put(each.attributes, each.bytes);
    const std::string decoded = decode_isolated(import_, "Draco mesh", draco_decoder, request.bytes, size);
    ByteReader reader(decoded);
    const auto next_accessor = [&](int component_type, int type) {
        auto bytes = reader.take<std::string>();
        tinygltf::Accessor& accessor = document_.accessors.emplace_back();
        accessor.bufferView = static_cast<int>(document_.bufferViews.size());
        accessor.componentType = component_type;
        accessor.type = type;
        accessor.count = bytes.size() / (sizeof(float) * tinygltf::GetNumComponentsInType(type));
        tinygltf::BufferView& view = document_.bufferViews.emplace_back();
        view.byteLength = bytes.size();
        view.buffer = add_buffer(std::move(bytes));
        return static_cast<int>(document_.accessors.size()) - 1;
    };
    for (const Compressed& each : all) {
        each.primitive->mode = TINYGLTF_MODE_TRIANGLES;
        each.primitive->indices = next_accessor(TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT, TINYGLTF_TYPE_SCALAR);
        for (const std::string& name : each.names) {
            int& accessor = each.primitive->attributes[name];
            accessor = next_accessor(TINYGLTF_COMPONENT_TYPE_FLOAT, document_.accessors[accessor].type);
        }
    }
}

}  // namespace equilux
