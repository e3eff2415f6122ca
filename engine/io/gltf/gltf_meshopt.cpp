// EXT_meshopt_compression: each compressed view is decoded into a buffer of its own.

#include <meshoptimizer.h>

#include <cstdint>
#include <utility>

#include "engine/io/gltf/gltf_file.hpp"

namespace equilux::gltf {

namespace {

struct Layout {
    std::string mode, filter;
    std::size_t count, stride;

    /// meshoptimizer asserts all this, rather than check it.
    bool is_valid() const {
        if (mode == "ATTRIBUTES") {
            if (filter == "OCTAHEDRAL") return stride == 4 || stride == 8;
            if (filter == "QUATERNION") return stride == 8;
            return (filter.empty() || filter == "NONE" || filter == "EXPONENTIAL") && stride > 0 &&
                   stride % 4 == 0 && stride <= 256;
        }
        return (mode == "INDICES" || (mode == "TRIANGLES" && count % 3 == 0)) && (stride == 2 || stride == 4);
    }
};

bool decode(const Layout& layout, std::string_view packed, void* target) {
    const auto& [mode, filter, count, stride] = layout;
    const auto* data = reinterpret_cast<const unsigned char*>(packed.data());
    if (mode == "TRIANGLES")
        return meshopt_decodeIndexBuffer(target, count, stride, data, packed.size()) == 0;
    if (mode == "INDICES")
        return meshopt_decodeIndexSequence(target, count, stride, data, packed.size()) == 0;
    if (meshopt_decodeVertexBuffer(target, count, stride, data, packed.size()) != 0) return false;
    if (filter == "OCTAHEDRAL") meshopt_decodeFilterOct(target, count, stride);
    if (filter == "QUATERNION") meshopt_decodeFilterQuat(target, count, stride);
    if (filter == "EXPONENTIAL") meshopt_decodeFilterExp(target, count, stride);
    return true;
}

}  // namespace

void GltfFile::decompress_meshopt() {
    double total = 0;
    for (int index = 0; index < std::ssize(views_); ++index) {
        BufferView& view = views_[index];
        const Json& source = list("bufferViews")[index];
        const bool is_newer = extension(source, "KHR_meshopt_compression").is_object();
        const Json& packed =
            extension(source, is_newer ? "KHR_meshopt_compression" : "EXT_meshopt_compression");
        if (!packed.is_object() || at(buffers_, view.buffer, "buffer")) continue;
        const auto whole = [&](const char* name) {
            const double number = number_or(property(packed, name), 0);
            if (number < 0 || number > INT32_MAX)
                import_.fail("the meshopt {} of buffer view {} is out of range", name, index);
            return static_cast<std::size_t>(number);
        };
        const Layout layout{text_in(packed, "mode"), text_in(packed, "filter"), whole("count"),
                            whole("byteStride")};
        const std::string_view bytes =
            buffer_range(static_cast<int>(whole("buffer")), whole("byteOffset"), whole("byteLength"), index);
        import_.check_expansion(total += static_cast<double>(layout.count * layout.stride));
        // No mode packs more than 64 bytes into one, but for the newer version of the format.
        const bool plausible = layout.is_valid() && layout.count * layout.stride <= 1024 * bytes.size();
        std::string decoded(plausible ? layout.count * layout.stride : 0, '\0');
        if (!plausible || !decode(layout, bytes, decoded.data())) {
            import_.fail("the meshopt data of buffer view {} is damaged{}", index,
                         is_newer ? ", or too new to be read: compress it with EXT_meshopt_compression" : "");
        }
        view.offset = 0;
        view.length = decoded.size();
        view.buffer = add_buffer(std::move(decoded));
    }
}

}  // namespace equilux::gltf
