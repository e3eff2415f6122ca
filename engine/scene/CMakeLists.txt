equilux_library(scene load.cpp scn_lines.cpp scn_reader.cpp scn_writer.cpp USES equilux_base)
equilux_embed(equilux_scene cornell_scn ${PROJECT_SOURCE_DIR}/scenes/cornell.scn)
