#include "core/dispatch.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace spall {
namespace {

/// A step is hundreds of short loops, so workers poll for a moment before they sleep.
constexpr unsigned polls_before_sleep = 16000;

class ThreadPool final : public TaskSystem {
public:
    explicit ThreadPool(int threads) : dispatch_(threads) {
        for (int i = 1; i < threads; ++i) workers_.emplace_back([this, i] { serve(i); });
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
        const int shared = std::clamp(count, 1, concurrency());
        dispatch_.post(shared, task, context);
        // Writing to the count orders this against a worker that is just going to sleep.
        if (sleepers_.fetch_add(0) > 0) {
            const std::scoped_lock lock(sleep_mutex_);
            wake_.notify_all();
        }
        if (count > 0) task(context, 0);
        for (int i = shared; i < count; ++i) task(context, i);
        dispatch_.finish(shared);
    }

private:
    void serve(int index) {
        for (;;) {
            for (unsigned polls = 0; polls < polls_before_sleep; ++polls) {
                if (dispatch_.run_if_waiting(index)) polls = 0;
                pause_polling(polls);
            }
            std::unique_lock lock(sleep_mutex_);
            ++sleepers_;
            wake_.wait(lock, [&] { return stopping_ || dispatch_.is_waiting(index); });
            --sleepers_;
            if (stopping_) return;
        }
    }

    Dispatch dispatch_;
    alignas(64) std::atomic<int> sleepers_{0};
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
