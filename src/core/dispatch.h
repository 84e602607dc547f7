// Hands tasks from one thread to others, which poll for them.
#pragma once

#include <spall/tasks.h>

#include <atomic>
#include <thread>
#include <vector>

namespace spall {

/// Call it between polls, with their count.
inline void pause_polling(unsigned polls) {
    constexpr unsigned polls_before_yield = 256;
    if (polls % polls_before_yield == polls_before_yield - 1) std::this_thread::yield();
#if defined(__x86_64__) && defined(__GNUC__)
    __builtin_ia32_pause();
#endif
}

/// Task i goes to the thread in seat i, whose cache holds its data from the last loop, unless that thread is late.
/// Seat 0 is the sender's.
class Dispatch {
public:
    explicit Dispatch(int seats) : orders_(static_cast<std::size_t>(seats)) {}

    /// Offers tasks 1 to `count` - 1. There must be a seat for each.
    void post(int count, TaskSystem::Task task, void* context) {
        task_ = task;
        context_ = context;
        unfinished_.store(count - 1, std::memory_order_relaxed);
        for (int i = 1; i < count; ++i) orders_[i].waiting.store(true, std::memory_order_release);
    }
    /// Runs those that nobody has taken, and waits for the others.
    void finish(int count) {
        for (int i = 1; i < count && unfinished_ > 0; ++i) run_if_waiting(i);
        for (unsigned polls = 0; unfinished_ > 0; ++polls) pause_polling(polls);
    }

    bool is_waiting(int seat) const { return orders_[seat].waiting; }
    bool run_if_waiting(int seat) {
        std::atomic<bool>& waiting = orders_[seat].waiting;
        if (!waiting.load(std::memory_order_relaxed) || !waiting.exchange(false)) return false;
        task_(context_, seat);
        --unfinished_;
        return true;
    }

private:
    struct alignas(64) Order {
        std::atomic<bool> waiting{false};
    };

    std::vector<Order> orders_;
    alignas(64) TaskSystem::Task task_ = nullptr;
    void* context_ = nullptr;
    alignas(64) std::atomic<int> unfinished_{0};
};

} // namespace spall
