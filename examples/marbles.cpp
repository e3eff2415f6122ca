// Renders three marbles on a floor to marbles.png, on every device of this machine.
#include <cstdio>
#include <exception>

#include <equilux.hpp>

int main() try {
    using Kind = equilux::Material::Kind;
    equilux::Scene scene;  // or equilux::Scene::load("model.glb")
    scene.set_camera({0, 3, 9}, {0, 0.8, 0}, 30);
    scene.set_environment({0.2F, 0.25F, 0.35F});
    scene.add_mesh({{-50, 0, 50}, {50, 0, 50}, {50, 0, -50}, {-50, 0, -50}}, {{0, 1, 2}, {0, 2, 3}});
    scene.add_sphere({-2.2, 1, 0}, 1, {Kind::Matte, {0.8F, 0.15F, 0.1F}});
    scene.add_sphere({0, 1, 0}, 1, {Kind::Glass, {1, 1, 1}});
    scene.add_sphere({2.2, 1, 0}, 1, {Kind::Mirror, {0.9F, 0.7F, 0.3F}});
    scene.add_sphere({-6, 10, 4}, 3, {Kind::Matte, {0, 0, 0}, {12, 11, 9}});  // a lamp

    equilux::RenderOptions options;
    options.width = 480;
    options.height = 270;
    options.seconds = 1;  // or 256 samples per pixel, if that comes first
    const equilux::Picture picture = equilux::render(scene, options, [](const equilux::Progress& progress) {
        std::fprintf(stderr, "\r%3.0f%%", 100 * progress.fraction);
        return true;  // false stops the render
    });
    picture.save("marbles.png");
    std::fprintf(stderr, "\rmarbles.png: %u samples per pixel\n", picture.spp);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
