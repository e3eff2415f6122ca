#include "engine/device/general_programs.hpp"

#include <bit>

#include <fmt/core.h>

namespace equilux {

namespace {

struct FeatureField {
    const char* name;
    int least, most, value;
    int word, shift, bits;
};

/// Visits every feature, with its place in the offsets. One whose bounds are equal takes no bits.
void visit_fields(const GeneralProgram& program, const Features& features, const auto& visit) {
    constexpr int bits_in_a_word = 30;  // some drivers keep an offset in an int, and add the size to it
    int word = 0, shift = 0;
    const auto place = [&](const char* name, int least, int most, int value) {
        const auto bits = static_cast<int>(std::bit_width(static_cast<unsigned>(most - least)));
        if (shift + bits > bits_in_a_word) {
            ++word;
            shift = 0;
        }
        visit(FeatureField{name, least, most, value, word, shift, bits});
        shift += bits;
    };
#define PLACE_FEATURE(member, name, ...) \
    place(#name, program.least.member, program.most.member, features.member);
    KERNEL_FEATURES(PLACE_FEATURE, PLACE_FEATURE)
}

Features every_feature() {
    Features all{.walls = kernel::LISTED_LIMIT,
                 .listed = kernel::LISTED_LIMIT,
                 .lone_light = kernel::LISTED_LIMIT - 1,
                 .caustic_targets = kernel::CAUSTIC_TARGET_LIMIT,
                 .channels = kernel::ALL_CHANNELS};
#define KEEP_COUNT(...)
#define SET_FLAG(member, name) all.member = true;
    KERNEL_FEATURES(KEEP_COUNT, SET_FLAG)
    return all;
}

/// Without what few scenes have, and what would cost the others many registers.
Features usual(Features most) {
    most.channels = kernel::DENOISER_CHANNELS;
    most.motion = most.deformation = most.curves = most.catcher = most.distortion = false;
    most.volumes = most.volume_graphs = most.volume_meshes = most.subsurface = most.hair = false;
    return most;
}

Features without_spheres(Features most) {
    most.walls = most.listed = most.caustic_targets = 0;
    most.lone_light = -1;
    most.leaf_spheres = most.sphere_records = most.classic_records = most.media = false;
    most.mirrors = most.glass = most.translucency = most.glossy = false;
    return most;
}

Features without_graphs(Features most) {
    most.graphs = most.only_graphs = most.volume_graphs = most.subsurface = most.hair = false;
    return most;
}

Features without_bvh(Features most) {
    most.leaf_spheres = most.triangles = most.instances = most.deformation = most.curves = false;
    return most;
}

Features of_models() {
    Features most = without_spheres(without_graphs(usual(every_feature())));
    most.light_paths = most.limits = most.light_rules = most.shaped_lamps = false;
    most.lobe_visibility = most.shadowless = false;
    return most;
}

Features of_classic_spheres() {
    const Features all = every_feature();
    return {.walls = all.walls,
            .listed = all.listed,
            .lone_light = all.lone_light,
            .caustic_targets = all.caustic_targets,
            .channels = kernel::DENOISER_CHANNELS,
            .mirrors = true,
            .glass = true,
            .translucency = true,
            .glossy = true,
            .media = true,
            .sky = true,
            .clamps = true,
            .lens = true};
}

Features with_leaf_spheres(Features most) {
    most.leaf_spheres = true;
    return most;
}

}  // namespace

bool GeneralProgram::covers(const Features& features) const {
    bool is_within = features.bvh() == most.bvh();
    visit_fields(*this, features, [&](const FeatureField& field) {
        is_within &= field.value >= field.least && field.value <= field.most;
    });
    return is_within;
}

std::string GeneralProgram::definitions() const {
    std::string text = fmt::format(
        " -DIS_GENERAL -DSTACK_SIZE={} -DHAS_BVH={:d} -DMOST_CHANNELS={} -DTRACES_PHOTONS={:d} "
        "-DMAY_HAVE_ERRANDS={:d}",
        int{kernel::STACK_LIMIT}, most.bvh(), most.channels, most.light_paths,
        most.subsurface || most.volume_graphs);
    visit_fields(*this, least, [&](const FeatureField& field) {
        const std::string given = fmt::format("GIVEN({},{},{})", field.word, field.shift, field.bits);
        // The upper bound lets the compiler drop what lies beyond it.
        text += fmt::format(" -D{}={}", field.name,
                            field.bits == 0   ? std::to_string(field.least)
                            : field.most == 1 ? given
                                              : fmt::format("min({}+{},{})", given, field.least, field.most));
    });
    return text;
}

std::array<std::size_t, 3> GeneralProgram::offsets_for(const Features& features) const {
    std::array<std::size_t, 3> offsets{};
    visit_fields(*this, features, [&](const FeatureField& field) {
        offsets.at(field.word) |= static_cast<std::size_t>(field.value - field.least) << field.shift;
    });
    return offsets;
}

std::span<const GeneralProgram> general_programs() {
    // A scene's BVH and graphs choose the driver, so no program with a BVH leaves those open.
    static const std::array programs{
        GeneralProgram{"models", {.triangles = true}, of_models()},
        GeneralProgram{"classic spheres", {}, of_classic_spheres()},
        GeneralProgram{
            "many classic spheres", {.leaf_spheres = true}, with_leaf_spheres(of_classic_spheres())},
        GeneralProgram{"models with graphs",
                       {.triangles = true, .graphs = true},
                       without_spheres(usual(every_feature()))},
        GeneralProgram{"all without graphs", {}, without_graphs(every_feature())},
        GeneralProgram{"all with graphs", {.graphs = true}, every_feature()},
        GeneralProgram{"all without a BVH", {}, without_bvh(every_feature())}};
    return programs;
}

}  // namespace equilux
