// Radiance's picture format, as "Real Pixels" (Ward, Graphics Gems II) describes it.

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <span>
#include <sstream>
#include <stdexcept>
#include <vector>

#include "engine/io/images/decoders.hpp"
#include "engine/io/panorama/panorama.hpp"

namespace equilux {

namespace {

using Rgbe = std::array<std::uint8_t, 4>;

/// Such as "-Y 512": one of the two directions in which pixels are stored.
struct Sweep {
    char sign = 0, axis = 0;
    std::int64_t count = 0;

    /// How far the pixel with this number is from the start of a map that is `width` wide.
    std::int64_t offset(std::int64_t number, std::int64_t width) const {
        const bool is_reversed = (sign == '+') == (axis == 'Y');
        return (is_reversed ? count - 1 - number : number) * (axis == 'Y' ? width : 1);
    }
};

class RadianceReader {
public:
    /// Reads the header. It and read() throw std::runtime_error for a damaged file.
    explicit RadianceReader(std::istream& input) : input_(input) {
        for (std::string text = line(); !text.empty(); text = line())
            is_xyz_ = is_xyz_ || text == "FORMAT=32-bit_rle_xyze";
        std::istringstream(line()) >> outer_.sign >> outer_.axis >> outer_.count >> inner_.sign >>
            inner_.axis >> inner_.count;
        const auto is_valid = [](const Sweep& sweep) {
            return (sweep.sign == '+' || sweep.sign == '-') && (sweep.axis == 'X' || sweep.axis == 'Y');
        };
        if (!is_valid(outer_) || !is_valid(inner_) || outer_.axis == inner_.axis)
            throw std::runtime_error(
                "damaged or truncated Radiance file: expected a size such as -Y 512 +X 1024");
    }

    std::int64_t width() const { return (outer_.axis == 'Y' ? inner_ : outer_).count; }
    std::int64_t height() const { return (outer_.axis == 'Y' ? outer_ : inner_).count; }

    /// At best, a run of 127 pixels takes 8 bytes.
    void check_length(std::uintmax_t file_size) const {
        if (static_cast<std::uintmax_t>(width() * height()) > 16 * file_size)
            throw std::runtime_error("the file is truncated");
    }

    /// Calls `store` with each pixel's index, in rows from the top, and its colour.
    void read(const auto& store) {
        std::array<float, 256> scales{};
        for (int exponent = 1; exponent < 256; ++exponent)
            scales[exponent] = std::ldexp(1.0F, exponent - 136);
        std::vector<Rgbe> pixels(inner_.count);
        for (std::int64_t scanline = 0; scanline < outer_.count; ++scanline) {
            read_scanline(pixels);
            for (std::int64_t i = 0; i < inner_.count; ++i) {
                const auto part = [&](int channel) {
                    return static_cast<float>(pixels[i][channel]) * scales[pixels[i][3]];
                };
                store(outer_.offset(scanline, width()) + inner_.offset(i, width()),
                      is_xyz_ ? rgb_of_xyz(part(0), part(1), part(2)) : Rgb{part(0), part(1), part(2)});
            }
        }
    }

private:
    std::uint8_t byte() {
        const int next = input_.rdbuf()->sbumpc();
        if (next == std::char_traits<char>::eof()) throw std::runtime_error("the file is truncated");
        return static_cast<std::uint8_t>(next);
    }

    std::string line() {
        std::string text;
        for (std::uint8_t letter = byte(); letter != '\n'; letter = byte()) {
            if (letter != '\r') text += static_cast<char>(letter);
        }
        return text;
    }

    void read_scanline(std::span<Rgbe> pixels) {
        const auto pixel = [&] { return Rgbe{byte(), byte(), byte(), byte()}; };
        const Rgbe start = pixels[0] = pixel();
        if (pixels.size() < 8 || start[0] != 2 || start[1] != 2 ||
            (start[2] >= 128 && pixels.size() < 32768)) {
            for (Rgbe& next : pixels.subspan(1)) next = pixel();
            return;
        }
        if (start[2] * 256U + start[3] != pixels.size())
            throw std::runtime_error("damaged Radiance file: a row has the wrong length");
        for (int channel = 0; channel < 4; ++channel) {
            for (std::size_t done = 0; done < pixels.size();) {
                const std::size_t code = byte(), count = code > 128 ? code - 128 : code;
                if (count > pixels.size() - done)
                    throw std::runtime_error("damaged Radiance file: a run goes past the end of its row");
                const std::uint8_t repeated = code > 128 ? byte() : 0;
                for (Rgbe& next : pixels.subspan(done, count)) next[channel] = code > 128 ? repeated : byte();
                done += count;
            }
        }
    }

    std::istream& input_;
    bool is_xyz_ = false;
    Sweep outer_, inner_;
};

}  // namespace

EnvironmentMap read_radiance(const Import& import) try {
    std::ifstream input = open_input(import.path());
    RadianceReader reader(input);
    check_panorama_size(reader.width(), reader.height(), import);
    reader.check_length(std::filesystem::file_size(import.path()));
    EnvironmentMap map = empty_panorama(reader.width(), reader.height(), import);
    map.texels.resize(reader.width() * reader.height());
    reader.read([&](std::int64_t index, Rgb colour) { map.texels[index] = colour; });
    return map;
} catch (const InputError&) {
    throw;
} catch (const std::runtime_error& error) {
    import.fail("{}", error.what());
}

ImageSize radiance_size(std::string_view bytes) {
    std::istringstream input{std::string(bytes)};
    const RadianceReader reader(input);
    const auto side = [](std::int64_t count) { return std::clamp<std::int64_t>(count, 0, INT_MAX); };
    return {side(reader.width()), side(reader.height()), TexelFormat::Floats};
}

TextureImage decode_radiance(std::string_view bytes) {
    std::istringstream input{std::string(bytes)};
    RadianceReader reader(input);
    reader.check_length(bytes.size());
    std::vector<Rgba> texels(reader.width() * reader.height());
    reader.read([&](std::int64_t index, Rgb colour) { texels[index] = {colour.r, colour.g, colour.b, 1}; });
    return float_image(static_cast<int>(reader.width()), static_cast<int>(reader.height()),
                       {texels[0].data(), 4 * texels.size()});
}

}  // namespace equilux
