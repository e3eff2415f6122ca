# Each header here is implemented once for POSIX and once for Windows.
set(parts child_process.cpp confinement.cpp detached_process.cpp files.cpp folders.cpp gpus.cpp limits.cpp opencl.cpp
    pages.cpp parent_link.cpp process.cpp shared_library.cpp)
if(WIN32)
    list(TRANSFORM parts PREPEND windows/)
else()
    list(APPEND parts opencl_drivers.cpp spawn.cpp)
    list(TRANSFORM parts PREPEND posix/)
endif()
equilux_library(system confined_answer.cpp ${parts} USES fmt::fmt Threads::Threads
    PRIVATE ${CMAKE_DL_LIBS} $<$<PLATFORM_ID:Windows>:winmm>)
