# Each header here is implemented once for POSIX and once for Windows.
set(parts available_memory.cpp confinement.cpp cpu_quota.cpp detached_process.cpp files.cpp folders.cpp gpus.cpp
    opencl.cpp pages.cpp process.cpp)
if(WIN32)
    list(TRANSFORM parts PREPEND windows/)
else()
    list(APPEND parts control_groups.cpp opencl_drivers.cpp)
    list(TRANSFORM parts PREPEND posix/)
endif()
equilux_library(system confined_answer.cpp ${parts} USES fmt::fmt Threads::Threads
    PRIVATE ${CMAKE_DL_LIBS} $<$<PLATFORM_ID:Windows>:winmm>)
