// Every table that a device holds, with the type of its records. The kernel's parameters, World, the host's
// Tables, and what is uploaded and sent to other ranks all follow from this list.
#ifndef EQUILUX_TABLES_H
#define EQUILUX_TABLES_H

// clang-format off
#define FOR_EACH_TABLE(TABLE) \
    TABLE(float4, spheres) /* centre, radius */ \
    TABLE(float4, sphere_materials) \
    TABLE(Node, nodes) \
    TABLE(TriangleLeaf, leaves) \
    TABLE(CompactNode, compact_nodes) \
    TABLE(Triangle, triangles) \
    TABLE(float4, vertices) \
    TABLE(Instance, instances) \
    TABLE(float4, local_trees) /* see geometry/local_trees.cl */ \
    TABLE(float4, volumes) /* see medium/layout.h */ \
    TABLE(float4, camera_steps) /* for each, KernelData from `eye` to `forward`; the pixel filter */ \
    TABLE(uint, emitters) /* the id of each emissive triangle */ \
    TABLE(uint, glow_maps) \
    TABLE(Material, materials) \
    TABLE(float4, albedos) \
    TABLE(float4, graphs) /* their programs */ \
    TABLE(GraphObject, graph_objects) /* spheres with records, instances and other meshes; then properties */ \
    TABLE(float4, attributes) \
    TABLE(uint, texels) \
    TABLE(float, sky_texels) /* red, green and blue of each */ \
    TABLE(float4, sky_distribution) \
    TABLE(Lamp, lamps) \
    TABLE(float4, lights) /* an alias table, for a scene of spheres alone */ \
    TABLE(LightNode, light_nodes) \
    TABLE(int, light_leaves) /* of emissive triangles, then of lamps, regions of the sky and spheres */ \
    TABLE(int, light_clusters) /* the node of each */ \
    TABLE(Caster, casters) \
    TABLE(uint, caster_totals) \
    TABLE(uint, shape_totals) \
    /* the end of the list */

// Those that may outgrow one buffer. The kernels must read them through RECORD: see geometry/pieces.cl.
#define FOR_EACH_LARGE_TABLE(TABLE) \
    TABLE(Node, nodes) \
    TABLE(TriangleLeaf, leaves) \
    TABLE(CompactNode, compact_nodes) \
    TABLE(Triangle, triangles) \
    TABLE(float4, vertices) \
    TABLE(float4, attributes) \
    TABLE(uint, texels) \
    TABLE(float, sky_texels)
#define TABLE_PIECES 4
// clang-format on

#endif
