pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash>=0.8)

equilux_library(cluster
    cluster.cpp device_server.cpp hosts.cpp learned_tables.cpp network.cpp protocol.cpp remote_worker.cpp
    USES equilux_backends
    PRIVATE MPI::MPI_C PkgConfig::xxhash)
target_compile_definitions(equilux_cluster PRIVATE OMPI_SKIP_MPICXX EQUILUX_VERSION="${PROJECT_VERSION}")
