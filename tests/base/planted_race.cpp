// Shows that ThreadSanitizer is in the build, and that its suppressions do not hide everything.

#include <thread>

int main() {
    int count = 0;
    std::thread other([&] { ++count; });
    ++count;
    other.join();
    return 0;
}
