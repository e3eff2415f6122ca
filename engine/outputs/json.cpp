#include "engine/outputs/json.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

namespace equilux {

namespace {

using Json = nlohmann::ordered_json;

/// Drivers' names and messages are not always UTF-8.
std::string text_of(const Json& json, int indent = 2) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json identity(const WorkerInfo& info) {
    return {{"id", info.id}, {"name", info.name}, {"type", info.type == DeviceType::Gpu ? "gpu" : "cpu"}};
}

const char* state_name(WorkerState state) {
    switch (state) {
        case WorkerState::Ok:
            return "ok";
        case WorkerState::Failed:
            return "failed";
        case WorkerState::Excluded:
            return "excluded";
        default:
            return "parked";
    }
}

double quotient(double above, double below) {
    return below > 0 ? above / below : 0;
}

Json worker_object(const WorkerStatus& worker, const RenderStatus& render) {
    const auto samples = static_cast<double>(worker.samples);
    Json json = identity(worker.info);
    if (!worker.info.host.empty()) json["host"] = worker.info.host;
    if (!worker.info.replaces.empty()) json["replaces"] = worker.info.replaces;
    json["state"] = state_name(worker.state);
    if (worker.state != WorkerState::Ok) {
        json["reason"] =
            worker.state == WorkerState::Preparing ? "the render ended before it was ready" : worker.reason;
    }
    json["samples"] = worker.samples;
    json["share"] = quotient(samples, static_cast<double>(render.samples));
    json["samples_per_second"] = quotient(samples, worker.busy_seconds);
    json["busy_fraction"] = std::min(1.0, quotient(worker.busy_seconds, render.seconds));
    json["kernels"] = worker.setup.is_general ? "general" : "specialised";
    json["work_group"] = worker.setup.work_group;
    json["compute_units"] =
        worker.setup.compute_units != 0 ? worker.setup.compute_units : worker.info.compute_units;
    return json;
}

Json camera_object(const CameraMatrices& camera) {
    return {{"camera_to_world", camera.camera_to_world},
            {"world_to_camera", camera.world_to_camera},
            {"camera_to_pixel", camera.camera_to_pixel},
            {"world_to_pixel", camera.world_to_pixel}};
}

Json frame_object(const FrameReport& frame) {
    Json json{{"frame", frame.frame}, {"files", Json::array()}, {"skipped", frame.skipped}};
    for (const std::filesystem::path& file : frame.files) json["files"].push_back(file.string());
    if (!frame.skipped) json.update({{"spp", frame.spp}, {"render_seconds", frame.seconds}});
    json["camera"] = camera_object(frame.camera);
    return json;
}

Json report_object(const Report& report) {
    const RenderStatus& status = report.status;
    Json json{{"width", status.size.width},
              {"height", status.size.height},
              {"spp", status.spp},
              {"max_spp", status.most_spp},
              {"samples", status.samples},
              {"resumed_samples", report.resumed_samples},
              {"partial", status.state != RenderState::Complete},
              {"capped_samples", status.capped_samples},
              {"nan_samples", status.nan_samples},
              {"noise", status.noise ? Json(*status.noise) : Json()},
              {"mean_noise", status.mean_noise ? Json(*status.mean_noise) : Json()},
              {"render_seconds", status.seconds},
              {"total_seconds", report.total_seconds},
              {"samples_per_second", report.samples_per_second()},
              {"devices", Json::array()}};
    for (const WorkerStatus& worker : status.workers)
        json["devices"].push_back(worker_object(worker, status));
    if (report.camera) json["camera"] = camera_object(*report.camera);
    for (const FrameReport& frame : report.frames) json["frames"].push_back(frame_object(frame));
    return json;
}

Json sweep_object(const DeviceSweep& sweep) {
    Json json{{"id", sweep.id}, {"tuned_work_group", sweep.tuned_work_group}, {"sizes", Json::array()}};
    for (const SweepPoint& point : sweep.points) {
        json["sizes"].push_back(
            {{"work_group", point.work_group}, {"samples_per_second", point.samples_per_second}});
        if (!point.refusal.empty()) json["sizes"].back()["reason"] = point.refusal;
    }
    return json;
}

Json scaling_object(const DeviceScaling& scaling) {
    Json json{{"id", scaling.id}, {"steps", Json::array()}};
    for (const auto& [units, rate] : scaling.points) {
        json["steps"].push_back({{"compute_units", units},
                                 {"samples_per_second", rate},
                                 {"speed_up", quotient(rate, scaling.points.front().samples_per_second)}});
    }
    return json;
}

}  // namespace

const char* partition_name(Partition partition) {
    switch (partition) {
        case Partition::NumaDomain:
            return "numa-affinity-domain";
        case Partition::NumaByNames:
            return "numa-by-names";
        case Partition::NumaByCounts:
            return "numa-by-counts";
        case Partition::Counts:
            return "counts";
        case Partition::None:
            break;
    }
    return "none";
}

std::string report_json(const Report& report) {
    return text_of(report_object(report));
}

std::string devices_json(const std::vector<Device>& devices) {
    Json list = Json::array();
    for (const Device& device : devices) {
        Json json = identity(device.info);
        json["state"] = device.exclusion.empty() ? "ok" : "excluded";
        if (!device.exclusion.empty()) json["reason"] = device.exclusion;
        json["compute_units"] = device.default_units;
        json["platform"] = device.platform;
        json["driver"] = device.driver;
        if (device.info.type == DeviceType::Cpu) {
            json["numa_node"] = device.numa_node ? Json(*device.numa_node) : Json();
            json["partition"] = partition_name(device.partition);
            json["lanes"] = device.lanes;
        }
        if (!device.note.empty()) json["note"] = device.note;
        list.push_back(std::move(json));
    }
    return text_of({{"devices", list}});
}

std::string bench_json(const BenchResults& results) {
    Json json{{"solo", Json::array()},
              {"together", report_object(results.together)},
              {"efficiency", results.efficiency}};
    for (const Report& report : results.solo) json["solo"].push_back(report_object(report));
    for (const DeviceSweep& sweep : results.sweeps) json["sweep"].push_back(sweep_object(sweep));
    for (const DeviceScaling& scaling : results.scalings) json["scaling"].push_back(scaling_object(scaling));
    return text_of(json);
}

std::string trace_json(const RenderStatus& status, const std::vector<Activity>& timeline) {
    // A merge overlaps the next lease, so each worker has a second track for those.
    Json events = Json::array();
    for (std::size_t track = 0; track < 2 * status.workers.size(); ++track) {
        const WorkerInfo& info = status.workers[track / 2].info;
        const std::string name = info.id + (track % 2 == 0 ? ": " + info.name : " merges");
        events.push_back(
            {{"name", "thread_name"}, {"ph", "M"}, {"pid", 1}, {"tid", track}, {"args", {{"name", name}}}});
    }
    for (const Activity& activity : timeline) {
        const bool merge = activity.kind == Activity::Kind::Merge;
        events.push_back({{"name", merge                                    ? "merge"
                                   : activity.kind == Activity::Kind::Lease ? "lease"
                                                                            : "prepare"},
                          {"ph", "X"},
                          {"pid", 1},
                          {"tid", 2 * activity.worker + (merge ? 1 : 0)},
                          {"ts", 1e6 * activity.start},
                          {"dur", 1e6 * (activity.end - activity.start)},
                          {"args",
                           {{"device", status.workers[activity.worker].info.id},
                            {"samples", activity.samples},
                            {"counted_samples", activity.counted_samples}}}});
    }
    return text_of({{"traceEvents", events}}, -1);
}

}  // namespace equilux
