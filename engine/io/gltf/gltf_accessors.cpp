#include <algorithm>
#include <cstring>
#include <limits>

#include "engine/io/gltf/gltf_file.hpp"

namespace equilux::gltf {

namespace {

template <typename Stored>
double load(const char* bytes, bool normalized) {
    Stored value;
    std::memcpy(&value, bytes, sizeof value);
    return normalized ? std::max(-1.0, static_cast<double>(value) / std::numeric_limits<Stored>::max())
                      : value;
}

using ComponentLoader = double (*)(const char*, bool);

ComponentLoader loader_for(int component_type) {
    switch (component_type) {
        case SignedByte:
            return load<std::int8_t>;
        case UnsignedByte:
            return load<std::uint8_t>;
        case SignedShort:
            return load<std::int16_t>;
        case UnsignedShort:
            return load<std::uint16_t>;
        case UnsignedInt:
            return load<std::uint32_t>;
        case SingleFloat:
            return [](const char* bytes, bool) { return load<float>(bytes, false); };
        default:
            return nullptr;
    }
}

bool is_unsigned(int component_type) {
    return component_type == UnsignedByte || component_type == UnsignedShort || component_type == UnsignedInt;
}

}  // namespace

template <typename Number>
std::vector<Number> GltfFile::read_view(int view, std::size_t offset, std::size_t count, std::size_t width,
                                        int component_type, bool normalized) const {
    const std::string_view bytes = view_bytes(view);
    const ComponentLoader loader = loader_for(component_type);
    if (loader == nullptr) import_.fail("component type {} is not one of glTF's", component_type);
    const std::size_t component_size = component_type <= UnsignedByte    ? 1
                                       : component_type <= UnsignedShort ? 2
                                                                         : 4;
    const std::size_t element_size = width * component_size;
    const std::size_t stride = std::max(views_[view].stride, element_size);
    if (count == 0) return {};
    if (offset > bytes.size() || element_size > bytes.size() - offset ||
        count - 1 > (bytes.size() - offset - element_size) / stride) {
        import_.fail("an accessor of {} elements runs past the end of buffer view {}", count, view);
    }
    std::vector<Number> numbers(count * width);
    for (std::size_t element = 0; element < count; ++element) {
        for (std::size_t part = 0; part < width; ++part) {
            const char* stored = &bytes[offset + element * stride + part * component_size];
            numbers[element * width + part] = static_cast<Number>(loader(stored, normalized));
        }
    }
    return numbers;
}

template <typename Number>
Elements<Number> GltfFile::read_accessor(int index) const {
    const Accessor& accessor = at(accessors_, index, "accessor");
    const std::size_t width = accessor.width;
    Elements<Number> elements{width};
    if (accessor.view >= 0) {
        elements.numbers = read_view<Number>(accessor.view, accessor.offset, accessor.count, width,
                                             accessor.component_type, accessor.normalized);
    } else {
        // These zeros cost the file nothing, so their count could exhaust memory.
        constexpr std::size_t zeros_limit = std::size_t{1} << 22U;
        if (accessor.count > zeros_limit) {
            import_.fail("accessor {} has no data for {} elements, and the limit is {}", index,
                         accessor.count, zeros_limit);
        }
        elements.numbers.resize(accessor.count * width);
    }
    // Skins, instances and animations can name the same accessor any number of times too.
    import_.check_expansion(bytes_expanded_ += static_cast<double>(elements.numbers.size() * sizeof(Number)));
    if (accessor.sparse == nullptr) return elements;

    const Json &indices = property(*accessor.sparse, "indices"),
               &given = property(*accessor.sparse, "values");
    const std::size_t count = size_in(*accessor.sparse, "count", true);
    const int index_type = index_in(indices, "componentType");
    if (!is_unsigned(index_type)) import_.fail("accessor {} has signed sparse indices", index);
    const auto places = read_view<std::uint32_t>(index_in(indices, "bufferView"),
                                                 size_in(indices, "byteOffset"), count, 1, index_type, false);
    const auto values = read_view<Number>(index_in(given, "bufferView"), size_in(given, "byteOffset"), count,
                                          width, accessor.component_type, accessor.normalized);
    for (std::size_t i = 0; i < places.size(); ++i) {
        if (places[i] >= accessor.count)
            import_.fail("sparse index {} of accessor {} is out of range", places[i], index);
        std::copy_n(&values[i * width], width, &elements.numbers[places[i] * width]);
    }
    return elements;
}

Elements<float> GltfFile::unchecked_floats(int accessor, std::size_t least_width, std::size_t most_width,
                                           std::string_view what) const {
    Elements<float> elements = read_accessor<float>(accessor);
    if (elements.width < least_width || elements.width > most_width) {
        import_.fail("{} in accessor {} has {} components, expected {}", what, accessor, elements.width,
                     most_width);
    }
    return elements;
}

Elements<float> GltfFile::floats_or_zeros(int accessor, std::size_t least_width, std::size_t most_width,
                                          std::string_view what) const {
    Elements<float> elements = unchecked_floats(accessor, least_width, most_width, what);
    if (std::ranges::all_of(elements.numbers, is_moderate)) return elements;
    import_.warn("values of {} that are not finite are taken as zero", what);
    std::ranges::replace_if(elements.numbers, [](float number) { return !is_moderate(number); }, 0.0F);
    return elements;
}

Elements<float> GltfFile::floats(int accessor, std::size_t least_width, std::size_t most_width,
                                 std::string_view what) const {
    Elements<float> elements = unchecked_floats(accessor, least_width, most_width, what);
    const auto wrong = std::ranges::find_if_not(elements.numbers, is_moderate);
    if (wrong != elements.numbers.end()) {
        import_.fail("{} {} in accessor {} holds {}, expected a finite number up to {:g}", what,
                     (wrong - elements.numbers.begin()) / elements.width, accessor, *wrong,
                     largest_magnitude);
    }
    return elements;
}

std::vector<std::uint32_t> GltfFile::indices(int accessor) const {
    const Accessor& layout = at(accessors_, accessor, "accessor");
    if (layout.width != 1 || !is_unsigned(layout.component_type)) {
        import_.fail("accessor {} is used for indices, but does not hold unsigned integers", accessor);
    }
    return read_accessor<std::uint32_t>(accessor).numbers;
}

}  // namespace equilux::gltf
