#include "engine/base/files.hpp"

#include <doctest/doctest.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <cstdlib>
#include <future>
#include <system_error>

#include "engine/system/limits.hpp"
#include "tests/support/folders.hpp"

namespace equilux::test {
namespace {

namespace fs = std::filesystem;

std::ptrdiff_t entries_in(const TemporaryFolder& folder) {
    return std::distance(fs::directory_iterator(folder.path()), {});
}

TEST_CASE("a file changes only when it is committed, and leaves nothing behind") {
    const TemporaryFolder folder;
    write_file(folder / "a", "old");
    AtomicFile(folder / "a").write("abandoned");
    require_writable(folder / "a");
    require_writable(folder / "b");
    CHECK(entries_in(folder) == 1);

    AtomicFile file(folder / "a");
    file.write({"n\0\r\n", 4});
    file.write("ew");
    CHECK(read_file(folder / "a") == "old");
    file.commit();
    CHECK(read_file(folder / "a") == std::string("n\0\r\new", 6));
    CHECK(entries_in(folder) == 1);
}

TEST_CASE("replacing a file keeps its permissions and the links to it") {
    const TemporaryFolder folder;
    const fs::perms permissions = fs::perms::owner_all | fs::perms::group_read;
    write_file(folder / "a", "old");
    fs::permissions(folder / "a", permissions);
    fs::create_symlink("a", folder / "link");
    write_file(folder / "link", "new");
    CHECK(fs::is_symlink(folder / "link"));
    CHECK(read_file(folder / "a") == "new");
    CHECK(fs::status(folder / "a").permissions() == permissions);
}

TEST_CASE("a pipe is written in place, and checking it does not end its reader") {
    const TemporaryFolder folder;
    REQUIRE(::mkfifo((folder / "pipe").c_str(), 0600) == 0);
    auto received = std::async(std::launch::async, read_file, folder / "pipe");
    require_writable(folder / "pipe");
    const std::string bytes(200'000, 'x');
    write_file(folder / "pipe", bytes);
    CHECK((received.get() == bytes));
}

TEST_CASE("a failure names the file and the cause") {
    const TemporaryFolder folder;
    const std::string path = folder / "absent/a", failure = path + ": No such file or directory";
    CHECK_THROWS_WITH_AS(write_file(path, ""), ("cannot write " + failure).c_str(), std::system_error);
    CHECK_THROWS_WITH_AS(require_writable(path), ("cannot write " + failure).c_str(), std::system_error);
    CHECK_THROWS_WITH_AS(read_file(path), ("cannot read " + failure).c_str(), std::system_error);
    CHECK_THROWS_AS(require_writable(folder.path()), std::system_error);
}

TEST_CASE("an XDG folder counts only if it is absolute") {
    ::setenv("HOME", "/home/a", 1);
    ::setenv("XDG_CACHE_HOME", "/fast", 1);
    ::setenv("XDG_CONFIG_HOME", "relative", 1);
    CHECK(cache_folder() == "/fast/equilux");
    CHECK(config_folder() == "/home/a/.config/equilux");
    ::unsetenv("XDG_CACHE_HOME");
    CHECK(cache_folder() == "/home/a/.cache/equilux");
}

TEST_CASE("the memory available heeds the process's limit") {
    rlimit before{};
    REQUIRE(::getrlimit(RLIMIT_DATA, &before) == 0);
    const rlimit lower{64 << 20, before.rlim_max};
    REQUIRE(::setrlimit(RLIMIT_DATA, &lower) == 0);
    const std::uint64_t limited = os::available_memory();
    ::setrlimit(RLIMIT_DATA, &before);
    CHECK(limited < lower.rlim_cur);  // some of it is taken already
    CHECK(os::available_memory() > lower.rlim_cur);
    CHECK(os::available_memory() < std::uint64_t{1} << 50);
}

TEST_CASE("the memory available is what is left in the tightest control group, of either version") {
    const TemporaryFolder root;
    const auto put = [&](const std::string& name, const std::string& text) { put_file(root / name, text); };
    put("proc/meminfo", "MemTotal: 99 kB\nMemAvailable: 8 kB\n");
    CHECK(os::available_memory(root.path()) == 8192);

    put("proc/self/cgroup", "0::/slurm/job_7/step_0\n");
    put("sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max\n");
    put("sys/fs/cgroup/slurm/job_7/memory.max", "5000\n");
    put("sys/fs/cgroup/slurm/job_7/memory.current", "1500\n");
    put("sys/fs/cgroup/slurm/job_7/memory.stat", "anon 1000\ninactive_file 300\nactive_file 200\n");
    CHECK(os::available_memory(root.path()) == 4000);

    put("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/slurm/uid_1/job_7\n0::/\n");
    put("sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1\n");
    put("sys/fs/cgroup/memory/slurm/uid_1/job_7/memory.limit_in_bytes", "9223372036854771712\n");
    put("sys/fs/cgroup/memory/slurm/uid_1/memory.limit_in_bytes", "3000\n");
    put("sys/fs/cgroup/memory/slurm/uid_1/memory.usage_in_bytes", "1000\n");
    CHECK(os::available_memory(root.path()) == 2000);
}

TEST_CASE("the CPU quota is that of the tightest control group, of either version, rounded up") {
    const TemporaryFolder root;
    const auto put = [&](const std::string& name, const std::string& text) { put_file(root / name, text); };
    put("proc/self/cgroup", "0::/pod/container\n");
    put("sys/fs/cgroup/pod/container/cpu.max", "max 100000\n");
    CHECK_FALSE(os::cpu_quota(root.path()));
    put("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
    CHECK(os::cpu_quota(root.path()) == 3);

    put("proc/self/cgroup", "6:cpuset:/pod\n5:cpu,cpuacct:/docker/7\n0::/\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    CHECK_FALSE(os::cpu_quota(root.path()));
    put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "100000\n");
    CHECK(os::cpu_quota(root.path()) == 2);
}

}  // namespace
}  // namespace equilux::test
