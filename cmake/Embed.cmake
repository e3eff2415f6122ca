# The script behind equilux_embed(). It writes an array, since MSVC limits a string literal to 64 kB.
set(hex "")
foreach(file IN LISTS files)
    if(line_markers)
        cmake_path(GET file FILENAME name)
        string(HEX "#line 1 \"${name}\"\n" marker)
        string(APPEND hex ${marker})
    endif()
    file(READ ${file} content HEX)
    string(APPEND hex ${content})
endforeach()
string(REPEAT "." 64 row)
string(REGEX REPLACE "${row}" "\\0\n" rows "${hex}")
string(REGEX REPLACE "[0-9a-f][0-9a-f]" "'\\\\x\\0'," bytes "${rows}")
file(WRITE ${output} "#include <string_view>

static const char bytes[] = {
${bytes}0};

namespace equilux::embedded {
extern const std::string_view ${symbol};
const std::string_view ${symbol}(bytes, sizeof bytes - 1);
}
")
