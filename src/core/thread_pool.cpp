#include <spall/tasks.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace spall {
namespace {

/// A step is hundreds of short loops, so workers poll for a moment before they sleep.
constexpr int polls_before_sleep = 4000;
constexpr int polls_before_yield = 256;

void relax(int polls) {
    if (polls % polls_before_yield == polls_before_yield - 1) std::this_thread::yield();
#if defined(__x86_64__) && defined(__GNUC__)
    __builtin_ia32_pause();
#endif
}

class ThreadPool final : public TaskSystem {
public:
    explicit ThreadPool(int threads) {
        for (int i = 1; i < threads; ++i) workers_.emplace_back([this] { serve(); });
    }
    ThreadPool(const ThreadPool&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;
    ~ThreadPool() override {
        {
            const std::scoped_lock lock(sleep_mutex_);
            stopping_ = true;
        }
        wake_.notify_all();
        for (std::thread& worker : workers_) worker.join();
    }

    int concurrency() const override { return static_cast<int>(workers_.size()) + 1; }

    void run(int count, Task task, void* context) override {
        const std::unique_lock turn(caller_mutex_, std::try_to_lock);
        if (!turn) { // Another thread has the workers: waiting for them would be slower than working alone.
            for (int i = 0; i < count; ++i) task(context, i);
            return;
        }
        task_ = task;
        context_ = context;
        unfinished_ = count;
        unclaimed_ = count;
        if (sleepers_ > 0) {
            const std::scoped_lock lock(sleep_mutex_);
            wake_.notify_all();
        }
        while (run_one()) {}
        for (int polls = 0; unfinished_ > 0; polls = (polls + 1) % polls_before_yield) relax(polls);
    }

private:
    bool run_one() {
        int left = unclaimed_;
        while (left > 0 && !unclaimed_.compare_exchange_weak(left, left - 1)) {}
        if (left <= 0) return false;
        task_(context_, left - 1);
        --unfinished_;
        return true;
    }

    void serve() {
        for (;;) {
            for (int polls = 0; polls < polls_before_sleep; ++polls) {
                if (run_one()) polls = 0;
                relax(polls);
            }
            std::unique_lock lock(sleep_mutex_);
            ++sleepers_;
            wake_.wait(lock, [this] { return stopping_ || unclaimed_ > 0; });
            --sleepers_;
            if (stopping_) return;
        }
    }

    Task task_ = nullptr;
    void* context_ = nullptr;
    std::atomic<int> unclaimed_{0};
    std::atomic<int> unfinished_{0};
    std::atomic<int> sleepers_{0};
    bool stopping_ = false;
    std::mutex caller_mutex_;
    std::mutex sleep_mutex_;
    std::condition_variable wake_;
    std::vector<std::thread> workers_;
};

} // namespace

std::shared_ptr<TaskSystem> make_thread_pool(int threads) {
    constexpr int most_threads = 256;
    if (threads <= 0) threads = static_cast<int>(std::thread::hardware_concurrency());
    return std::make_shared<ThreadPool>(std::clamp(threads, 1, most_threads));
}

} // namespace spall
