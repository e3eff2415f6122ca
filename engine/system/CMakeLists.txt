# Each header here is implemented once for POSIX and once for Windows.
set(parts available_memory.cpp confinement.cpp files.cpp folders.cpp opencl.cpp pages.cpp process.cpp)
if(WIN32)
    list(TRANSFORM parts PREPEND windows/)
else()
    list(TRANSFORM parts PREPEND posix/)
endif()
equilux_library(system confined_answer.cpp ${parts} USES fmt::fmt Threads::Threads PRIVATE $<$<PLATFORM_ID:Windows>:winmm>)
