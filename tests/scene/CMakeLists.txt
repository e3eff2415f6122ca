find_package(rapidcheck REQUIRED)

equilux_test(scene scn_reader_test.cpp scn_writer_test.cpp USES equilux_scene rapidcheck)
equilux_test(shared_scene_files shared_files_test.cpp USES equilux_scene)
