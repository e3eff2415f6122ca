#include <doctest/doctest.h>

#include "engine/scene/scn_writer.hpp"
#include "tests/scene/scn_text.hpp"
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

}  // namespace
}  // namespace equilux::test
