#include <algorithm>
#include <array>
#include <new>
#include <optional>
#include <string>
#include <vector>

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>

#include "engine/io/panorama/panorama.hpp"

namespace equilux {

namespace {

std::int64_t width_of(const Imath::Box2i& window) {
    return std::int64_t{window.max.x} - window.min.x + 1;
}

std::int64_t height_of(const Imath::Box2i& window) {
    return std::int64_t{window.max.y} - window.min.y + 1;
}

/// R, G and B, of the image itself or else of its first layer that has them; failing that, one grey channel.
std::vector<std::string> colour_channels(const Imf::ChannelList& channels, const Import& import) {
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
    if (names.size() != 1)
        import.fail("expected an image with R, G and B channels, or with one grey channel");
    return names;
}

/// Reads one row of the data window at a time, as floats rather than halves, in which a sun overflows.
class RowReader {
public:
    RowReader(Imf::InputFile& file, const Import& import)
        : file_(file),
          window_(file.header().dataWindow()),
          names_(colour_channels(file.header().channels(), import)),
          row_(width_of(window_)) {
        if (names_[0] == "Y" && file.header().channels().findChannel("RY") != nullptr) {
            // Only this interface rebuilds colour from luminance and subsampled chroma.
            halves_.resize(row_.size());
            chroma_file_.emplace(import.path().string().c_str());
            const Imf::Slice origin = Imf::Slice::Make(Imf::HALF, halves_.data(),
                                                       Imath::V2i(window_.min.x, 0), 1, 1, sizeof(Imf::Rgba));
            chroma_file_->setFrameBuffer(reinterpret_cast<Imf::Rgba*>(origin.base), 1, 0);
            return;
        }
        Imf::FrameBuffer frame;
        const std::array<float*, 3> targets{&row_[0].r, &row_[0].g, &row_[0].b};
        for (std::size_t i = 0; i < names_.size(); ++i) {
            Imf::Slice slice =
                Imf::Slice::Make(Imf::FLOAT, targets[i], Imath::V2i(window_.min.x, 0), 1, 1, sizeof(Rgb));
            slice.yStride = 0;
            frame.insert(names_[i], slice);
        }
        file.setFrameBuffer(frame);
    }

    const std::vector<Rgb>& row(int y) {
        if (chroma_file_) {
            chroma_file_->readPixels(y);
            std::ranges::transform(halves_, row_.begin(),
                                   [](const Imf::Rgba& pixel) { return Rgb{pixel.r, pixel.g, pixel.b}; });
            return row_;
        }
        file_.readPixels(y);
        if (names_.size() == 1) std::ranges::for_each(row_, [](Rgb& pixel) { pixel.g = pixel.b = pixel.r; });
        return row_;
    }

private:
    Imf::InputFile& file_;
    Imath::Box2i window_;
    std::vector<std::string> names_;
    std::vector<Rgb> row_;
    std::vector<Imf::Rgba> halves_;
    std::optional<Imf::RgbaInputFile> chroma_file_;
};

/// Keeps each colour's CIE XYZ, as OpenEXR prescribes.
void convert_primaries(const Imf::Chromaticities& stated, EnvironmentMap& map) {
    const Imath::M44f matrix = Imf::RGBtoXYZ(stated, 1) * Imf::XYZtoRGB(Imf::Chromaticities(), 1);
    if (matrix.equalWithAbsError(Imath::M44f(), 1e-3F)) return;
    for (Rgb& texel : map.texels) {
        Imath::V3f colour;
        matrix.multDirMatrix(Imath::V3f(texel.r, texel.g, texel.b), colour);
        texel = {colour.x, colour.y, colour.z};
    }
}

}  // namespace

EnvironmentMap read_exr(const Import& import) try {
    Imf::InputFile file(import.path().string().c_str());
    const Imf::Header& header = file.header();
    // The picture is the display window. Data beyond it is cut off, and where there is none it is black.
    const Imath::Box2i data = header.dataWindow(), shown = header.displayWindow();
    empty_panorama(width_of(data), 1, import);
    EnvironmentMap map = empty_panorama(width_of(shown), height_of(shown), import);
    import.check_expansion(static_cast<double>(sizeof(Rgb)) * map.width *
                           (map.height - std::min<double>(map.height, height_of(data))));
    RowReader reader(file, import);
    const std::int64_t left = std::max(data.min.x, shown.min.x), right = std::min(data.max.x, shown.max.x);
    for (std::int64_t y = shown.min.y; y <= shown.max.y; ++y) {
        map.texels.resize(map.texels.size() + map.width);
        if (y < data.min.y || y > data.max.y || left > right) continue;
        std::copy_n(reader.row(static_cast<int>(y)).begin() + (left - data.min.x), right - left + 1,
                    map.texels.end() - map.width + (left - shown.min.x));
    }
    if (Imf::hasChromaticities(header)) convert_primaries(Imf::chromaticities(header), map);
    return map;
} catch (const InputError&) {
    throw;
} catch (const std::bad_alloc&) {
    import.fail("there is not enough memory to read it");
} catch (const std::exception& error) {
    import.fail("damaged or truncated OpenEXR file: {}", error.what());
}

}  // namespace equilux
