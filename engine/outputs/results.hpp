#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "engine/film/image.hpp"
#include "engine/render/status.hpp"

namespace equilux {

struct FrameReport {
    int frame = 0;
    std::vector<std::filesystem::path> files;
    bool skipped = false;  ///< An earlier run had written it.
    std::uint32_t spp = 0;
    double seconds = 0;
    CameraMatrices camera;
};

/// What happened in one render, or in all of a sequence.
struct Report {
    RenderStatus status;
    double total_seconds = 0;
    std::uint64_t resumed_samples = 0;  ///< Those that came from a checkpoint.
    std::optional<CameraMatrices> camera;
    std::vector<FrameReport> frames;

    double samples_per_second() const {
        return status.seconds > 0 ? static_cast<double>(status.samples) / status.seconds : 0;
    }
};

struct DeviceSweep {
    std::string id;
    int tuned_work_group = 0;
    std::vector<SweepPoint> points;
};

struct ScalingPoint {
    int compute_units = 0;
    double samples_per_second = 0;
};

struct DeviceScaling {
    std::string id;
    std::vector<ScalingPoint> points;
};

struct BenchResults {
    std::vector<Report> solo;
    Report together;
    double efficiency = 0;  ///< The joint rate over the sum of the solo rates.
    std::vector<DeviceSweep> sweeps;
    std::vector<DeviceScaling> scalings;
};

}  // namespace equilux
