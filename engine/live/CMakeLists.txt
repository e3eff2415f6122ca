equilux_library(live display_thread.cpp live_render.cpp navigation.cpp recent_work.cpp USES equilux_session)
