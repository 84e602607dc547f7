// Parallel loops over a TaskSystem.
#pragma once

#include <spall/tasks.h>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace spall {

inline int worker_count(const TaskSystem* tasks) { return tasks != nullptr ? std::max(1, tasks->concurrency()) : 1; }

using RangeTask = void (*)(const void* context, std::size_t begin, std::size_t end, int worker);
void share_ranges(TaskSystem& tasks, std::size_t count, std::size_t grain, RangeTask task, const void* context);

/// Calls `body(begin, end, worker)` on ranges that cover [0, count), each starting at a multiple of `grain`.
/// `worker`, below `worker_count(tasks)`, picks scratch memory and must not affect results. Do not nest these loops.
template <class Body> void parallel_for(TaskSystem* tasks, std::size_t count, std::size_t grain, const Body& body) {
    const RangeTask task = [](const void* context, std::size_t begin, std::size_t end, int worker) {
        (*static_cast<const Body*>(context))(begin, end, worker);
    };
    if (count > grain && worker_count(tasks) > 1) return share_ranges(*tasks, count, grain, task, &body);
    if (count > 0) task(&body, 0, count, 0);
}

/// Calls `body(i)` for each i in [0, count).
template <class Body> void parallel_each(TaskSystem* tasks, std::size_t count, std::size_t grain, const Body& body) {
    parallel_for(tasks, count, grain, [&](std::size_t begin, std::size_t end, int) {
        for (std::size_t i = begin; i < end; ++i) body(i);
    });
}

/// Makes a list in parallel, in the order that one thread would. It keeps its memory from one use to the next.
template <class T> class ParallelList {
public:
    /// Calls `produce(i, out)` for each i in [0, count), which may add items to the vector `out`.
    template <class Produce>
    void append(TaskSystem* tasks, std::size_t count, std::size_t grain, std::vector<T>& list, const Produce& produce) {
        const bool alone = count <= grain || worker_count(tasks) == 1;
        const std::size_t ranges = alone ? 0 : (count + grain - 1) / grain;
        if (parts_.size() < ranges) parts_.resize(ranges);
        parallel_for(alone ? nullptr : tasks, count, grain, [&](std::size_t begin, std::size_t end, int) {
            std::vector<T>& out = alone ? list : parts_[begin / grain].items;
            for (std::size_t i = begin; i < end; ++i) produce(i, out);
        });
        for (std::size_t i = 0; i < ranges; ++i) {
            list.insert(list.end(), parts_[i].items.begin(), parts_[i].items.end());
            parts_[i].items.clear();
        }
    }

private:
    struct alignas(64) Part {
        std::vector<T> items;
    };
    std::vector<Part> parts_;
};

} // namespace spall
