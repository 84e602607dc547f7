// The hook through which Spall uses your threads.
#pragma once

#include <memory>

namespace spall {

/// Implement this to run Spall on your own job system. Results never depend on the number of threads.
class TaskSystem {
public:
    using Task = void (*)(void* context, int index);

    virtual ~TaskSystem() = default;
    /// How many tasks are worth running at once, the calling thread included.
    virtual int concurrency() const = 0;
    /// Calls `task(context, i)` once for each i in [0, count), in any order and on any threads, and returns when all
    /// have. `count` never exceeds `concurrency()`. Tasks never call `run`, and need not run at the same time.
    virtual void run(int count, Task task, void* context) = 0;
};

/// A pool of `threads` threads, the caller included; 0 means one for each core.
std::shared_ptr<TaskSystem> make_thread_pool(int threads = 0);

} // namespace spall
