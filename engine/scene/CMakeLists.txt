equilux_library(scene environment.cpp framing.cpp scene.cpp transform.cpp USES equilux_base)
