equilux_library(cluster cluster.cpp device_server.cpp hosts.cpp network.cpp protocol.cpp remote_worker.cpp
    USES equilux_opencl
    PRIVATE MPI::MPI_C)
target_compile_definitions(equilux_cluster PRIVATE OMPI_SKIP_MPICXX EQUILUX_VERSION="${PROJECT_VERSION}")
