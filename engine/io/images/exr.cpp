// OpenEXR images, as panoramas and as textures.

#include <algorithm>
#include <array>
#include <cmath>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <ImfStdIO.h>
#include <ImfVersion.h>

#include "engine/base/bytes.hpp"
#include "engine/io/images/decoders.hpp"
#include "engine/io/panorama/panorama.hpp"

namespace equilux {

namespace {

std::int64_t width_of(const Imath::Box2i& window) {
    return std::int64_t{window.max.x} - window.min.x + 1;
}

std::int64_t height_of(const Imath::Box2i& window) {
    return std::int64_t{window.max.y} - window.min.y + 1;
}

struct ExrHasNoColour : std::runtime_error {
    ExrHasNoColour()
        : runtime_error("expected an image with R, G and B channels, or with one grey channel") {}
};

/// R, G and B, of the image itself or else of its first layer that has them; failing that, one grey channel.
std::vector<std::string> colour_channels(const Imf::ChannelList& channels) {
    std::vector<std::string> names, layers{""};
    for (auto channel = channels.begin(); channel != channels.end(); ++channel) {
        const std::string& name = names.emplace_back(channel.name());
        if (name.ends_with(".R")) layers.push_back(name.substr(0, name.size() - 1));
    }
    const auto has = [&](const std::string& name) { return channels.findChannel(name) != nullptr; };
    for (const std::string& layer : layers) {
        if (has(layer + "R") && has(layer + "G") && has(layer + "B"))
            return {layer + "R", layer + "G", layer + "B"};
    }
    if (has("Y")) return {"Y"};
    std::erase(names, "A");
    if (names.size() != 1) throw ExrHasNoColour();
    return names;
}

/// Reads a row at a time, as floats rather than halves, in which a sun overflows. The picture is the display
/// window: data beyond it is cut off, and where there is none it is transparent black.
class ExrRows {
public:
    /// The widths of both windows must have been checked.
    ExrRows(Imf::InputFile& file, Imf::IStream& stream)
        : file_(file),
          data_(file.header().dataWindow()),
          shown_(file.header().displayWindow()),
          names_(colour_channels(file.header().channels())),
          stored_(width_of(data_), Rgba{0, 0, 0, 1}),
          row_(width_of(shown_)) {
        const Imf::Header& header = file.header();
        if (Imf::hasChromaticities(header)) {
            // It keeps each colour's CIE XYZ, as OpenEXR prescribes.
            primaries_ =
                Imf::RGBtoXYZ(Imf::chromaticities(header), 1) * Imf::XYZtoRGB(Imf::Chromaticities(), 1);
            if (primaries_->equalWithAbsError(Imath::M44f(), 1e-3F)) primaries_.reset();
        }
        const Imath::V2i start(data_.min.x, 0);
        if (names_[0] == "Y" && header.channels().findChannel("RY") != nullptr) {
            // Only this interface rebuilds colour from luminance and subsampled chroma.
            halves_.resize(stored_.size());
            stream.seekg(0);
            chroma_file_.emplace(stream);
            const Imf::Slice origin =
                Imf::Slice::Make(Imf::HALF, halves_.data(), start, 1, 1, sizeof(Imf::Rgba));
            chroma_file_->setFrameBuffer(reinterpret_cast<Imf::Rgba*>(origin.base), 1, 0);
            return;
        }
        Imf::FrameBuffer frame;
        const auto insert = [&](const std::string& name, std::size_t channel) {
            Imf::Slice slice = Imf::Slice::Make(Imf::FLOAT, &stored_[0][channel], start, 1, 1, sizeof(Rgba));
            slice.yStride = 0;
            frame.insert(name, slice);
        };
        for (std::size_t i = 0; i < names_.size(); ++i) insert(names_[i], i);
        const std::string alpha = names_[0].substr(0, names_[0].rfind('.') + 1) + "A";
        if (alpha != names_[0] && header.channels().findChannel(alpha) != nullptr) insert(alpha, 3);
        file.setFrameBuffer(frame);
    }

    /// From the top. Its colours are multiplied by their alpha.
    std::span<Rgba> row(int number) {
        const std::int64_t y = std::int64_t{shown_.min.y} + number;
        const std::int64_t left = std::max(data_.min.x, shown_.min.x),
                           right = std::min(data_.max.x, shown_.max.x);
        std::ranges::fill(row_, Rgba{});
        if (y < data_.min.y || y > data_.max.y || left > right) return row_;
        read(static_cast<int>(y));
        std::copy_n(stored_.begin() + (left - data_.min.x), right - left + 1,
                    row_.begin() + (left - shown_.min.x));
        if (primaries_) std::ranges::for_each(row_, [&](Rgba& pixel) { convert_primaries(pixel); });
        return row_;
    }

private:
    void read(int y) {
        if (chroma_file_) {
            chroma_file_->readPixels(y);
            std::ranges::transform(halves_, stored_.begin(), [](const Imf::Rgba& pixel) {
                return Rgba{pixel.r, pixel.g, pixel.b, pixel.a};
            });
            return;
        }
        file_.readPixels(y);
        if (names_.size() == 1)
            std::ranges::for_each(stored_, [](Rgba& pixel) { pixel[1] = pixel[2] = pixel[0]; });
    }

    void convert_primaries(Rgba& pixel) const {
        Imath::V3f colour;
        primaries_->multDirMatrix(Imath::V3f(pixel[0], pixel[1], pixel[2]), colour);
        pixel = {colour.x, colour.y, colour.z, pixel[3]};
    }

    Imf::InputFile& file_;
    Imath::Box2i data_, shown_;
    std::vector<std::string> names_;
    std::vector<Rgba> stored_, row_;
    std::vector<Imf::Rgba> halves_;
    std::optional<Imf::RgbaInputFile> chroma_file_;
    std::optional<Imath::M44f> primaries_;
};

/// OpenEXR allocates whatever an attribute claims before reading it. Each is a name, a type, a size and a
/// value.
void check_attribute_sizes(std::string_view bytes) try {
    ByteReader reader(bytes);
    reader.take_bytes(8);
    while (reader.take<char>() != 0) {
        for (int ends = 0; ends < 2;) ends += reader.take<char>() == 0 ? 1 : 0;
        reader.take_bytes(reader.take<std::uint32_t>());
    }
} catch (const MalformedBytes&) {
    throw Iex::InputExc("its header runs past its end");
}

/// Calls `use` with a stream of the bytes.
auto with_exr(std::string_view bytes, const auto& use) try {
    check_attribute_sizes(bytes);
    Imf::StdISStream stream;
    stream.str(std::string(bytes));
    return use(stream);
} catch (const Iex::BaseExc& error) {
    throw std::runtime_error(fmt::format("damaged or truncated OpenEXR file: {}", error.what()));
}

}  // namespace

EnvironmentMap read_exr(const Import& import) try {
    Imf::StdIFStream stream(import.path().string().c_str());
    Imf::InputFile file(stream);
    const Imath::Box2i data = file.header().dataWindow(), shown = file.header().displayWindow();
    empty_panorama(width_of(data), 1, import);
    EnvironmentMap map = empty_panorama(width_of(shown), height_of(shown), import);
    import.check_expansion(static_cast<double>(sizeof(Rgb)) * map.width *
                           (map.height - std::min<double>(map.height, height_of(data))));
    ExrRows rows(file, stream);
    for (int y = 0; y < map.height; ++y) {
        for (const Rgba& pixel : rows.row(y)) map.texels.push_back({pixel[0], pixel[1], pixel[2]});
    }
    return map;
} catch (const InputError&) {
    throw;
} catch (const ExrHasNoColour& error) {
    import.fail("{}", error.what());
} catch (const std::bad_alloc&) {
    import.fail("there is not enough memory to read it");
} catch (const std::exception& error) {
    import.fail("damaged or truncated OpenEXR file: {}", error.what());
}

ImageSize exr_size(std::string_view bytes) {
    return with_exr(bytes, [](Imf::IStream& stream) {
        // Only the header, since opening the file takes memory for each row that it claims.
        std::array<int, 2> magic_and_version{};
        stream.read(reinterpret_cast<char*>(magic_and_version.data()), sizeof magic_and_version);
        Imf::Header header;
        header.readFrom(stream, magic_and_version[1]);
        header.sanityCheck(Imf::isTiled(magic_and_version[1]));
        const Imath::Box2i data = header.dataWindow(), shown = header.displayWindow();
        const bool has_vast_data = std::max(width_of(data), height_of(data)) > texture_side_limit;
        const Imath::Box2i claimed = has_vast_data ? data : shown;
        return ImageSize{width_of(claimed), height_of(claimed), TexelFormat::Floats};
    });
}

TextureImage decode_exr(std::string_view bytes) {
    return with_exr(bytes, [](Imf::IStream& stream) {
        Imf::InputFile file(stream);
        const Imath::Box2i shown = file.header().displayWindow();
        TextureImage image{
            static_cast<int>(width_of(shown)), static_cast<int>(height_of(shown)), {}, TexelFormat::Floats};
        image.texels.reserve(4 * width_of(shown) * height_of(shown));
        ExrRows rows(file, stream);
        for (int y = 0; y < image.height; ++y) {
            const std::span<Rgba> row = rows.row(y);
            for (auto& [red, green, blue, alpha] : row) {
                if (std::isnan(alpha) || alpha <= 0 || alpha >= 1) continue;
                red /= alpha;
                green /= alpha;
                blue /= alpha;
            }
            append_floats(image, {row[0].data(), 4 * row.size()});
        }
        return image;
    });
}

}  // namespace equilux
