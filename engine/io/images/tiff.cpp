#include <algorithm>
#include <array>
#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <limits>
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include <half.h>
#include <tiffio.h>

#include "engine/io/images/decoders.hpp"

namespace equilux {

namespace {

/// The first image of a TIFF file in memory.
class TiffFile {
public:
    explicit TiffFile(std::string_view bytes) : bytes_(bytes) {
        const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                       TIFFOpenOptionsFree);
        TIFFOpenOptionsSetErrorHandlerExtR(options.get(), note_error, this);
        TIFFOpenOptionsSetWarningHandlerExtR(
            options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
        tiff_.reset(TIFFClientOpenExt(
            "", "rm", this, read, [](thandle_t, void*, tmsize_t) { return tmsize_t{-1}; }, seek,
            [](thandle_t) { return 0; },
            [](thandle_t file) -> toff_t { return static_cast<TiffFile*>(file)->bytes_.size(); }, nullptr,
            nullptr, options.get()));
        if (!tiff_) fail();
    }
    TiffFile(const TiffFile&) = delete;
    TiffFile& operator=(const TiffFile&) = delete;

    TIFF* get() const { return tiff_.get(); }

    /// `Value` must be the type that libtiff gives the tag.
    template <typename Value>
    Value field(std::uint32_t tag, Value absent = 0) const {
        TIFFGetFieldDefaulted(get(), tag, &absent);
        return absent;
    }

    [[noreturn]] void fail(const char* cause = nullptr) const {
        throw std::runtime_error(std::string("damaged or unsupported TIFF file: ") +
                                 (cause != nullptr ? cause : error_.data()));
    }

private:
    static int note_error(TIFF* /*tiff*/, void* file, const char* /*module*/, const char* format,
                          va_list values) {
        auto& error = static_cast<TiffFile*>(file)->error_;
        std::vsnprintf(error.data(), error.size(), format, values);
        return 1;
    }

    static tmsize_t read(thandle_t handle, void* target, tmsize_t count) {
        TiffFile& file = *static_cast<TiffFile*>(handle);
        if (file.position_ >= file.bytes_.size()) return 0;
        const std::size_t copied = file.bytes_.copy(static_cast<char*>(target), count, file.position_);
        file.position_ += copied;
        return static_cast<tmsize_t>(copied);
    }

    static toff_t seek(thandle_t handle, toff_t offset, int origin) {
        TiffFile& file = *static_cast<TiffFile*>(handle);
        return file.position_ = offset + (origin == SEEK_CUR   ? file.position_
                                          : origin == SEEK_END ? file.bytes_.size()
                                                               : 0);
    }

    std::string_view bytes_;
    toff_t position_ = 0;
    std::array<char, 256> error_{"its data is cut short"};
    std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

/// How the samples lie in the file's blocks, which are strips or tiles.
struct TiffLayout {
    explicit TiffLayout(const TiffFile& file)
        : width(file.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH)),
          height(file.field<std::uint32_t>(TIFFTAG_IMAGELENGTH)),
          is_tiled(TIFFIsTiled(file.get()) != 0),
          block_width(is_tiled ? file.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : width),
          block_height(is_tiled
                           ? file.field<std::uint32_t>(TIFFTAG_TILELENGTH)
                           : std::min<std::size_t>(file.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), height)),
          photometric(file.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)),
          bits(file.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)),
          kind(file.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT)),
          samples(file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)),
          colours(photometric == PHOTOMETRIC_RGB ? 3 : 1),
          has_planes(file.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE) {}

    /// Whether it is grey or RGB, in samples of a size that C++ has. libtiff turns any other into bytes.
    bool is_plain() const {
        const bool has_size = kind == SAMPLEFORMAT_IEEEFP ? bits == 16 || bits == 32 || bits == 64
                                                          : bits == 8 || bits == 16 || bits == 32;
        return has_size && photometric <= PHOTOMETRIC_RGB && samples >= colours;
    }

    TexelFormat format() const {
        if (!is_plain() || bits == 8) return TexelFormat::Bytes;
        return kind == SAMPLEFORMAT_IEEEFP ? TexelFormat::Floats : TexelFormat::Shorts;
    }

    std::size_t width, height;
    bool is_tiled;
    std::size_t block_width, block_height;
    int photometric, bits, kind, samples, colours;
    bool has_planes;
};

template <typename Level>
constexpr Level full_level = std::is_integral_v<Level> ? std::numeric_limits<Level>::max() : 1;

/// The least of signed numbers is black.
template <typename Level, typename Sample>
Level level_of_sample(Sample sample, bool is_signed) {
    if constexpr (std::is_integral_v<Sample>) {
        const Sample sign = is_signed ? full_level<Sample> / 2 + 1 : 0;
        return static_cast<Level>((sample ^ sign) >> 8 * (sizeof(Sample) - sizeof(Level)));
    } else {
        return static_cast<Level>(sample);
    }
}

/// RGBA, of which a grey fills only the red.
template <typename Level, typename Sample>
std::vector<Level> read_tiff_blocks(const TiffFile& file, const TiffLayout& layout) {
    const int orientation = (file.field<std::uint16_t>(TIFFTAG_ORIENTATION) - 1) % 4 + 1;
    const bool from_right = orientation == ORIENTATION_TOPRIGHT || orientation == ORIENTATION_BOTRIGHT;
    const bool from_bottom = orientation >= ORIENTATION_BOTRIGHT;
    const int used = std::min(layout.samples, layout.colours + 1),
              stride = layout.has_planes ? 1 : layout.samples;
    std::vector<Level> rgba(4 * layout.width * layout.height, full_level<Level>);
    std::vector<Sample> block(layout.block_width * layout.block_height * stride);
    const auto room = static_cast<tmsize_t>(block.size() * sizeof(Sample));
    TIFF* tiff = file.get();

    const auto read_block = [&](std::size_t left, std::size_t top, int plane) {
        const std::size_t rows = std::min(layout.block_height, layout.height - top),
                          columns = std::min(layout.block_width, layout.width - left);
        const auto size = static_cast<tmsize_t>(rows * layout.block_width * stride * sizeof(Sample));
        const tmsize_t found =
            layout.is_tiled
                ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, plane), block.data(), room)
                : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), block.data(), size);
        if (found < size) file.fail();
        for (std::size_t y = 0; y < rows; ++y) {
            const std::size_t row = from_bottom ? layout.height - 1 - top - y : top + y;
            for (std::size_t x = 0; x < columns; ++x) {
                Level* texel =
                    &rgba[4 * (row * layout.width + (from_right ? layout.width - 1 - left - x : left + x))];
                for (int i = 0; i < std::min(stride, used); ++i) {
                    texel[plane + i < layout.colours ? plane + i : 3] = level_of_sample<Level>(
                        block[(y * layout.block_width + x) * stride + i], layout.kind == SAMPLEFORMAT_INT);
                }
            }
        }
    };
    for (int plane = 0; plane < (layout.has_planes ? used : 1); ++plane) {
        for (std::size_t top = 0; top < layout.height; top += layout.block_height) {
            for (std::size_t left = 0; left < layout.width; left += layout.block_width)
                read_block(left, top, plane);
        }
    }
    return rgba;
}

template <typename Level>
void divide_by_alpha(std::span<Level> rgba) {
    constexpr float full = full_level<Level>;
    for (std::size_t i = 0; i < rgba.size(); i += 4) {
        const bool is_partial = rgba[i + 3] > 0 && rgba[i + 3] < full;
        if (!is_partial) continue;
        for (Level& level : rgba.subspan(i, 3)) {
            const float straight = level * full / rgba[i + 3];
            level = static_cast<Level>(std::is_integral_v<Level> ? std::min(std::rint(straight), full)
                                                                 : straight);
        }
    }
}

template <typename Level, typename Sample>
std::vector<Level> read_plain_tiff(const TiffFile& file, const TiffLayout& layout) {
    std::vector<Level> rgba = read_tiff_blocks<Level, Sample>(file, layout);
    for (std::size_t i = 0; layout.colours == 1 && i < rgba.size(); i += 4) {
        if (layout.photometric == PHOTOMETRIC_MINISWHITE) rgba[i] = full_level<Level> - rgba[i];
        rgba[i + 1] = rgba[i + 2] = rgba[i];
    }
    std::uint16_t count = 0;
    const std::uint16_t* extras = nullptr;
    TIFFGetField(file.get(), TIFFTAG_EXTRASAMPLES, &count, &extras);
    if (count > 0 && extras[0] == EXTRASAMPLE_ASSOCALPHA) divide_by_alpha<Level>(rgba);
    return rgba;
}

/// For palettes, YCbCr, CMYK and samples of a few bits.
TextureImage convert_tiff(const TiffFile& file, const TiffLayout& layout) {
    TextureImage image{static_cast<int>(layout.width), static_cast<int>(layout.height),
                       Texels(layout.width * layout.height)};
    if (TIFFReadRGBAImageOriented(file.get(), layout.width, layout.height,
                                  reinterpret_cast<std::uint32_t*>(image.texels.data()), ORIENTATION_TOPLEFT,
                                  1) == 0)
        file.fail();
    divide_by_alpha(std::span(image.texels[0].data(), 4 * image.texels.size()));
    return image;
}

}  // namespace

ImageSize tiff_size(std::string_view bytes) {
    const TiffFile file(bytes);
    const TiffLayout layout(file);
    if (std::max(layout.width, layout.height) > std::numeric_limits<int>::max())
        file.fail("its size is absurd");
    return {static_cast<std::int64_t>(layout.width), static_cast<std::int64_t>(layout.height),
            layout.format()};
}

TextureImage decode_tiff(std::string_view bytes) {
    const TiffFile file(bytes);
    const TiffLayout layout(file);
    const std::size_t block = layout.block_width * layout.block_height;
    if (block == 0 || block > std::max<std::size_t>(4 * layout.width * layout.height, 1U << 20U))
        file.fail("its tiles do not suit its size");
    if (layout.samples > 8) file.fail("it has more than 8 channels");
    if (!layout.is_plain()) return convert_tiff(file, layout);

    const int width = static_cast<int>(layout.width), height = static_cast<int>(layout.height);
    if (layout.format() == TexelFormat::Bytes)
        return byte_image(width, height, read_plain_tiff<std::uint8_t, std::uint8_t>(file, layout));
    if (layout.format() == TexelFormat::Shorts) {
        return short_image(width, height,
                           layout.bits == 16 ? read_plain_tiff<std::uint16_t, std::uint16_t>(file, layout)
                                             : read_plain_tiff<std::uint16_t, std::uint32_t>(file, layout));
    }
    return float_image(width, height,
                       layout.bits == 16   ? read_plain_tiff<float, Imath::half>(file, layout)
                       : layout.bits == 32 ? read_plain_tiff<float, float>(file, layout)
                                           : read_plain_tiff<float, double>(file, layout));
}

}  // namespace equilux
