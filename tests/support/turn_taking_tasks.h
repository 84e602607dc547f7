// A job system that claims many threads, and runs every task on the caller's, last first.
#pragma once

#include <spall/tasks.h>

#include <gtest/gtest.h>

namespace spall::test {

class TurnTakingTasks final : public TaskSystem {
public:
    explicit TurnTakingTasks(int threads) : threads_(threads) {}

    int concurrency() const override { return threads_; }
    void run(int count, Task task, void* context) override {
        EXPECT_LE(count, threads_);
        EXPECT_FALSE(running_) << "a task called run";
        running_ = true;
        while (count-- > 0) task(context, count);
        running_ = false;
    }

private:
    int threads_;
    bool running_ = false;
};

} // namespace spall::test
