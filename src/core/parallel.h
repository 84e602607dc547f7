// Parallel loops over a TaskSystem.
#pragma once

#include <spall/tasks.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <vector>

namespace spall {

inline int worker_count(const TaskSystem* tasks) { return tasks != nullptr ? std::max(1, tasks->concurrency()) : 1; }

using RangeTask = void (*)(const void* context, std::size_t begin, std::size_t end, int worker);
template <class Body> void range_task(const void* body, std::size_t begin, std::size_t end, int worker) {
    (*static_cast<const Body*>(body))(begin, end, worker);
}
void share_ranges(TaskSystem& tasks, std::size_t count, std::size_t grain, RangeTask task, const void* context);

/// Calls `body(begin, end, worker)` on ranges that cover [0, count), each starting at a multiple of `grain`.
/// `worker`, below `worker_count(tasks)`, picks scratch memory and must not affect results. Never nest two on one
/// `tasks`.
template <class Body> void parallel_for(TaskSystem* tasks, std::size_t count, std::size_t grain, const Body& body) {
    const RangeTask task = range_task<Body>;
    if (count > grain && worker_count(tasks) > 1) return share_ranges(*tasks, count, grain, task, &body);
    if (count > 0) task(&body, 0, count, 0);
}

/// Calls `body(i)` for each i in [0, count).
template <class Body> void parallel_each(TaskSystem* tasks, std::size_t count, std::size_t grain, const Body& body) {
    parallel_for(tasks, count, grain, [&](std::size_t begin, std::size_t end, int) {
        for (std::size_t i = begin; i < end; ++i) body(i);
    });
}

/// Calls `body(part)` for each part in [0, count), each time on the same thread if it can. There must be no more parts
/// than `worker_count(tasks)`.
template <class Body> void parallel_parts(TaskSystem* tasks, std::size_t count, Body body) {
    if (count == 1) return body(0);
    tasks->run(
        static_cast<int>(count),
        [](void* context, int part) { (*static_cast<Body*>(context))(static_cast<std::size_t>(part)); }, &body);
}

/// Calls each of `bodies`, in any order.
template <class... Bodies> void side_by_side(TaskSystem* tasks, const Bodies&... bodies) {
    parallel_each(tasks, sizeof...(bodies), 1, [&](std::size_t chosen) {
        std::size_t index = 0;
        ((index++ == chosen ? bodies() : void()), ...);
    });
}

/// `tasks`, if there are enough items to be worth the waking of a thread.
inline TaskSystem* if_many(TaskSystem* tasks, std::size_t count, std::size_t least) {
    return count > least ? tasks : nullptr;
}

/// A flag that any thread of a loop may raise.
class SharedFlag {
public:
    void raise_if(bool condition) {
        if (condition && !*this) raised_.store(true, std::memory_order_relaxed);
    }
    explicit operator bool() const { return raised_.load(std::memory_order_relaxed); }

private:
    std::atomic<bool> raised_{false};
};

/// Makes a list in parallel, in the order that one thread would. It keeps its memory from one use to the next.
template <class T> class ParallelList {
public:
    /// Keeps the first `kept` items of `list`. Then calls `produce(i, out)` for each i in [0, count), which may add
    /// items to the vector `out`.
    template <class Produce>
    void extend(TaskSystem* tasks, std::size_t count, std::size_t grain, std::vector<T>& list, std::size_t kept,
                const Produce& produce) {
        const bool alone = count <= grain || worker_count(tasks) == 1;
        const std::size_t ranges = alone ? 0 : (count + grain - 1) / grain;
        if (parts_.size() < ranges) parts_.resize(ranges);
        if (alone) list.resize(kept);
        parallel_for(alone ? nullptr : tasks, count, grain, [&](std::size_t begin, std::size_t end, int) {
            std::vector<T>& out = alone ? list : parts_[begin / grain].items;
            for (std::size_t i = begin; i < end; ++i) produce(i, out);
        });
        if (!alone) join(tasks, ranges, list, kept);
    }
    template <class Produce>
    void assign(TaskSystem* tasks, std::size_t count, std::size_t grain, std::vector<T>& list, const Produce& produce) {
        extend(tasks, count, grain, list, 0, produce);
    }
    template <class Produce>
    void append(TaskSystem* tasks, std::size_t count, std::size_t grain, std::vector<T>& list, const Produce& produce) {
        extend(tasks, count, grain, list, list.size(), produce);
    }

private:
    struct alignas(64) Part {
        std::vector<T> items;
        std::size_t place = 0;
    };

    /// Writes over what the list held: clearing it first would draw all of it into one thread's cache.
    void join(TaskSystem* tasks, std::size_t ranges, std::vector<T>& list, std::size_t kept) {
        constexpr std::size_t least_shared_bytes = 32768;
        std::size_t size = kept;
        for (std::size_t i = 0; i < ranges; ++i) {
            parts_[i].place = size;
            size += parts_[i].items.size();
        }
        list.resize(size);
        parallel_each(if_many(tasks, (size - kept) * sizeof(T), least_shared_bytes), ranges, 1, [&](std::size_t i) {
            std::ranges::copy(parts_[i].items, list.data() + parts_[i].place);
            parts_[i].items.clear();
        });
    }

    std::vector<Part> parts_;
};

} // namespace spall
