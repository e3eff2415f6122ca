equilux_library(scene
    edit.cpp environment.cpp framing.cpp hierarchy.cpp material_parameters.cpp pose.cpp scene.cpp transform.cpp
    USES equilux_base)
