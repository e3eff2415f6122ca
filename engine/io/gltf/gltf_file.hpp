#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <tiny_gltf.h>

#include "engine/io/gltf/gltf_container.hpp"
#include "engine/io/import.hpp"
#include "engine/scene/model.hpp"

namespace equilux {

/// An accessor's elements, each `width` numbers long.
template <typename Number>
struct Elements {
    std::size_t width = 1;
    std::vector<Number> numbers;

    std::size_t size() const { return numbers.size() / width; }
};

/// A parsed glTF file. tinygltf checks few indices and no offsets, so all data is reached through this class.
class GltfFile {
public:
    explicit GltfFile(Import& import);

    Import& import() const { return import_; }
    const tinygltf::Model& document() const { return document_; }
    const std::string& animation_json() const { return container_.animation_json; }
    bool from_blender() const { return document_.asset.generator.find("Blender") != std::string::npos; }

    template <typename Item>
    const Item& at(const std::vector<Item>& items, int index, std::string_view what) const {
        if (index < 0 || static_cast<std::size_t>(index) >= items.size()) {
            import_.fail("{} {} is out of range: the file has {}", what, index, items.size());
        }
        return items[index];
    }

    /// Finite numbers, in elements of `least_width` to `most_width`. `what` names the attribute.
    Elements<float> floats(int accessor, std::size_t least_width, std::size_t most_width,
                           std::string_view what) const;
    /// The same, but what is not finite becomes zero, with a warning. Exporters write NaN for the normals
    /// and tangents of faces with no area.
    Elements<float> floats_or_zeros(int accessor, std::size_t least_width, std::size_t most_width,
                                    std::string_view what) const;
    std::vector<std::uint32_t> indices(int accessor) const;

    /// The place in `images` of a texture's image, or -1 after a warning. The first call decodes the images
    /// of all materials, in parallel. Textures may share an image.
    int image_of_texture(int texture, SharedList<TextureImage>& images) const;
    ImageSource image_source(int image) const;

private:
    /// From the accessors' counts alone, so that a file past a limit is refused at once.
    void check_size_of_meshes() const;
    void check_count_of_instances() const;
    void decompress_meshopt();
    void decompress_draco();
    int add_buffer(std::string bytes);
    static int source_of(const tinygltf::Texture& texture);
    std::string_view buffer_range(int buffer, std::size_t offset, std::size_t length, int view) const;
    std::string_view view_bytes(int view) const;

    Elements<float> unchecked_floats(int accessor, std::size_t least_width, std::size_t most_width,
                                     std::string_view what) const;
    template <typename Number>
    Elements<Number> read_accessor(int index) const;
    template <typename Number>
    std::vector<Number> read_view(int view, std::size_t offset, std::size_t count, std::size_t width,
                                  int component_type, bool normalized) const;

    Import& import_;
    GltfContainer container_;
    tinygltf::Model document_;  ///< It has no buffers and no images.
    mutable ImageSet images_;
    mutable bool images_are_decoded_ = false;
    mutable double bytes_expanded_ = 0;
};

/// An extension's properties, or one of them. Null when absent.
const tinygltf::Value& extension(const tinygltf::ExtensionMap& extensions, const std::string& name);
const tinygltf::Value& property(const tinygltf::Value& object, const std::string& name);
double number_or(const tinygltf::Value& value, double fallback);

/// Appends the file's materials and the images that they use, then one material for primitives that name
/// none.
void read_gltf_materials(const GltfFile& file, Model& model);

/// All of a mesh's triangle primitives, joined. There may be none. `triangle_count` is the file's total so
/// far.
Mesh read_gltf_mesh(const GltfFile& file, int index, std::size_t& triangle_count);

/// `node_numbers` gives the model's number for each of the file's nodes.
Skin read_gltf_skin(const GltfFile& file, int index, const std::vector<int>& node_numbers);

/// The places that EXT_mesh_gpu_instancing gives a node's mesh. None if the node does not use it.
std::vector<Transform> read_gltf_copies(const GltfFile& file, const tinygltf::Node& node);

}  // namespace equilux
