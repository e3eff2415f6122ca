#include "engine/film/exr.hpp"

#include <algorithm>
#include <array>

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <ImfStandardAttributes.h>
#include <ImfStdIO.h>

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

}  // namespace

std::string encode_exr(const Image& image, bool compressed) {
    constexpr std::array names{"R",        "G",        "B",        "A",        "albedo.R",
                               "albedo.G", "albedo.B", "normal.X", "normal.Y", "normal.Z"};
    Imf::Header header(image.width, image.height);
    if (image.camera) add_camera(header, *image.camera, image.width, image.height);
    if (!compressed) header.compression() = Imf::NO_COMPRESSION;
    for (int channel = 0; channel < image.channels; ++channel) {
        header.channels().insert(names.at(channel), Imf::Channel(Imf::FLOAT));
    }
    // The file's rows run from the top down. With a row stride of zero, each is read from `row`.
    const std::size_t row_length = static_cast<std::size_t>(image.width) * image.channels;
    std::vector<float> row(row_length);
    Imf::FrameBuffer frame;
    for (int channel = 0; channel < image.channels; ++channel) {
        frame.insert(names.at(channel), Imf::Slice(Imf::FLOAT, reinterpret_cast<char*>(&row[channel]),
                                                   image.channels * sizeof(float), 0));
    }
    Imf::StdOSStream stream;
    {
        Imf::OutputFile file(stream, header);
        file.setFrameBuffer(frame);
        for (int y = image.height - 1; y >= 0; --y) {
            std::copy_n(&image.values[y * row_length], row_length, row.begin());
            file.writePixels();
        }
    }
    return stream.str();
}

}  // namespace equilux
