# Debian 12 has Embree 3 and Ubuntu 24.04 has Embree 4; the builder's interface is the same.
find_library(EMBREE_LIBRARY NAMES embree4 embree3 REQUIRED)
string(REGEX REPLACE ".*embree([34]).*" "\\1" embree_major ${EMBREE_LIBRARY})

equilux_library(pack
    bvh.cpp materials.cpp lights.cpp meshes.cpp packed_scene.cpp sky.cpp
    spheres.cpp camera.cpp limits.cpp sensor.cpp table.cpp
    bvh_nodes.cpp bvh_pruning.cpp geometry.cpp history.cpp pieces.cpp triangle_splitting.cpp
    albedo_tables.cpp surface_names.cpp tangents.cpp textures.cpp
    casters.cpp clear_bounds.cpp emission_scale.cpp emissive_triangles.cpp glowing_texture.cpp lamps.cpp light_tree.cpp
    dicing.cpp displacement.cpp graph_objects.cpp graphs.cpp
    curves.cpp fillings.cpp grids.cpp local_trees.cpp majorants.cpp volumes.cpp
    USES equilux_graph PRIVATE ${EMBREE_LIBRARY})
target_compile_definitions(equilux_pack PRIVATE EQUILUX_EMBREE=${embree_major})
equilux_embed(equilux_pack albedo_planes ${CMAKE_CURRENT_SOURCE_DIR}/albedo_tables.bin)
