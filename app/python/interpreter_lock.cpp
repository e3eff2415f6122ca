#include "interpreter_lock.hpp"

#include <atomic>
#include <chrono>
#include <thread>

#include <pybind11/pybind11.h>

namespace equilux::python {

namespace {

using namespace std::chrono_literals;

std::atomic<std::thread::id> exiting_thread;
int calls = 0, callbacks = 0;  // guarded by the GIL

}  // namespace

Unlocked::Unlocked() {
    exit_if_due();
    ++calls;
    thread_ = PyEval_SaveThread();
}

Unlocked::~Unlocked() {
    PyEval_RestoreThread(thread_);
    --calls;
}

Relocked::Relocked() : state_(PyGILState_Ensure()) {
    ++callbacks;
}

Relocked::~Relocked() {
    // The callback outlasted our patience, and Python is now unwinding its thread.
    while (Py_IsInitialized() == 0 && must_exit()) std::this_thread::sleep_for(1h);
    --callbacks;
    PyGILState_Release(state_);
}

bool must_exit() {
    const std::thread::id exiting = exiting_thread;
    return exiting != std::thread::id() && exiting != std::this_thread::get_id();
}

void exit_if_due() {
    if (!must_exit()) return;
    PyErr_SetNone(PyExc_SystemExit);
    throw pybind11::error_already_set();
}

void await_other_threads() {
    exiting_thread = std::this_thread::get_id();
    // The library always comes back, but the user's on_progress may be waiting for something that is over.
    constexpr auto patience_with_callbacks = 2s;
    const auto start = std::chrono::steady_clock::now();
    while (calls > (std::chrono::steady_clock::now() < start + patience_with_callbacks ? 0 : callbacks)) {
        const pybind11::gil_scoped_release unlocked;
        std::this_thread::sleep_for(2ms);
    }
}

void forget_other_threads() {
    calls = callbacks = 0;
}

}  // namespace equilux::python
