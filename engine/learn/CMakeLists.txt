equilux_library(learn cell_distributions.cpp octree.cpp scene_learner.cpp USES equilux_render)
