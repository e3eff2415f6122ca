equilux_library(scene
    animation.cpp node.cpp playback.cpp scene_store.cpp environment.cpp framing.cpp ground.cpp
    hierarchy.cpp material_parameters.cpp pose.cpp scene.cpp texel_memory.cpp texture_limit.cpp transform.cpp
    calibration.cpp distortion.cpp model_edits.cpp deformation.cpp names.cpp shapes.cpp voxel_grid.cpp texture_image.cpp tile_files.cpp tracks.cpp transform_steps.cpp
    USES equilux_base)
