#include "engine/graph/ies.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>

#include "engine/base/error.hpp"

namespace equilux {
namespace {

constexpr std::size_t ies_byte_limit = 16 << 20;
constexpr int ies_angle_limit = 4000;
constexpr std::size_t ies_sample_limit = 300'000;  // a whole sphere in half degrees
/// Cycles' watts for a candela: a whole sphere, at the luminous efficacy that it takes for daylight.
constexpr double watts_per_candela = 4 * std::numbers::pi / 177.83;

[[noreturn]] void refuse_ies(std::string_view cause) {
    throw InputError(fmt::format("the IES file {}", cause));
}

/// The numbers after the line that starts with TILT=. The lines before it are only labels.
class IesNumbers {
public:
    explicit IesNumbers(std::string_view text) {
        if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
        while (!text.empty()) {
            std::string line(text.substr(0, text.find_first_of("\r\n")));
            text.remove_prefix(std::min(line.size() + 1, text.size()));
            std::erase_if(line, [](char letter) { return letter == ' ' || letter == '\t'; });
            if (!line.starts_with("TILT=")) continue;
            rest_ = text;
            if (line.starts_with("TILT=INCLUDE")) skip_tilts();
            return;
        }
        refuse_ies("has no line that starts with TILT=");
    }

    double next(std::string_view what) {
        constexpr std::string_view separators = " \t\r\n\f\v,\x1A";  // DOS ends a file with the last
        rest_.remove_prefix(std::min(rest_.find_first_not_of(separators), rest_.size()));
        if (rest_.empty()) refuse_ies(fmt::format("ends where it should have {}", what));
        if (rest_.starts_with('+')) rest_.remove_prefix(1);
        double value = 0;
        const auto [end, error] = fast_float::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        if (error != std::errc{} || !(std::abs(value) <= 1e12)) {
            std::string word(rest_.substr(0, std::min<std::size_t>(rest_.find_first_of(separators), 20)));
            // The file's encoding is unknown, and a message must be UTF-8.
            std::ranges::replace_if(word, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
            refuse_ies(fmt::format("has \"{}\" where it should have {}", word, what));
        }
        rest_.remove_prefix(end - rest_.data());
        return value;
    }

    int count(std::string_view what, int least, int most) {
        const double value = next(what);
        if (value < least || value > most || value != std::floor(value))
            refuse_ies(fmt::format("has {:g} as {}, which must be a whole number from {} to {}", value, what,
                                   least, most));
        return static_cast<int>(value);
    }

    void skip(int numbers, std::string_view what) {
        for (int i = 0; i < numbers; ++i) next(what);
    }

private:
    /// They say how a lamp dims when it is tipped over, which Cycles ignores too.
    void skip_tilts() {
        skip(1, "the lamp's orientation");
        skip(2 * count("the number of tilts", 0, ies_angle_limit), "a tilt");
    }

    std::string_view rest_;
};

/// An angle in degrees, and how far into the file's samples it leads. Mirrored angles share their samples.
struct IesAngle {
    double degrees;
    std::size_t offset;
};
using IesAxis = std::vector<IesAngle>;

IesAxis read_ies_axis(IesNumbers& numbers, int count, std::size_t stride, std::string_view name) {
    const std::string what = fmt::format("a {} angle", name);
    IesAxis axis;
    for (int i = 0; i < count; ++i) axis.push_back({numbers.next(what), i * stride});
    if (!std::ranges::is_sorted(axis, {}, &IesAngle::degrees))
        refuse_ies(fmt::format("has {} angles that do not rise", name));
    return axis;
}

bool same_degrees(double a, double b) {
    return std::abs(a - b) < 1e-4;
}

void shift_axis(IesAxis& axis, double degrees) {
    for (IesAngle& angle : axis) angle.degrees += degrees;
}

void negate_axis(IesAxis& axis) {
    std::ranges::reverse(axis);
    for (IesAngle& angle : axis) angle.degrees = -angle.degrees;
}

void mirror_past_end(IesAxis& axis) {
    const double end = axis.back().degrees;
    for (std::size_t i = axis.size() - 1; i-- > 0;)
        axis.push_back({2 * end - axis[i].degrees, axis[i].offset});
}

/// Types A and B measure to both sides of 0, and give only one side of a symmetric lamp.
void add_negative_side(IesAxis& axis) {
    if (!same_degrees(axis.front().degrees, 0)) return;
    negate_axis(axis);
    mirror_past_end(axis);
}

/// Type C gives one plane, a quarter, a half or all of the way round.
void complete_circle(IesAxis& axis) {
    if (axis.size() == 1) axis = {{0, 0}, {360, 0}};
    if (same_degrees(axis.front().degrees, 90)) shift_axis(axis, -90);
    if (same_degrees(axis.back().degrees, 90)) mirror_past_end(axis);
    if (same_degrees(axis.back().degrees, 180)) mirror_past_end(axis);
    // Many files leave out 360, since it repeats 0.
    const double gap = 360 - axis.back().degrees,
                 last_step = axis.back().degrees - axis[axis.size() - 2].degrees;
    if (same_degrees(axis.front().degrees, 0) && !same_degrees(gap, 0) &&
        (same_degrees(gap, axis[1].degrees) || same_degrees(gap, last_step)))
        axis.push_back({360, axis.front().offset});
}

/// Turns any type's angles into type C's. Like Cycles, it stands type B's level axis upright.
void make_type_c(int type, IesAxis& horizontal, IesAxis& vertical) {
    if (type == 1) return complete_circle(horizontal);
    add_negative_side(horizontal);
    if (type == 2) {
        add_negative_side(vertical);
        std::swap(horizontal, vertical);
    } else {
        negate_axis(horizontal);
    }
    shift_axis(horizontal, type == 2 ? 90 : 180);
    shift_axis(vertical, 90);
}

std::vector<std::array<float, 4>> packed_ies(const IesAxis& azimuths, const IesAxis& inclinations,
                                             const std::vector<float>& samples) {
    std::vector<float> list{static_cast<float>(azimuths.size()), static_cast<float>(inclinations.size()), 0,
                            0};
    for (const IesAxis* axis : {&azimuths, &inclinations})
        for (const IesAngle& angle : *axis)
            list.push_back(static_cast<float>(angle.degrees * std::numbers::pi / 180));
    const std::size_t stride = inclinations.size() + 2, corner = list.size() + stride + 1;
    list.resize(list.size() + (azimuths.size() + 2) * stride);
    for (std::size_t i = 0; i < azimuths.size(); ++i) {
        const std::size_t plane = corner + i * stride;
        for (std::size_t j = 0; j < inclinations.size(); ++j)
            list[plane + j] = samples[azimuths[i].offset + inclinations[j].offset];
        // Mirrored, so that the spline is level there. Cycles joins none of the other edges.
        if (same_degrees(inclinations.front().degrees, 0)) list[plane - 1] = list[plane + 1];
    }

    std::vector<std::array<float, 4>> table((list.size() + 3) / 4);
    for (std::size_t i = 0; i < list.size(); ++i) table[i / 4][i % 4] = list[i];
    return table;
}

}  // namespace

std::vector<std::array<float, 4>> ies_table(std::string_view text) {
    if (text.size() > ies_byte_limit) refuse_ies(fmt::format("is larger than {} MiB", ies_byte_limit >> 20));
    IesNumbers numbers(text);
    numbers.skip(2, "the number of lamps and their lumens");
    double scale = watts_per_candela * numbers.next("the multiplier");
    const int verticals = numbers.count("the number of vertical angles", 1, ies_angle_limit);
    const int horizontals = numbers.count("the number of horizontal angles", 1, ies_angle_limit);
    const std::size_t sample_count = static_cast<std::size_t>(verticals) * horizontals;
    if (sample_count > ies_sample_limit)
        refuse_ies(fmt::format("has {} measurements, and the limit is {}", sample_count, ies_sample_limit));
    const int type = numbers.count("the photometric type", 1, 3);
    numbers.skip(4, "the lamp's size");
    scale *= numbers.next("the ballast factor");
    scale *= numbers.next("the ballast's second factor");
    numbers.skip(1, "the lamp's watts");

    IesAxis vertical = read_ies_axis(numbers, verticals, 1, "vertical");
    IesAxis horizontal = read_ies_axis(numbers, horizontals, verticals, "horizontal");
    std::vector<float> samples(sample_count);
    for (float& sample : samples) {
        const double watts = scale * numbers.next("a measurement");
        if (std::abs(watts) > 1e30) refuse_ies("has a measurement that its multipliers make too large");
        sample = static_cast<float>(watts);
    }

    make_type_c(type, horizontal, vertical);
    if (horizontal.size() < 2 || vertical.size() < 2)
        refuse_ies("has only one angle along an axis, so it lights nothing");
    return packed_ies(horizontal, vertical, samples);
}

}  // namespace equilux
