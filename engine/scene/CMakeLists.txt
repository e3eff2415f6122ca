equilux_library(scene
    animation.cpp node.cpp playback.cpp edit.cpp environment.cpp framing.cpp ground.cpp
    hierarchy.cpp material_parameters.cpp pose.cpp scene.cpp texel_memory.cpp texture_limit.cpp transform.cpp
    model_edits.cpp
    USES equilux_base)
