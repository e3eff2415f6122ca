#include "tests/kernels/stage.hpp"

#include <cmath>

#include <fmt/core.h>

#include "tests/kernels/builds.hpp"

namespace equilux::test {

namespace {

std::string words(Vec3 vector) {
    return fmt::format("{} {} {}", vector.x, vector.y, vector.z);
}

}  // namespace

std::vector<Stage::Lamp> Stage::lamps() const {
    constexpr double golden_angle = 2.399963;
    std::vector<Lamp> spiral;
    for (int index = 0; index < lamp_count; ++index) {
        const double height = 1 - 0.65 * (index + 0.5) / lamp_count, out = std::sqrt(1 - height * height);
        const double turn = 1 + golden_angle * index;
        const double sine = (0.6 - 0.15 * (index % 3)) / std::sqrt(lamp_count);
        spiral.push_back({{out * std::cos(turn), height, out * std::sin(turn)}, sine});
    }
    return spiral;
}

Scene Stage::scene(const Shot& shot) const {
    constexpr double dome = 8, range = 2, head_start = 0.1;
    std::string text = fmt::format("camera {} {}\nmaxdepth {}\nlighting {}\n",
                                   words(offset + shot.from * (range * scale + head_start)), words(offset),
                                   shot.depth, shot.lighting == Lighting::Classic ? "classic" : "physical");
    const auto add = [&](double size, Vec3 centre, Vec3 glow, const std::string& material) {
        text += fmt::format("sphere {} {} {} {}\n", size * scale, words(offset + centre * scale), words(glow),
                            material);
    };
    const std::string black = "0  0 0 0";
    add(200 * radius, {}, shot.glowing_sky ? emission : Vec3{}, black);
    add(radius, {0, -radius, 0}, {}, shot.material);
    for (const Lamp& lamp : lamps()) add(dome * lamp.sine, lamp.direction * dome, emission, black);
    if (crowded) {
        const Lamp host = lamps().front();
        double size = dome * host.sine;
        for (const char* material : {"1  1 1 1", "1  1 1 1", "2  1 1 1  1.5 1 1", "2  1 1 1  1.5 0 0",
                                     "3  1 1 1  0.5 0 0", "4  1 1 1  1", "5  1 1 1  1 0.5 0 0"}) {
            add(size *= 0.7, host.direction * dome, {}, material);
        }
    }
    return scene_from(text);
}

}  // namespace equilux::test
