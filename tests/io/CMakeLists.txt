find_package(rapidcheck REQUIRED)

equilux_test(scene scn_reader_test.cpp scn_shot_test.cpp scn_writer_test.cpp USES equilux_io rapidcheck)
equilux_test(shared_scene_files shared_files_test.cpp USES equilux_io)

find_package(nlohmann_json REQUIRED)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(openexr REQUIRED IMPORTED_TARGET OpenEXR)
pkg_check_modules(tiff REQUIRED IMPORTED_TARGET libtiff-4)
equilux_test(model_readers gltf_animation_test.cpp gltf_reader_test.cpp obj_reader_test.cpp scn_additions_test.cpp
             collada_reader_test.cpp fbx_reader_test.cpp images_test.cpp mesh_formats_test.cpp real_world_test.cpp
             scn_media_test.cpp vdb_reader_test.cpp
             USES equilux_io equilux_film equilux_pack PkgConfig::deflate PkgConfig::openexr PkgConfig::tiff
                  nlohmann_json::nlohmann_json)
