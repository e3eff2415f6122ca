#include "app/cli/commands.hpp"
#include "app/common/process.hpp"
#include "engine/diagnostics/scene_summary.hpp"

namespace equilux {

int info_command(Options options) {
    const Scene scene = scene_for(options);
    for (const std::string& line : summarise_scene(scene, options)) say(line);
    return 0;
}

}  // namespace equilux
