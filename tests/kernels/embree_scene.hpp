#pragma once

#include <map>
#include <memory>

#if EQUILUX_EMBREE == 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include "engine/scene/model.hpp"
#include "tests/kernels/probe.hpp"

namespace equilux::test {

/// A model as Embree traces it. A ray's origin has its length as its last number.
class EmbreeScene {
public:
    struct Options {
        bool watertight = true;
        bool instances =
            false;  ///< For the meshes that are placed more than once. Otherwise they are copied.
        Transform placement;
    };

    EmbreeScene(const Model& model, const Options& options) : options_(options), scene_(new_scene()) {
        std::map<std::uint32_t, std::vector<Transform>> places;
        for (const Instance& instance : model.instances)
            places[instance.mesh].push_back(options.placement * instance.transform);
        for (const auto& [mesh, transforms] : places) {
            if (options.instances && transforms.size() > 1) {
                add_instances(model.meshes[mesh], transforms);
            } else {
                for (const Transform& transform : transforms)
                    add_mesh(scene_.get(), model.meshes[mesh], transform);
            }
        }
        rtcCommitScene(scene_.get());
    }

    /// -1 for a miss.
    float distance(const Quad& origin, const Quad& direction) const {
        RTCRayHit query{ray(origin, direction)};
        query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
#if EQUILUX_EMBREE == 4
        rtcIntersect1(scene_.get(), &query);
#else
        rtcIntersect1(scene_.get(), &context_, &query);
#endif
        return query.hit.geomID == RTC_INVALID_GEOMETRY_ID ? -1 : query.ray.tfar;
    }

    bool occluded(const Quad& origin, const Quad& direction) const {
        RTCRay query = ray(origin, direction);
#if EQUILUX_EMBREE == 4
        rtcOccluded1(scene_.get(), &query);
#else
        rtcOccluded1(scene_.get(), &context_, &query);
#endif
        return query.tfar < 0;
    }

private:
    using ScenePointer = std::unique_ptr<RTCSceneTy, decltype(&rtcReleaseScene)>;

    static RTCRay ray(const Quad& origin, const Quad& direction) {
        return {origin[0],    origin[1],    origin[2], 0,         direction[0],
                direction[1], direction[2], 0,         origin[3], ~0U};
    }

    ScenePointer new_scene() const {
        ScenePointer scene(rtcNewScene(device_.get()), rtcReleaseScene);
        if (options_.watertight) rtcSetSceneFlags(scene.get(), RTC_SCENE_FLAG_ROBUST);
        rtcSetSceneBuildQuality(scene.get(), RTC_BUILD_QUALITY_HIGH);
        return scene;
    }

    static void attach(RTCScene scene, RTCGeometry geometry) {
        rtcCommitGeometry(geometry);
        rtcAttachGeometry(scene, geometry);
        rtcReleaseGeometry(geometry);
    }

    void add_mesh(RTCScene scene, const Mesh& mesh, const Transform& transform) const {
        RTCGeometry geometry = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
        auto* points = static_cast<Float3*>(rtcSetNewGeometryBuffer(
            geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(Float3), mesh.positions.size()));
        for (const Float3 point : mesh.positions) *points++ = to_float3(transform.point(to_vec3(point)));
        rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                   mesh.triangles.data(), 0, sizeof(Triangle), mesh.triangles.size());
        attach(scene, geometry);
    }

    void add_instances(const Mesh& mesh, const std::vector<Transform>& transforms) const {
        const ScenePointer inner = new_scene();
        add_mesh(inner.get(), mesh, {});
        rtcCommitScene(inner.get());
        for (const auto& [x, y, z, origin] : transforms) {
            RTCGeometry geometry = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_INSTANCE);
            const std::array columns{to_float3(x), to_float3(y), to_float3(z), to_float3(origin)};
            rtcSetGeometryInstancedScene(geometry, inner.get());
            rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, columns.data());
            attach(scene_.get(), geometry);
        }
    }

    Options options_;
    std::unique_ptr<RTCDeviceTy, decltype(&rtcReleaseDevice)> device_{rtcNewDevice(nullptr),
                                                                      rtcReleaseDevice};
    ScenePointer scene_;
#if EQUILUX_EMBREE == 3
    mutable RTCIntersectContext context_ = [] {
        RTCIntersectContext context;
        rtcInitIntersectContext(&context);
        return context;
    }();
#endif
};

}  // namespace equilux::test
