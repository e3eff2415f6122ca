add_library(fault_layer MODULE layer.cpp)
add_library(vendor_layer MODULE vendor_layer.cpp)
target_include_directories(fault_layer PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(vendor_layer PRIVATE ${PROJECT_SOURCE_DIR})
