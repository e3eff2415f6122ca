find_package(glfw3 3.3 REQUIRED)
find_package(OpenGL REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

# Most packages build Dear ImGui's back ends into its library. Debian's later ones have only their source.
find_path(IMGUI_BACKENDS imgui_impl_glfw.cpp PATHS ${imgui_PREFIX}/share/doc/libimgui-dev/examples/backends)
if(IMGUI_BACKENDS AND imgui_VERSION VERSION_GREATER 1.86)
    set(backends ${IMGUI_BACKENDS}/imgui_impl_glfw.cpp ${IMGUI_BACKENDS}/imgui_impl_opengl3.cpp)
    set_source_files_properties(${backends} PROPERTIES COMPILE_OPTIONS -w)
endif()

equilux_library(gui
    application.cpp command_line.cpp desktop.cpp device_list.cpp devices_tab.cpp dialogs.cpp document.cpp editor.cpp
    file_jobs.cpp form_rows.cpp input.cpp keys.cpp marks.cpp graph_editor.cpp material_editor.cpp move_handles.cpp notices.cpp
    objects_tab.cpp panel.cpp picture_tab.cpp playback_bar.cpp player.cpp properties.cpp scene_tab.cpp selection.cpp
    settings.cpp theme.cpp timeline.cpp view.cpp widgets.cpp window_command.cpp ${backends}
    USES equilux_common equilux_live
    PRIVATE PkgConfig::imgui PkgConfig::stb glfw OpenGL::GL ${CMAKE_DL_LIBS} nlohmann_json::nlohmann_json)
list(TRANSFORM imgui_INCLUDE_DIRS APPEND /backends OUTPUT_VARIABLE backend_headers)
target_include_directories(equilux_gui SYSTEM PRIVATE ${backend_headers})
target_compile_definitions(equilux_gui INTERFACE EQUILUX_GUI)
# Nothing here is hot, and optimising it would double its part of the build.
target_compile_options(equilux_gui PRIVATE -O0)

# The fonts and the icon go into the program, so that it runs from any folder.
list(TRANSFORM CMAKE_SYSTEM_PREFIX_PATH APPEND /share/fonts OUTPUT_VARIABLE font_folders)
find_path(ROBOTO_FOLDER Roboto-Regular.ttf REQUIRED DOC "The folder of Roboto-Regular.ttf and Roboto-Medium.ttf"
          PATHS ${font_folders} ~/Library/Fonts /Library/Fonts $ENV{WINDIR}/Fonts
          PATH_SUFFIXES truetype/roboto/unhinted/RobotoTTF google-roboto TTF)
equilux_embed(equilux_gui regular_font ${ROBOTO_FOLDER}/Roboto-Regular.ttf)
equilux_embed(equilux_gui medium_font ${ROBOTO_FOLDER}/Roboto-Medium.ttf)
equilux_embed(equilux_gui icon_png ${PROJECT_SOURCE_DIR}/assets/icon.png)
