equilux_library(scene environment.cpp framing.cpp material_parameters.cpp scene.cpp transform.cpp USES equilux_base)
