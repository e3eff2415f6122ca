equilux_library(session
    checkpointer.cpp footprint.cpp job.cpp old_checkpoints.cpp sequence.cpp session.cpp
    USES equilux_learn equilux_outputs)
