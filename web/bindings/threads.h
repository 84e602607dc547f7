// Tasks on the workers that web/src/threads.ts starts.
#pragma once

#include <spall/tasks.h>

namespace spall::web {

/// Splits work `threads` ways among the caller and whichever workers are serving. Null for one thread.
std::shared_ptr<TaskSystem> shared_threads(int threads);

} // namespace spall::web
