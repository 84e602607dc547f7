#include "core/jobs.h"
#include "core/parallel_buckets.h"
#include "core/random.h"
#include "support/turn_taking_tasks.h"

#include <thread>

namespace spall::test {
namespace {

std::vector<std::shared_ptr<TaskSystem>> task_systems() {
    return {nullptr, make_thread_pool(2), make_thread_pool(5), std::make_shared<TurnTakingTasks>(7)};
}

TEST(ThreadPool, VisitsEveryIndexOnce) {
    const auto pool = make_thread_pool(4);
    std::vector<int> visits(1000);
    for (int round = 0; round < 200; ++round)
        parallel_each(pool.get(), visits.size(), 7, [&](std::size_t i) { ++visits[i]; });
    EXPECT_EQ(visits, std::vector<int>(1000, 200));
}

TEST(Threads, MakeAListInTheOrderOfOne) {
    const auto produce = [](std::size_t i, std::vector<std::size_t>& out) {
        out.insert(out.end(), mix_bits(i) % 3, i);
    };
    for (const auto& tasks : task_systems()) {
        ParallelList<std::size_t> lister;
        std::vector<std::size_t> list{7, 7, 7};
        for (const std::size_t count : {20000, 0, 300}) {
            std::vector<std::size_t> expected{7};
            for (std::size_t i = 0; i < count; ++i) produce(i, expected);
            lister.extend(tasks.get(), count, 100, list, 1, produce);
            EXPECT_EQ(list, expected);
        }
    }
}

TEST(Threads, FillBucketsInTheOrderOfOne) {
    for (const auto& tasks : task_systems()) {
        ParallelBuckets<std::size_t> buckets;
        for (const std::size_t size : {3000, 1, 50}) {
            const auto produce = [&](std::size_t i, const auto& put) {
                for (std::size_t copy = 0; copy < i % 3; ++copy) put(mix_bits(i + copy) % size, i);
            };
            std::vector<std::vector<std::size_t>> expected(size);
            for (std::size_t i = 0; i < 20000; ++i)
                produce(i, [&](std::size_t bucket, std::size_t item) { expected[bucket].push_back(item); });
            buckets.fill(tasks.get(), size, 20000, produce);
            ASSERT_EQ(buckets.size(), size);
            for (std::size_t i = 0; i < size; ++i) ASSERT_TRUE(std::ranges::equal(buckets[i], expected[i]));
        }
    }
}

TEST(Threads, RunEveryLoopOfEveryJobOnce) {
    Random random(3);
    Jobs jobs;
    for (const auto& tasks : task_systems()) {
        for (int round = 0; round < 30; ++round) {
            std::vector<std::vector<int>> visits(random.below(7));
            for (auto& job : visits) job.resize(random.below(400));
            jobs.run(
                tasks.get(), visits.size(), [&](std::size_t i) { return visits[i].size() / 60; },
                [&](std::size_t i, int worker, TaskSystem* helpers) {
                    EXPECT_LT(worker, worker_count(tasks.get()));
                    for (int loop = 0; loop < 20; ++loop)
                        parallel_each(helpers, visits[i].size(), 16, [&](std::size_t k) { ++visits[i][k]; });
                });
            for (const auto& job : visits) ASSERT_EQ(job, std::vector<int>(job.size(), 20));
        }
    }
}

TEST(Threads, JoinAJobThatGoesOnAsFarAsItsWidth) {
    const auto pool = make_thread_pool(6);
    Jobs jobs;
    int most = 0;
    jobs.run(
        pool.get(), 3, [](std::size_t i) { return i == 1 ? 3 : 1; },
        [&](std::size_t i, int, TaskSystem* helpers) {
            if (i != 1) return;
            // If none came, this would wait until the test is stopped.
            while (worker_count(helpers) < 3) std::this_thread::yield();
            for (int wait = 0; wait < 100; ++wait) std::this_thread::yield();
            most = worker_count(helpers);
        });
    EXPECT_EQ(most, 3);
}

} // namespace
} // namespace spall::test
