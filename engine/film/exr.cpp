#include "engine/film/exr.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <ImfStandardAttributes.h>
#include <ImfStdIO.h>
#include <ImfStringAttribute.h>

namespace equilux {

namespace {

/// OpenEXR's matrices multiply row vectors. Each of our rows is scaled on the way.
Imath::M44f transposed(const Matrix4& matrix, const std::array<double, 4>& scales) {
    Imath::M44f result;
    for (int row = 0; row < 4; ++row) {
        for (int column = 0; column < 4; ++column)
            result[column][row] = static_cast<float>(matrix[row][column] * scales[row]);
    }
    return result;
}

/// Its camera looks along +z, and its NDC run from (0, 0) at the top left to (1, 1).
void add_camera(Imf::Header& header, const CameraMatrices& camera, int width, int height) {
    Imf::addWorldToCamera(header, transposed(camera.world_to_camera, {1, 1, -1, 1}));
    Imf::addWorldToNDC(header, transposed(camera.world_to_pixel, {1.0 / width, 1.0 / height, 1, 1}));
}

/// Some of the channels that lie together in each pixel. The file's rows run from the top down, so each is
/// copied to `row` in turn, and read from there with a row stride of zero.
struct Layer {
    std::span<const std::string> names;
    const float* values;
    std::size_t stride;
    std::vector<float> row;
};

}  // namespace

std::string encode_exr(const Image& image, bool compressed) {
    static const std::array<std::string, 10> names{
        "R", "G", "B", "A", "albedo.R", "albedo.G", "albedo.B", "normal.X", "normal.Y", "normal.Z"};
    Imf::Header header(image.width, image.height);
    if (image.camera) add_camera(header, *image.camera, image.width, image.height);
    if (!compressed) header.compression() = Imf::NO_COMPRESSION;
    const auto channels = static_cast<std::size_t>(image.channels);
    std::vector<Layer> layers{
        {std::span(names).first(std::min(channels, names.size())), image.values.data(), channels}};
    for (const auto& [name, pass] : image.passes) {
        layers.push_back({pass.channel_names, pass.values.data(), pass.channel_names.size()});
        for (const auto& [key, text] : pass.attributes) header.insert(key, Imf::StringAttribute(text));
    }
    Imf::FrameBuffer frame;
    for (Layer& layer : layers) {
        layer.row.resize(image.width * layer.stride);
        for (std::size_t i = 0; i < layer.names.size(); ++i) {
            header.channels().insert(layer.names[i], Imf::Channel(Imf::FLOAT));
            frame.insert(layer.names[i], Imf::Slice(Imf::FLOAT, reinterpret_cast<char*>(&layer.row[i]),
                                                    layer.stride * sizeof(float), 0));
        }
    }
    Imf::StdOSStream stream;
    {
        Imf::OutputFile file(stream, header);
        file.setFrameBuffer(frame);
        for (int y = image.height - 1; y >= 0; --y) {
            for (Layer& layer : layers)
                std::copy_n(layer.values + y * layer.row.size(), layer.row.size(), layer.row.begin());
            file.writePixels();
        }
    }
    return stream.str();
}

}  // namespace equilux
