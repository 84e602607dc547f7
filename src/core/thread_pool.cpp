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
constexpr int polls_before_sleep = 16000;
constexpr int polls_before_yield = 256;

void relax(int polls) {
    if (polls % polls_before_yield == polls_before_yield - 1) std::this_thread::yield();
#if defined(__x86_64__) && defined(__GNUC__)
    __builtin_ia32_pause();
#endif
}

class ThreadPool final : public TaskSystem {
public:
    explicit ThreadPool(int threads) : orders_(static_cast<std::size_t>(threads)) {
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
        task_ = task;
        context_ = context;
        const int shared = std::clamp(count, 1, concurrency());
        unfinished_ = shared - 1;
        for (int i = 1; i < shared; ++i) orders_[i].waiting.store(true, std::memory_order_release);
        // Writing to the count orders this against a worker that is just going to sleep.
        if (sleepers_.fetch_add(0) > 0) {
            const std::scoped_lock lock(sleep_mutex_);
            wake_.notify_all();
        }
        if (count > 0) task(context, 0);
        for (int i = shared; i < count; ++i) task(context, i);
        for (int i = 1; i < shared; ++i) run_if_waiting(i);
        for (int polls = 0; unfinished_ > 0; polls = (polls + 1) % polls_before_yield) relax(polls);
    }

private:
    /// Task i goes to thread i, whose cache holds its data from the last loop, unless that thread is late.
    struct alignas(64) Order {
        std::atomic<bool> waiting{false};
    };

    bool run_if_waiting(int index) {
        std::atomic<bool>& waiting = orders_[index].waiting;
        if (!waiting.load(std::memory_order_relaxed) || !waiting.exchange(false)) return false;
        task_(context_, index);
        --unfinished_;
        return true;
    }

    void serve(int index) {
        for (;;) {
            for (int polls = 0; polls < polls_before_sleep; ++polls) {
                if (run_if_waiting(index)) polls = 0;
                relax(polls);
            }
            std::unique_lock lock(sleep_mutex_);
            ++sleepers_;
            wake_.wait(lock, [&] { return stopping_ || orders_[index].waiting; });
            --sleepers_;
            if (stopping_) return;
        }
    }

    std::vector<Order> orders_;
    Task task_ = nullptr;
    void* context_ = nullptr;
    alignas(64) std::atomic<int> unfinished_{0};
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
