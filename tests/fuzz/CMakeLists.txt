pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# equilux_fuzzer(NAME SOURCES... USES libraries...): the program fuzz_NAME, which scripts/fuzz runs.
function(equilux_fuzzer name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
    if(EQUILUX_FUZZ)
        add_executable(fuzz_${name} ${arg_UNPARSED_ARGUMENTS})
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    else()
        # Never built, but scripts/lint needs to know how it would be.
        add_library(fuzz_${name} OBJECT EXCLUDE_FROM_ALL ${arg_UNPARSED_ARGUMENTS})
    endif()
    target_link_libraries(fuzz_${name} PRIVATE ${arg_USES})
endfunction()

equilux_fuzzer(scene scene_fuzzer.cpp USES equilux_io equilux_pack)
equilux_fuzzer(image image_fuzzer.cpp USES equilux_io)
equilux_fuzzer(checkpoint checkpoint_fuzzer.cpp USES equilux_checkpoint equilux_io PkgConfig::xxhash)
