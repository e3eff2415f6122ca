pkg_check_modules(openexr REQUIRED IMPORTED_TARGET OpenEXR)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(tinygltf REQUIRED IMPORTED_TARGET tinygltf)
pkg_check_modules(tinyobjloader REQUIRED IMPORTED_TARGET tinyobjloader)

equilux_library(scene
    environment.cpp framing.cpp gltf_accessors.cpp gltf_file.cpp gltf_materials.cpp gltf_meshes.cpp
    gltf_reader.cpp import.cpp load.cpp mtl_library.cpp mtl_reader.cpp obj_reader.cpp obj_text.cpp polygon.cpp
    scene.cpp scn_additions.cpp scn_reader.cpp scn_writer.cpp text_lines.cpp transform.cpp
    USES equilux_base
    PRIVATE PkgConfig::openexr PkgConfig::stb PkgConfig::tinygltf PkgConfig::tinyobjloader)
equilux_embed(equilux_scene cornell_scn ${PROJECT_SOURCE_DIR}/scenes/cornell.scn)
