#include "engine/io/gltf/draco_decoder.hpp"

#include <array>
#include <cstdint>
#include <stdexcept>

#include <draco/compression/decode.h>

namespace equilux {

std::vector<std::string> decode_draco(std::string_view bytes, const std::vector<DracoAttribute>& attributes) {
    draco::DecoderBuffer buffer;
    buffer.Init(bytes.data(), bytes.size());
    const auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok()) throw std::runtime_error(decoded.status().error_msg_string());
    draco::Mesh& mesh = *decoded.value();

    std::vector<std::string> arrays(1);
    for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face) {
        for (const draco::PointIndex& corner : mesh.face(face)) {
            const std::uint32_t index = corner.value();
            arrays[0].append(reinterpret_cast<const char*>(&index), sizeof index);
        }
    }
    for (const auto& [id, components, normalized] : attributes) {
        const int place = mesh.GetAttributeIdByUniqueId(id);
        std::array<float, 4> value{};
        if (place < 0 || components < 1 || components > std::ssize(value))
            throw std::runtime_error("it lacks attribute " + std::to_string(id));
        draco::PointAttribute& attribute = *mesh.attribute(place);
        attribute.set_normalized(normalized);
        std::string& array = arrays.emplace_back();
        array.reserve(sizeof(float) * components * mesh.num_points());
        for (draco::PointIndex point(0); point < mesh.num_points(); ++point) {
            if (!attribute.ConvertValue(attribute.mapped_index(point), static_cast<std::int8_t>(components),
                                        value.data()))
                throw std::runtime_error("attribute " + std::to_string(id) +
                                         " has a value that is not a number");
            array.append(reinterpret_cast<const char*>(value.data()), sizeof(float) * components);
        }
    }
    return arrays;
}

}  // namespace equilux
