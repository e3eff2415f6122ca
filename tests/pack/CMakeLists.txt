equilux_test(pack bvh_test.cpp pack_test.cpp tangents_test.cpp table_test.cpp USES equilux_pack)
