#include <algorithm>

#include "library/bridge.hpp"

namespace equilux::v1 {

/// What save() needs besides the pixels.
struct Picture::Details {
    Display display;
    Image passes;  ///< The whole image if it has passes, and otherwise only its camera and stamp.
};

namespace {

constexpr int rgba = 4;

/// Copies as many channels as both sides have. The engine's rows run upwards, and a Picture's downwards.
void copy_flipped(TileGrid size, const float* from, int from_channels, float* to, int to_channels,
                  int channels) {
    for (std::ptrdiff_t y = size.height - 1; y >= 0; --y, to += std::ptrdiff_t{size.width} * to_channels) {
        const float* row = from + y * size.width * from_channels;
        // A channel at a time, since a call to copy a pixel's few bytes costs far more than they do.
        for (int channel = 0; channel < channels; ++channel) {
            for (std::ptrdiff_t x = 0; x < size.width; ++x)
                to[x * to_channels + channel] = row[x * from_channels + channel];
        }
    }
}

std::map<std::string, Pass> passes_of(const Image& image) {
    const TileGrid size{image.width, image.height};
    std::map<std::string, Pass> passes;
    const auto add = [&](const std::string& name, int first, int channels) {
        Pass& pass = passes[name] = {channels, std::vector<float>(size.pixels() * channels)};
        copy_flipped(size, &image.values[first], image.channels, pass.values.data(), channels, channels);
    };
    if (image.has_passes()) {
        add("albedo", Image::albedo, 3);
        add("normal", Image::normal, 3);
    }
    for (const auto& [name, source] : image.passes) {
        const auto channels = static_cast<int>(source.channel_names.size());
        Pass& pass = passes[name] = {channels, std::vector<float>(source.values.size())};
        copy_flipped(size, source.values.data(), channels, pass.values.data(), channels, channels);
        for (const auto& [key, text] : source.attributes) {
            if (key.ends_with("/manifest")) pass.manifest = text;
        }
    }
    return passes;
}

}  // namespace

Picture picture_of(Image image, TileGrid size, const Display& display) {
    Picture picture{.width = size.width, .height = size.height};
    picture.gamma_2_2 = display.encoding == Encoding::Gamma22;
    picture.pixels.assign(size.pixels() * rgba, 1);
    if (image.values.empty()) image = {size.width, size.height, 3, std::vector<float>(3 * size.pixels())};

    copy_flipped(size, image.values.data(), image.channels, picture.pixels.data(), rgba,
                 image.is_transparent() ? rgba : 3);
    picture.passes = passes_of(image);
    if (const auto& camera = image.camera) {
        picture.camera = {camera->camera_to_world, camera->world_to_camera, camera->camera_to_pixel,
                          camera->world_to_pixel};
    }
    if (picture.passes.empty()) image = {.camera = image.camera, .stamp = image.stamp};
    picture.details = std::make_shared<const Picture::Details>(Picture::Details{display, std::move(image)});
    return picture;
}

void Picture::save(const std::filesystem::path& file, double exposure) const {
    const TileGrid size = checked_size(width, height);
    Display display = details ? details->display : Display{};
    display.exposure += checked(exposure, {-64, 64}, "the exposure");
    display.encoding = gamma_2_2 ? Encoding::Gamma22 : Encoding::Srgb;
    if (pixels.size() != size.pixels() * rgba) {
        throw std::invalid_argument(fmt::format("found {} values, expected {} for each of {}x{} pixels",
                                                pixels.size(), rgba, width, height));
    }
    Image image = details ? details->passes : Image{};
    if (image.width != width || image.height != height)
        image = {width, height, 3, {}, image.camera, {}, image.stamp};
    if (!image.has_passes()) {
        // The pixels may have gained an alpha since they were rendered.
        for (std::size_t i = Image::alpha; i < pixels.size(); i += rgba) {
            if (pixels[i] != 1) image.channels = rgba;
        }
        image.values.resize(size.pixels() * image.channels);
    }
    if (image.stamp && exposure != 0 && is_display_format(file)) image.stamp = unfinished_stamp;
    copy_flipped(size, pixels.data(), rgba, image.values.data(), image.channels,
                 std::min(image.channels, rgba));
    with_public_errors([&] { write_image(file, image, display); });
}

std::string Picture::to_bytes() const {
    ByteWriter writer;
    writer.put(width, height, pixels, spp, complete, warnings, gamma_2_2, camera, report, noise,
               passes.size());
    for (const auto& [name, pass] : passes) writer.put(name, pass.channels, pass.values, pass.manifest);
    if (details) put_image(writer.put(details->display), details->passes);
    return sealed("picture", std::move(writer.bytes));
}

Picture Picture::from_bytes(std::string_view bytes) {
    ByteReader reader(unsealed("picture", bytes));
    Picture picture;
    auto& [width, height, pixels, spp, complete, warnings, gamma_2_2, passes, camera, report, noise,
           details] = picture;
    reader.get(width, height, pixels, spp, complete, warnings, gamma_2_2, camera, report, noise);
    for (auto count = reader.take<std::size_t>(); count > 0; --count) {
        Pass& pass = passes[reader.take<std::string>()];
        reader.get(pass.channels, pass.values, pass.manifest);
    }
    if (!reader.at_end())
        details = std::make_shared<const Details>(Details{reader.take<Display>(), take_image(reader)});
    return picture;
}

}  // namespace equilux::v1
