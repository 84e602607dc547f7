// Long jobs of unequal length, side by side. A thread that runs out of jobs helps with the loops of one that goes on.
#pragma once

#include "core/parallel.h"

#include <memory>

namespace spall {

class Crew;

class Jobs {
public:
    static constexpr std::size_t most_width = 16;

    Jobs();
    Jobs(const Jobs&) = delete;
    Jobs& operator=(const Jobs&) = delete;
    ~Jobs();

    /// Calls `body(i, worker, helpers)` for each i in [0, count). `width(i)` is how many threads that job can keep
    /// busy. `helpers` may be null, and is for the job's own loops. Its concurrency grows as threads join it.
    template <class Width, class Body>
    void run(TaskSystem* tasks, std::size_t count, const Width& width, const Body& body) {
        const auto width_of = [&](std::size_t i) { return std::clamp<std::size_t>(width(i), 1, most_width); };
        std::size_t total = 0;
        for (std::size_t i = 0; i < count; ++i) total += width_of(i);
        if (total == count || worker_count(tasks) == 1) {
            return parallel_for(tasks, count, 1, [&](std::size_t begin, std::size_t end, int worker) {
                for (std::size_t i = begin; i < end; ++i) body(i, worker, nullptr);
            });
        }
        const auto job = [&](std::size_t i, std::size_t, int worker) {
            body(i, worker, open(worker, width_of(i)));
            close(worker);
        };
        share(*tasks, count, total, range_task<decltype(job)>, &job);
    }

private:
    void share(TaskSystem& tasks, std::size_t count, std::size_t total_width, RangeTask task, const void* context);
    TaskSystem* open(int worker, std::size_t width);
    void close(int worker);
    void help();

    std::vector<std::unique_ptr<Crew>> crews_; ///< By worker.
    std::atomic<std::size_t> unfinished_{0};
};

} // namespace spall
