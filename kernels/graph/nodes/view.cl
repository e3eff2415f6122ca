// The nodes that depend on the ray that has reached the point, or on the camera.

// clang-format off
#define LightPath_SOCKETS(MODE, IN, OUT) \
    OUT(Number, is_camera_ray) OUT(Number, is_shadow_ray) OUT(Number, is_diffuse_ray) OUT(Number, is_glossy_ray) \
    OUT(Number, is_singular_ray) OUT(Number, is_reflection_ray) OUT(Number, is_transmission_ray) \
    OUT(Number, is_volume_scatter_ray) \
    OUT(Number, ray_length) OUT(Number, ray_depth) OUT(Number, diffuse_depth) OUT(Number, glossy_depth) \
    OUT(Number, transparent_depth) OUT(Number, transmission_depth)
#define LightFalloff_SOCKETS(MODE, IN, OUT) \
    IN(Number, strength, 100) IN(Number, smooth, 0) OUT(Number, quadratic) OUT(Number, linear) OUT(Number, constant_)
#define CameraData_SOCKETS(MODE, IN, OUT) OUT(Vector, view_vector) OUT(Number, view_z_depth) OUT(Number, view_distance)
#define Fresnel_SOCKETS(MODE, IN, OUT) IN(Number, ior, 1.5) IN(Normal, normal, 0) OUT(Number, fac)
#define LayerWeight_SOCKETS(MODE, IN, OUT) \
    IN(Number, blend, 0.5) IN(Normal, normal, 0) OUT(Number, fresnel) OUT(Number, facing)
// clang-format on

DECLARE_NODE(LightPath)
INLINE void run_light_path(LightPathNode in, LightPathOutputs* out) {
    const RayHistory ray = in.point->ray;
    out->is_camera_ray = ray.flags & PATH_CAMERA ? 1.0f : 0.0f;
    out->is_shadow_ray = ray.flags & PATH_SHADOW ? 1.0f : 0.0f;
    out->is_diffuse_ray = ray.flags & PATH_DIFFUSE ? 1.0f : 0.0f;
    out->is_glossy_ray = ray.flags & PATH_GLOSSY ? 1.0f : 0.0f;
    out->is_singular_ray = ray.flags & PATH_SINGULAR ? 1.0f : 0.0f;
    out->is_reflection_ray = ray.flags & PATH_REFLECTION ? 1.0f : 0.0f;
    out->is_transmission_ray = ray.flags & PATH_TRANSMISSION ? 1.0f : 0.0f;
    out->is_volume_scatter_ray = ray.flags & PATH_SCATTER ? 1.0f : 0.0f;
    out->ray_length = in.point->ray_length;
    out->transparent_depth = (float)(ray.flags >> 8);
    out->ray_depth = (float)(ray.depths & 255u);
    out->diffuse_depth = (float)(ray.depths >> 8 & 255u);
    out->glossy_depth = (float)(ray.depths >> 16 & 255u);
    out->transmission_depth = (float)(ray.depths >> 24);
}

DECLARE_NODE(LightFalloff)
INLINE void run_light_falloff(LightFalloffNode in, LightFalloffOutputs* out) {
    const bool is_distant = in.point->ray_length >= FAR;
    const float reach = is_distant ? 1.0f : in.point->ray_length, square = reach * reach;
    out->quadratic =
        in.smooth > 0.0f && !is_distant ? in.strength * fast_div(square, in.smooth + square) : in.strength;
    out->linear = out->quadratic * reach;
    out->constant_ = out->quadratic * square;
}

DECLARE_NODE(CameraData)
INLINE void run_camera_data(CameraDataNode in, CameraDataOutputs* out) {
    const float4 offset = into_camera(in.point, in.point->position, AS_POINT);
    out->view_vector = unit_or_zero(offset);
    out->view_z_depth = offset.z;
    out->view_distance = dot_xyz(offset, out->view_vector);
}

/// Fresnel's equations, for light that is not polarised.
INLINE float dielectric_reflectance(float outer, float index) {
    const float square = index * index - 1.0f + outer * outer;
    if (!(square > 0.0f)) return 1.0f;
    const float inner = safe_sqrt(square), tilted_outer = index * index * outer;
    const float across = fast_div(outer - inner, outer + inner),
                within = fast_div(tilted_outer - inner, tilted_outer + inner);
    return 0.5f * (across * across + within * within);
}

INLINE float reflectance_towards(const GraphPoint* point, float4 normal, float index) {
    return dielectric_reflectance(fabs(dot_xyz(point->incoming, normal)),
                                  point->is_backfacing ? fast_div(1.0f, index) : index);
}

DECLARE_NODE(Fresnel)
INLINE void run_fresnel(FresnelNode in, FresnelOutputs* out) {
    out->fac = reflectance_towards(in.point, in.normal, lesser(greater(in.ior, 1e-5f), 1e5f));
}

DECLARE_NODE(LayerWeight)
INLINE void run_layer_weight(LayerWeightNode in, LayerWeightOutputs* out) {
    const float rest = greater(1.0f - in.blend, 1e-5f);
    if (in.wants_fresnel) out->fresnel = reflectance_towards(in.point, in.normal, fast_div(1.0f, rest));
    const float exponent = in.blend < 0.5f ? 2.0f * greater(in.blend, 0.0f) : fast_div(0.5f, rest);
    const float cosine = greater(fabs(dot_xyz(in.point->incoming, in.normal)), 1e-30f);
    out->facing = 1.0f - fast_exp2(lesser(greater(exponent * fast_log2(cosine), -100.0f), 100.0f));
}

// clang-format off
#define VIEW_NODES(NODE) \
    NODE(light_path, LightPath) NODE(light_falloff, LightFalloff) NODE(camera_data, CameraData) \
    NODE(fresnel, Fresnel) NODE(layer_weight, LayerWeight)
// clang-format on
