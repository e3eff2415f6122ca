# pyproject.toml builds this as a part of the project. By itself, it wraps an Equilux that is already installed.
cmake_minimum_required(VERSION 3.25)
if(NOT TARGET Equilux::Equilux)
    project(EquiluxPython LANGUAGES CXX)
    find_package(Equilux REQUIRED)
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 REQUIRED)

pybind11_add_module(equilux_python NO_EXTRAS EXCLUDE_FROM_ALL core.cpp interpreter_lock.cpp)
target_link_libraries(equilux_python PRIVATE Equilux::Equilux)
target_compile_features(equilux_python PRIVATE cxx_std_20)
# It only passes calls on, and optimising pybind11's templates would triple its build.
target_compile_options(equilux_python PRIVATE -O0)
set_target_properties(equilux_python PROPERTIES OUTPUT_NAME _core INSTALL_RPATH $ORIGIN/lib)

# The package carries the library and its compiler, and the denoiser if the library has its own copy.
set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS equilux_python LIBRARY DESTINATION equilux ${in_wheel})
if(TARGET equilux_public)
    install(TARGETS equilux_public
        LIBRARY DESTINATION equilux/lib ${in_wheel} NAMELINK_SKIP
        PUBLIC_HEADER DESTINATION equilux/include ${in_wheel})
    install(TARGETS equilux-compile DESTINATION equilux/lib/equilux ${in_wheel})
    install(FILES ${denoiser_for_wheel} DESTINATION equilux/lib/equilux ${in_wheel})
else()
    install(IMPORTED_RUNTIME_ARTIFACTS Equilux::Equilux LIBRARY DESTINATION equilux/lib ${in_wheel})
    install(DIRECTORY $<TARGET_FILE_DIR:Equilux::Equilux>/equilux DESTINATION equilux/lib USE_SOURCE_PERMISSIONS
        ${in_wheel})
endif()
