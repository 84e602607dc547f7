#include "core/parallel.h"

#include "core/shared_loop.h"

namespace spall {

void share_ranges(TaskSystem& tasks, std::size_t count, std::size_t grain, RangeTask task, const void* context) {
    const auto workers = std::min<std::size_t>(worker_count(&tasks), (count + grain - 1) / grain);
    SharedLoop loop(count, grain, workers, task, context);
    parallel_parts(&tasks, workers, [&](std::size_t worker) { loop.work(static_cast<int>(worker)); });
}

} // namespace spall
