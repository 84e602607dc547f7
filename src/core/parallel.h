// Parallel loops over a TaskSystem.
#pragma once

#include <spall/tasks.h>

#include <algorithm>
#include <atomic>
#include <cstddef>

namespace spall {

inline int worker_count(const TaskSystem* tasks) { return tasks != nullptr ? std::max(1, tasks->concurrency()) : 1; }

/// Calls `body(begin, end, worker)` on ranges that cover [0, count), each starting at a multiple of `grain`.
/// `worker`, below `worker_count(tasks)`, picks scratch memory and must not affect results. Do not nest these loops.
template <class Body> void parallel_for(TaskSystem* tasks, std::size_t count, std::size_t grain, const Body& body) {
    const auto workers = std::min<std::size_t>(worker_count(tasks), (count + grain - 1) / grain);
    if (workers <= 1) {
        if (count > 0) body(std::size_t{0}, count, 0);
        return;
    }
    std::atomic<std::size_t> next{0};
    auto drain = [&](int worker) {
        for (std::size_t begin = 0; (begin = next.fetch_add(grain, std::memory_order_relaxed)) < count;) {
            body(begin, std::min(begin + grain, count), worker);
        }
    };
    tasks->run(
        static_cast<int>(workers), [](void* loop, int worker) { (*static_cast<decltype(drain)*>(loop))(worker); },
        &drain);
}

} // namespace spall
