# The first includes the engine's headers, which must come before the others take in the kernels' names.
equilux_library(learn aims.cpp photon_learner.cpp pilot.cpp scene_learner.cpp cell_distributions.cpp octree.cpp
    USES equilux_device)
target_compile_options(equilux_learn PRIVATE $<$<CONFIG:Release>:-O3>)  # vectorises the histograms
