#pragma once

#include <exception>
#include <memory>

#include "engine/base/bytes.hpp"
#include "engine/cluster/network.hpp"
#include "engine/render/worker.hpp"

// What rank 0 and the others say to each other. Every rank runs the same release, so nothing here is
// versioned.

namespace equilux {

enum Channel {
    StopRequests = Network::common_channel,  ///< To rank 0: a rank was sent SIGTERM.
    Orders,               ///< An Order and its arguments; the answer to Survey comes back on it.
    Farewells,            ///< To rank 0: the answer to Dismiss.
    SceneTables,          ///< From rank 0: once for all of a rank's devices.
    LearnedTableChannel,  ///< Likewise.
    FirstDevice,          ///< And one more for each device: a Call and its arguments, and the answers.
};

enum class Order : std::uint8_t { Survey, Serve, Dismiss };

/// The calls of Worker, in the order that rank 0 made them. All but Submit get an answer.
enum class Call : std::uint8_t { Ping, Prepare, Submit, Collect };

/// Starts an answer that says that all went well.
ByteWriter good_answer();
/// An answer that makes open_answer() throw the same kind of exception, with the same message.
std::string bad_answer(const std::exception& error);
/// A reader of what follows the start of a good answer.
ByteReader open_answer(const std::string& answer);

/// Sent ahead of a slow call's answer, to say that its device is making progress, or is waiting for a
/// compiler.
std::string progress_notice();
std::string compiling_notice();

/// The release, and a digest of the kernels and of the layout of the tables and messages.
std::string build_name();

/// All of a job but its tables, which are large and travel by themselves.
void put_job(ByteWriter& writer, const Job& job);
Job take_job(ByteReader& reader);

/// Only the rows that differ from those which the other rank already holds travel.
std::string encode_tables(const Tables& tables, const Tables& held);
std::shared_ptr<const Tables> decode_tables(const std::string& bytes, Tables held);

/// `waited` is how long the rank waited for its device, which is no fault of the network.
std::string encode_result(const LeaseResult& result, double waited = 0);
/// What a decoded result points into.
struct ResultStorage {
    std::vector<std::uint64_t> sums;
    std::string packed_counters;
    std::vector<SpanCounts> counts;
};
/// `seconds` is how long the answer took to come.
LeaseResult decode_result(const std::string& answer, ResultStorage& storage, double seconds = 0);

}  // namespace equilux
