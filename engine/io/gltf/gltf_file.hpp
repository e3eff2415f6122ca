#pragma once

#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/io/gltf/gltf_json.hpp"
#include "engine/io/images/image_set.hpp"
#include "engine/io/import.hpp"
#include "engine/scene/model.hpp"

namespace equilux::gltf {

/// An accessor's elements, each `width` numbers long.
template <typename Number>
struct Elements {
    std::size_t width = 1;
    std::vector<Number> numbers;

    std::size_t size() const { return numbers.size() / width; }
};

// These two are numbered as in glTF.
enum ComponentType {
    SignedByte = 5120,
    UnsignedByte,
    SignedShort,
    UnsignedShort,
    UnsignedInt = 5125,
    SingleFloat
};
enum PrimitiveMode { Triangles = 4, TriangleStrip, TriangleFan };

// Decompression rewrites these three, so they are kept apart from the JSON that they come from.

struct BufferView {
    int buffer = -1;
    std::size_t offset = 0, length = 0, stride = 0;
};

struct Accessor {
    int view = -1, component_type = 0;
    std::size_t offset = 0, count = 0, width = 1;
    bool normalized = false;
    const Json* sparse = nullptr;
};

using Attributes = std::map<std::string, int>;

struct Primitive {
    const Json* source = nullptr;
    int mode = Triangles, indices = -1;
    Attributes attributes;
    std::vector<Attributes> targets;
};

/// A .gltf or .glb file. All of its data is reached through this class, which checks every index and offset.
class GltfFile {
public:
    explicit GltfFile(Import& import);

    Import& import() const { return import_; }
    const Json& root() const { return root_; }
    /// One of the root's lists, such as "nodes".
    const Json::array_t& list(const std::string& name) const { return listed(root_, name); }
    const Accessor& accessor(int index) const { return at(accessors_, index, "accessor"); }
    const std::vector<Primitive>& primitives(int mesh) const { return at(meshes_, mesh, "mesh"); }
    std::string generator() const { return text_in(property(root_, "asset"), "generator"); }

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
    void read_container();
    void read_layout();
    std::size_t size_in(const Json& object, const std::string& name, bool is_required = false) const;
    /// From the accessors' counts alone, so that a file past a limit is refused at once.
    void check_size_of_meshes() const;
    void check_count_of_instances() const;
    void decompress_meshopt();
    void decompress_draco();
    int add_buffer(std::string bytes);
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
    Json root_;
    std::deque<std::string> storage_;  // what the buffers and embedded images point into
    std::vector<std::optional<std::string_view>>
        buffers_;                                // nothing for one that stands in for compressed data
    std::map<int, std::string_view> data_uris_;  // by image
    std::vector<BufferView> views_;
    std::vector<Accessor> accessors_;
    std::vector<std::vector<Primitive>> meshes_;
    mutable ImageSet images_;
    mutable bool images_are_decoded_ = false;
    mutable double bytes_expanded_ = 0;
};

/// Refuses a required extension that could change the model's shape, and warns of any other that is unknown.
void check_gltf_extensions(const Json& root, Import& import);

/// The index of the KHR_materials_variants variant that the import asks for, or -1 if it asks for none.
/// Throws InputError, listing the file's variants, if there is no such one.
int chosen_variant(const GltfFile& file);
/// The primitive's material in that variant, or -1 for none.
int material_in_variant(const Json& primitive, int variant);

/// Gives the Texture for a textureInfo object, or none if that is null.
using TextureReader = std::function<Texture(const Json& info)>;
/// Reads the KHR_materials extensions into a material whose core properties have been read.
void read_material_extensions(const GltfFile& file, const Json& source, const TextureReader& read_texture,
                              MeshMaterial& material);

/// Appends the file's materials and the images that they use, then one material for primitives that name
/// none.
void read_gltf_materials(const GltfFile& file, Model& model);

/// All of a mesh's triangle primitives, joined. There may be none. `triangle_count` is the file's total so
/// far.
Mesh read_gltf_mesh(const GltfFile& file, int index, std::size_t& triangle_count);

/// `node_numbers` gives the model's number for each of the file's nodes.
Skin read_gltf_skin(const GltfFile& file, int index, const std::vector<int>& node_numbers);

/// The places that EXT_mesh_gpu_instancing gives a node's mesh. None if the node does not use it.
std::vector<Transform> read_gltf_copies(const GltfFile& file, const Json& node);

}  // namespace equilux::gltf
