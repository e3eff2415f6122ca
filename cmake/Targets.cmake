# equilux_library(NAME SOURCES... [USES public...] [PRIVATE private...])
# One static library per folder, so that a dependency in the wrong direction fails to link.
function(equilux_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PRIVATE")
    add_library(equilux_${name} STATIC ${arg_UNPARSED_ARGUMENTS})
    target_include_directories(equilux_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
    target_link_libraries(equilux_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
endfunction()

# equilux_embed(TARGET SYMBOL FILES...)
# Defines `extern const std::string_view equilux::embedded::SYMBOL`, the text of FILES joined in order.
# With LINE_MARKERS each file starts with a #line, so that a compiler's messages name the real file.
function(equilux_embed target symbol)
    cmake_parse_arguments(PARSE_ARGV 2 arg "LINE_MARKERS" "" "")
    set(text "")
    foreach(file IN LISTS arg_UNPARSED_ARGUMENTS)
        file(READ ${file} content)
        if(arg_LINE_MARKERS)
            cmake_path(GET file FILENAME name)
            string(APPEND text "#line 1 \"${name}\"\n")
        endif()
        string(APPEND text "${content}")
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    endforeach()
    set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded_${symbol}.cpp)
    configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.cpp.in ${output} @ONLY)
    target_sources(${target} PRIVATE ${output})
endfunction()

# equilux_embed_bytes(TARGET SYMBOL FILE): the same for a file that is not text.
function(equilux_embed_bytes target symbol file)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded_${symbol}.cpp)
    # A compiler cache does not look into an .incbin, so the source names what the file holds.
    file(MD5 ${file} digest)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded_bytes.cpp.in ${output} @ONLY)
    target_sources(${target} PRIVATE ${output})
endfunction()
