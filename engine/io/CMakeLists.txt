find_package(FastFloat REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(draco REQUIRED IMPORTED_TARGET draco)
pkg_check_modules(openexr REQUIRED IMPORTED_TARGET OpenEXR)
pkg_check_modules(pugixml REQUIRED IMPORTED_TARGET pugixml)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(tiff REQUIRED IMPORTED_TARGET libtiff-4>=4.5)
pkg_check_modules(webp REQUIRED IMPORTED_TARGET libwebp)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET libzip)

equilux_library(io
    default_sky.cpp formats.cpp import.cpp isolated.cpp load.cpp package.cpp text_lines.cpp timeline.cpp uri.cpp
    3mf/3mf_reader.cpp
    blend/blend_reader.cpp blend/blender_file.cpp blend/converter.cpp blend/message.cpp blend/model_joiner.cpp
    blend/grid_messages.cpp blend/light_messages.cpp blend/mesh_messages.cpp blend/movements.cpp blend/scene_receiver.cpp
    mesh/back_to_back.cpp mesh/polygon.cpp mesh/polygons.cpp mesh/smoother.cpp
    ply/ply_file.cpp ply/ply_reader.cpp
    stl/stl_reader.cpp
    gltf/gltf_animation_targets.cpp gltf/gltf_animations.cpp gltf/gltf_placements.cpp
    images/exr.cpp images/image_decoder.cpp images/image_set.cpp images/pnm.cpp images/radiance.cpp images/tiff.cpp
    gltf/draco_decoder.cpp gltf/gltf_container.cpp gltf/gltf_draco.cpp gltf/gltf_extensions.cpp gltf/gltf_meshopt.cpp
    gltf/gltf_accessors.cpp gltf/gltf_file.cpp gltf/gltf_materials.cpp gltf/gltf_meshes.cpp gltf/gltf_reader.cpp
    gltf/gltf_material_extensions.cpp
    obj/mtl_factors.cpp obj/mtl_library.cpp obj/mtl_reader.cpp obj/obj_reader.cpp
    panorama/panorama.cpp
    scn/scn_additions.cpp scn/scn_lamps.cpp scn/scn_reader.cpp scn/scn_writer.cpp
    graph_file.cpp scn/scn_graphs.cpp scn/scn_edits.cpp scn/scn_parameters.cpp
    interchange/curves.cpp interchange/deformers.cpp interchange/model_builder.cpp interchange/stated_materials.cpp
    fbx/fbx_animations.cpp fbx/fbx_attributes.cpp fbx/fbx_document.cpp fbx/fbx_geometry.cpp fbx/fbx_materials.cpp
    fbx/fbx_placement.cpp fbx/fbx_reader.cpp fbx/fbx_records.cpp fbx/fbx_textures.cpp
    collada/collada_animations.cpp collada/collada_attributes.cpp collada/collada_document.cpp
    collada/collada_geometry.cpp collada/collada_materials.cpp collada/collada_reader.cpp
    vdb/blosc.cpp vdb/vdb_reader.cpp vdb/vdb_tree.cpp vdb/vdb_values.cpp vdb/volume_model.cpp
    mesh/strands.cpp scn/scn_media.cpp scn/scn_optics.cpp scn/scn_limits.cpp
    USES equilux_film equilux_graph
    PRIVATE PkgConfig::openexr PkgConfig::stb PkgConfig::deflate PkgConfig::pugixml PkgConfig::tiff PkgConfig::zip
            PkgConfig::draco PkgConfig::webp PkgConfig::xxhash meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json
            FastFloat::fast_float)
equilux_embed(equilux_io cornell_scn ${PROJECT_SOURCE_DIR}/scenes/cornell.scn)
file(GLOB extension_modules CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/app/blender/extension/*.py)
equilux_embed(equilux_io blender_extension LINE_MARKERS ${extension_modules})
