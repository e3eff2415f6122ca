equilux_library(learn cell_distributions.cpp octree.cpp scene_learner.cpp USES equilux_render)
set_target_properties(equilux_learn PROPERTIES UNITY_BUILD OFF)  # its files take in the kernels' names
