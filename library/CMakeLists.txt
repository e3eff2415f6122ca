find_package(nlohmann_json REQUIRED)

# Shared, with the engine inside, so that its users need none of the engine's dependencies to build.
add_library(equilux_public SHARED
    archive.cpp geometry.cpp graphs.cpp host_process.cpp media.cpp objects.cpp picture.cpp scene.cpp session.cpp
    settings.cpp surfaces.cpp)
add_library(Equilux::Equilux ALIAS equilux_public)
target_link_libraries(equilux_public PRIVATE equilux_session nlohmann_json::nlohmann_json)
target_link_options(equilux_public PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
target_include_directories(equilux_public INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_compile_features(equilux_public INTERFACE cxx_std_17)
target_compile_definitions(equilux_public PRIVATE EQUILUX_VERSION="${PROJECT_VERSION}")
# Raise SOVERSION whenever a public struct has gained a field since the last release.
set_target_properties(equilux_public PROPERTIES
    OUTPUT_NAME equilux EXPORT_NAME Equilux SOVERSION 2 PUBLIC_HEADER ${CMAKE_CURRENT_SOURCE_DIR}/equilux.hpp
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

# The library looks for this in the folder `equilux` beside it, here as when it is installed.
add_executable(equilux-compile compiler_main.cpp)
target_link_libraries(equilux-compile PRIVATE equilux_opencl)
set_target_properties(equilux-compile PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/equilux)
add_dependencies(equilux_public equilux-compile)
