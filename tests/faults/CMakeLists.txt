add_library(fault_layer MODULE layer.cpp)
target_include_directories(fault_layer PRIVATE ${PROJECT_SOURCE_DIR})
