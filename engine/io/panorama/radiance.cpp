// Radiance's picture format, as "Real Pixels" (Ward, Graphics Gems II) describes it.

#include <array>
#include <cmath>
#include <span>
#include <sstream>
#include <vector>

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
    explicit RadianceReader(const Import& import) : import_(import), input_(open_input(import.path())) {}

    EnvironmentMap read() {
        bool is_xyz = false;
        for (std::string text = line(); !text.empty(); text = line())
            is_xyz = is_xyz || text == "FORMAT=32-bit_rle_xyze";
        Sweep outer, inner;
        std::istringstream(line()) >> outer.sign >> outer.axis >> outer.count >> inner.sign >> inner.axis >>
            inner.count;
        const auto is_valid = [](const Sweep& sweep) {
            return (sweep.sign == '+' || sweep.sign == '-') && (sweep.axis == 'X' || sweep.axis == 'Y');
        };
        if (!is_valid(outer) || !is_valid(inner) || outer.axis == inner.axis)
            import_.fail("damaged or truncated Radiance file: expected a size such as -Y 512 +X 1024");
        const bool by_rows = outer.axis == 'Y';
        const std::int64_t width = (by_rows ? inner : outer).count, height = (by_rows ? outer : inner).count;
        check_panorama_size(width, height, import_);
        // At best, a run of 127 pixels takes 8 bytes.
        if (static_cast<std::uintmax_t>(outer.count * inner.count) >
            16 * std::filesystem::file_size(import_.path()))
            import_.fail("the file is truncated");
        EnvironmentMap map = empty_panorama(width, height, import_);
        map.texels.resize(outer.count * inner.count);

        std::array<float, 256> scales{};
        for (int exponent = 1; exponent < 256; ++exponent)
            scales[exponent] = std::ldexp(1.0F, exponent - 136);
        std::vector<Rgbe> pixels(inner.count);
        for (std::int64_t scanline = 0; scanline < outer.count; ++scanline) {
            read_scanline(pixels);
            for (std::int64_t i = 0; i < inner.count; ++i) {
                const auto part = [&](int channel) {
                    return static_cast<float>(pixels[i][channel]) * scales[pixels[i][3]];
                };
                map.texels[outer.offset(scanline, map.width) + inner.offset(i, map.width)] =
                    is_xyz ? rgb_of_xyz(part(0), part(1), part(2)) : Rgb{part(0), part(1), part(2)};
            }
        }
        return map;
    }

private:
    std::uint8_t byte() {
        const int next = input_.rdbuf()->sbumpc();
        if (next == std::char_traits<char>::eof()) import_.fail("the file is truncated");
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
            import_.fail("damaged Radiance file: a row has the wrong length");
        for (int channel = 0; channel < 4; ++channel) {
            for (std::size_t done = 0; done < pixels.size();) {
                const std::size_t code = byte(), count = code > 128 ? code - 128 : code;
                if (count > pixels.size() - done)
                    import_.fail("damaged Radiance file: a run goes past the end of its row");
                const std::uint8_t repeated = code > 128 ? byte() : 0;
                for (Rgbe& next : pixels.subspan(done, count)) next[channel] = code > 128 ? repeated : byte();
                done += count;
            }
        }
    }

    const Import& import_;
    std::ifstream input_;
};

}  // namespace

EnvironmentMap read_radiance(const Import& import) {
    return RadianceReader(import).read();
}

}  // namespace equilux
