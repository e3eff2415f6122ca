find_package(doctest REQUIRED)

add_subdirectory(support)

# equilux_test(NAME SOURCES... USES libraries...): one doctest program, run by CTest as NAME.
function(equilux_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
    add_executable(test_${name} ${arg_UNPARSED_ARGUMENTS})
    target_link_libraries(test_${name} PRIVATE equilux_test_support ${arg_USES})
    # Tests spend their time in the engine, and optimising them would double the build.
    target_compile_options(test_${name} PRIVATE -O0)
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77
                         ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache)
endfunction()

add_subdirectory(base)
add_subdirectory(film)
add_subdirectory(pack)
add_subdirectory(scene)
add_subdirectory(schedule)
add_subdirectory(checkpoint)
add_subdirectory(render)
add_subdirectory(live)
if(EQUILUX_GUI)
    add_subdirectory(gui)
endif()
add_subdirectory(cli)
add_subdirectory(kernels)
add_subdirectory(faults)
add_subdirectory(devices)
if(MPI_C_FOUND)
    add_subdirectory(cluster)
endif()
