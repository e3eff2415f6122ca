equilux_test(media curves_test.cpp deformation_test.cpp subsurface_test.cpp volumes_test.cpp
    ../cli/workspace.cpp ../light/studio.cpp
    USES equilux_diagnostics)
add_dependencies(test_media equilux)
