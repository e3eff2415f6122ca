#pragma once

#include "app/common/options.hpp"
#include "engine/session/session.hpp"

namespace equilux {

/// The scene that the options name, with its warnings printed. It completes their size.
Scene scene_for(Options& options);
/// A session that is never destroyed: that would wait for a driver, and the program is about to end anyway.
Session& lasting_session(const WorkerSource& find_workers = local_workers);

// Each returns the program's exit code.

int render_command(Options options, const WorkerSource& find_workers = local_workers);
int devices_command(const Options& options);
int bench_command(Options options);
int info_command(Options options);

}  // namespace equilux
