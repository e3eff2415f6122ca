equilux_test(pack pack_test.cpp tangents_test.cpp table_test.cpp USES equilux_pack)
