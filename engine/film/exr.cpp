#include "engine/film/encoders.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <span>
#include <vector>

#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStandardAttributes.h>
#include <ImfStdIO.h>
#include <ImfStringAttribute.h>

#include "engine/film/stamp.hpp"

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

/// With many passes a file is too large to be made in memory first.
class FileStream final : public Imf::OStream {
public:
    explicit FileStream(AtomicFile& file) : Imf::OStream("the picture"), file_(file) {}

    void write(const char* bytes, int count) override {
        attempt([&] { file_.write({bytes, static_cast<std::size_t>(count)}); });
        place_ += count;
    }
    std::uint64_t tellp() override { return place_; }
    void seekp(std::uint64_t place) override {
        attempt([&] { file_.seek(place_ = place); });
    }

    /// OpenEXR would swallow an error in its last writes, so the first is kept until now.
    void throw_any_failure() const {
        if (failure_) std::rethrow_exception(failure_);
    }

private:
    void attempt(const auto& action) {
        try {
            if (!failure_) action();
        } catch (const std::system_error&) {
            failure_ = std::current_exception();
        }
    }

    AtomicFile& file_;
    std::uint64_t place_ = 0;
    std::exception_ptr failure_;
};

void encode(Imf::OStream& stream, const Image& image, bool compressed) {
    static const std::array<std::string, 10> names{
        "R", "G", "B", "A", "albedo.R", "albedo.G", "albedo.B", "normal.X", "normal.Y", "normal.Z"};
    Imf::Header header(image.width, image.height);
    if (image.camera) add_camera(header, *image.camera, image.width, image.height);
    if (image.stamp) Imf::addComments(header, stamp_comment(*image.stamp));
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
    Imf::OutputFile file(stream, header);
    file.setFrameBuffer(frame);
    for (int y = image.height - 1; y >= 0; --y) {
        for (Layer& layer : layers)
            std::copy_n(layer.values + y * layer.row.size(), layer.row.size(), layer.row.begin());
        file.writePixels();
    }
}

}  // namespace

void write_exr(AtomicFile& file, const Image& image, bool compressed) {
    // The table of offsets near the start is filled in last.
    if (file.can_seek()) {
        FileStream stream(file);
        encode(stream, image, compressed);
        stream.throw_any_failure();
    } else {
        Imf::StdOSStream stream;
        encode(stream, image, compressed);
        file.write(stream.str());
    }
}

std::optional<ImageHeader> read_exr_header(const std::filesystem::path& path) try {
    Imf::InputFile file(path.string().c_str());
    const Imf::Header& source = file.header();
    // A file that was cut short may still have its table of offsets, so its last rows are read too.
    const char* rows = nullptr;
    int bytes = 0;
    file.rawPixelData(source.dataWindow().max.y, rows, bytes);

    const Imath::V2i size = source.dataWindow().size() + Imath::V2i(1);
    ImageHeader header{
        .width = size.x, .height = size.y, .has_alpha = source.channels().findChannel("A") != nullptr};
    if (Imf::hasComments(source)) header.stamp = find_stamp(Imf::comments(source));
    for (auto channel = source.channels().begin(); channel != source.channels().end(); ++channel) {
        if (std::string name = channel.name(); name.size() > 1) header.layer_channels.insert(std::move(name));
    }
    if (Imf::hasWorldToNDC(source)) {
        const std::array scales{size.x, size.y, 1, 1};
        Matrix4& matrix = header.world_to_pixel.emplace();
        for (int row = 0; row < 4; ++row) {
            for (int column = 0; column < 4; ++column)
                matrix[row][column] = double{Imf::worldToNDC(source)[column][row]} * scales[row];
        }
    }
    return header;
} catch (const Iex::BaseExc&) {
    return std::nullopt;
}

}  // namespace equilux
