#include <doctest/doctest.h>

#include "engine/io/scn/scn_writer.hpp"
#include "tests/io/scn_text.hpp"
#include "tests/support/folders.hpp"

namespace equilux::test {
namespace {

TEST_CASE("the original programs' scenes load in their own dialect, and survive being saved") {
    for (const auto& [folder, lighting] :
         {std::pair{"classic", Lighting::Classic}, {"ocltoys", Lighting::Physical}}) {
        int count = 0;
        for (const auto& entry : std::filesystem::directory_iterator(shared_folder() / "scenes" / folder)) {
            if (entry.path().extension() != ".scn") continue;
            CAPTURE(entry.path().string());
            const LoadedScene loaded = load_scene(entry.path());
            CHECK(loaded.warnings.empty());
            CHECK(loaded.scene.lighting == lighting);
            CHECK(read_text(to_scn(loaded.scene)).scene == loaded.scene);
            ++count;
        }
        CHECK(count >= 6);
    }
}

TEST_CASE("real models load with all of their triangles, a camera and a light") {
    struct Expected {
        const char* name;
        std::size_t triangles, images, warnings;
    };
    for (const Expected& expected : std::initializer_list<Expected>{
             {"gltf/2CylinderEngine-glTF-Binary/2CylinderEngine.glb", 121496, 0, 0},
             {"gltf/BoxTextured-glTF-Binary/BoxTextured.glb", 12, 1, 0},
             {"gltf/BoxTextured-glTF-Embedded/BoxTextured.gltf", 12, 1, 0},
             {"gltf/BoxTextured-glTF/BoxTextured.gltf", 12, 1, 0},
             {"gltf/ClearCoat-glTF/ClearCoatTest.gltf", 37116, 6, 0},
             {"gltf/cameras/Cameras.gltf", 2, 0, 0},
             {"gltf/textureTransform/TextureTransformTest.gltf", 24, 5, 0},
             {"obj/cornell_box.obj", 36, 0, 0},
             {"obj/spot.obj", 5856, 0, 0},
             {"obj/stanford-bunny.obj", 69451, 0, 0},
             {"obj/suzanne.obj", 968, 0, 0},
             {"obj/teapot.obj", 6320, 0, 0}}) {
        INFO(std::string(expected.name));
        const LoadedScene loaded = load_scene(shared_folder() / "models" / expected.name);
        const Model& model = *loaded.scene.models.at(0).model;
        std::size_t triangles = 0;
        for (const Instance& instance : model.instances)
            triangles += model.meshes[instance.mesh].triangles.size();
        CHECK(triangles == expected.triangles);
        CHECK(model.images.size() == expected.images);
        CHECK_MESSAGE(loaded.warnings.size() == expected.warnings, loaded.warnings.at(0));
        CHECK(loaded.scene.camera.eye != loaded.scene.camera.target);
        CHECK(has_light(loaded.scene));
    }
}

}  // namespace
}  // namespace equilux::test
