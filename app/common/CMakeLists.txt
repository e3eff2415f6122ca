find_package(CLI11 REQUIRED)

# What the commands and the window share: the arguments, signals and the terminal.
equilux_library(common options.cpp process.cpp units.cpp USES equilux_session PRIVATE CLI11::CLI11)
# It runs once, and optimising CLI11's templates would take longer than the rest of the build.
set_source_files_properties(options.cpp PROPERTIES
    COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS EQUILUX_VERSION="${PROJECT_VERSION}")
