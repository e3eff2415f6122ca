# Each header here is implemented once for POSIX and once for Windows.
set(parts child_process.cpp confinement.cpp detached_process.cpp files.cpp folders.cpp gpus.cpp limits.cpp opencl.cpp
    pages.cpp parent_link.cpp process.cpp shared_library.cpp)
if(WIN32)
    list(TRANSFORM parts PREPEND windows/)
else()
    list(APPEND parts environment.cpp opencl_drivers.cpp spawn.cpp)
    list(TRANSFORM parts PREPEND posix/)
endif()
equilux_library(system confined_answer.cpp ${parts} USES fmt::fmt Threads::Threads
    PRIVATE ${CMAKE_DL_LIBS} $<$<PLATFORM_ID:Windows>:winmm>)

# For the programs, which start drivers in the background. A library may not replace its host's functions.
add_library(equilux_safe_setenv INTERFACE)
if(LINUX)
    add_library(equilux_setenv_objects OBJECT posix/safe_setenv.cpp)
    target_link_libraries(equilux_setenv_objects PRIVATE equilux_system)
    target_link_libraries(equilux_safe_setenv INTERFACE $<TARGET_OBJECTS:equilux_setenv_objects> equilux_system)
endif()
