equilux_library(live
    display_thread.cpp items.cpp navigation.cpp picking.cpp recent_work.cpp shot.cpp undo_history.cpp
    USES equilux_session)
