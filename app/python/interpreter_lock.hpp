#pragma once

#include <Python.h>

// Letting go of the GIL. Python ends a daemon thread wherever it next asks for the GIL, which C++ frames do
// not survive, and the drivers do not survive being unloaded while they work. So as the interpreter exits, it
// first waits for other threads to leave the library, and they then end with SystemExit.

namespace equilux::python {

/// For the span of a call to the library.
class Unlocked {
public:
    Unlocked();
    Unlocked(const Unlocked&) = delete;
    Unlocked& operator=(const Unlocked&) = delete;
    ~Unlocked();

private:
    PyThreadState* thread_;
};

/// For the span of a call back into Python from there.
class Relocked {
public:
    Relocked();
    Relocked(const Relocked&) = delete;
    Relocked& operator=(const Relocked&) = delete;
    ~Relocked();

private:
    PyGILState_STATE state_;
};

// These need the GIL.

/// Whether another thread is ending the interpreter.
bool must_exit();
/// Raises SystemExit if so.
void exit_if_due();
/// For atexit.
void await_other_threads();
/// For the child of a fork, which has no other threads.
void forget_other_threads();

}  // namespace equilux::python
