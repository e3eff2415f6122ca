# equilux_library(NAME SOURCES... [USES public...] [PRIVATE private...])
# One static library per folder, so that a dependency in the wrong direction fails to link.
function(equilux_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PRIVATE")
    add_library(equilux_${name} STATIC ${arg_UNPARSED_ARGUMENTS})
    target_include_directories(equilux_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
    target_link_libraries(equilux_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
endfunction()

# equilux_embed(TARGET SYMBOL FILES...)
# Defines `extern const std::string_view equilux::embedded::SYMBOL`, the bytes of FILES joined in order.
# With LINE_MARKERS each file starts with a #line, so that a compiler's messages name the real file.
function(equilux_embed target symbol)
    cmake_parse_arguments(PARSE_ARGV 2 arg "LINE_MARKERS" "" "")
    set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded_${symbol}.cpp)
    set(script ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
    add_custom_command(OUTPUT ${output} DEPENDS ${arg_UNPARSED_ARGUMENTS} ${script} VERBATIM
        COMMAND ${CMAKE_COMMAND} -Dsymbol=${symbol} "-Dfiles=${arg_UNPARSED_ARGUMENTS}"
                -Dline_markers=${arg_LINE_MARKERS} -Doutput=${output} -P ${script})
    target_sources(${target} PRIVATE ${output})
    set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
