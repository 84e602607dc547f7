// A page's main thread may never sleep, so the caller works and spins. Only the workers wait.
#include "threads.h"

#include "call.h"

#include <atomic>
#include <cstdlib>

namespace spall::web {
namespace {

/// A step is hundreds of short loops, so workers poll for a moment before they sleep.
constexpr int polls_before_sleep = 200'000;

struct {
    TaskSystem::Task task = nullptr;
    void* context = nullptr;
    std::atomic<int> unclaimed{0}, unfinished{0}, sleepers{0};
    std::atomic<bool> out_of_memory{false};
} work;

#ifdef __wasm__
void sleep_while_idle() { __builtin_wasm_memory_atomic_wait32(reinterpret_cast<int*>(&work.unclaimed), 0, -1); }
void wake(int count) { __builtin_wasm_memory_atomic_notify(reinterpret_cast<int*>(&work.unclaimed), count); }
#else
void sleep_while_idle() { work.unclaimed.wait(0); }
void wake(int /*count*/) { work.unclaimed.notify_all(); }
#endif

bool take_task() {
    int left = work.unclaimed;
    do {
        if (left == 0) return false;
    } while (!work.unclaimed.compare_exchange_weak(left, left - 1));
    try {
        work.task(work.context, left - 1);
    } catch (const std::bad_alloc&) {
        work.out_of_memory = true;
    }
    --work.unfinished;
    return true;
}

class SharedThreads final : public TaskSystem {
public:
    explicit SharedThreads(int threads) : threads_(threads) {}

    int concurrency() const override { return threads_; }

    void run(int count, Task task, void* context) override {
        work.task = task;
        work.context = context;
        work.unclaimed = work.unfinished = count;
        if (count > 1 && work.sleepers > 0) wake(count - 1);
        while (work.unfinished > 0) take_task();
        if (work.out_of_memory.exchange(false)) throw std::bad_alloc();
    }

private:
    int threads_;
};

} // namespace

std::shared_ptr<TaskSystem> shared_threads(int threads) {
    return threads > 1 ? std::make_shared<SharedThreads>(threads) : nullptr;
}

void define_threads() {
    define("threads.stack", [](Call& call) {
        constexpr std::size_t alignment = 64;
        void* stack = std::aligned_alloc(alignment, call.whole("the size of a stack"));
        if (stack == nullptr) throw std::bad_alloc();
        call.put(reinterpret_cast<std::uintptr_t>(stack));
    });
}

SPALL_EXPORT(spall_serve) void spall_serve() {
    for (;;) {
        for (int polls = 0; polls < polls_before_sleep; ++polls) {
            if (take_task()) polls = 0;
        }
        ++work.sleepers;
        sleep_while_idle();
        --work.sleepers;
    }
}

#ifdef __wasm__
// The library's guards for static variables rest on mutexes, which do nothing in a build without pthreads.
// A guard's first byte says that the variable is ready; its second serves here as a lock.
extern "C" {
void __cxa_guard_abort(std::atomic<std::uint8_t>* guard) { guard[1] = 0; }
void __cxa_guard_release(std::atomic<std::uint8_t>* guard) {
    guard[0] = 1;
    guard[1] = 0;
}
int __cxa_guard_acquire(std::atomic<std::uint8_t>* guard) {
    while (guard[1].exchange(1) != 0) {}
    if (guard[0] == 0) return 1;
    guard[1] = 0;
    return 0;
}
}
#endif

} // namespace spall::web
