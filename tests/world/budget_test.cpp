// The budget of work, and settings that change while a world runs.
#include "core/random.h"
#include "support/worlds.h"

#include <spall/destructible.h>

namespace spall::test {
namespace {

/// A shower of debris, of which every tenth piece is too large to retire.
World shower(const Budget& budget) {
    World world = cpu_world({.budget = budget});
    Random random(1);
    for (int i = 0; i < 200; ++i) {
        const double size = i % 10 == 0 ? 0.6 : 0.3;
        const Vec3 place = Vec3{i % 5 * 0.7, 0.5 + int(i / 25) * 0.7, i / 5 % 5 * 0.7} + random.direction() * 0.04;
        must(world.mark_debris(add_box(world, place, {size, size, size})));
    }
    return world;
}

double mean_work(World& world, int steps) {
    double work = 0;
    for (int step = 0; step < steps; ++step) {
        run(world, 1);
        work += world.report().work / steps;
    }
    return work;
}

TEST(Budget, HoldsTheWorkByRetiringOnlySmallDebrisAndRepeats) {
    const Budget budget{.work = 12000, .freeze = true, .retire = true};
    World free = shower({}), held = shower(budget), again = shower(budget);
    EXPECT_GT(mean_work(free, 90), 2 * budget.work);
    EXPECT_LT(mean_work(held, 90), budget.work);
    EXPECT_LT(held.stats().bodies, 200U);
    const auto is_large = [&](BodyId body) { return must(held.info(body)).mass.mass > 100; };
    EXPECT_EQ(std::ranges::count_if(held.bodies(), is_large), 20);

    run(again, 30);
    World resumed;
    must(resumed.resume(must(again.save())));
    run(resumed, 60);
    EXPECT_EQ(resumed.state_hash(), held.state_hash());
}

TEST(Budget, RemovesNothingUnlessItMayAndLeavesNothingInTheAir) {
    World world = shower({.work = 1, .freeze = true});
    run(world, 240);
    EXPECT_EQ(world.stats().bodies, 200U);
    for (const BodyId body : world.bodies()) EXPECT_FALSE(must(world.contacts(body)).empty());
}

TEST(Budget, OneWayDebrisIsCarriedAndWeighsNothing) {
    World world = cpu_world({.budget = {.work = 1, .one_way = true}});
    const BodyId cart = must(world.add_body({.shape = Box{{2, 0.2, 2}},
                                             .position = {0, 0.1, 0},
                                             .velocity = {1, 0, 0},
                                             .material = {.density = 10, .friction = 0.5}}));
    std::vector<BodyId> debris;
    for (int i = 0; i < 2; ++i) {
        debris.push_back(add_box(world, {0, 0.6 + 0.5 * i, 0}, {0.2, 0.2, 0.2}, {.density = 8000}));
        must(world.mark_debris(debris.back()));
    }
    run(world, 120);
    // Both lie on the cart, one inside the other.
    for (const BodyId piece : debris) EXPECT_NEAR(position_of(world, piece).y, 0.3, 0.002);
    double borne = 0;
    for (const BodyContact& contact : must(world.contacts(cart))) borne += std::max(contact.force.y, 0.0);
    EXPECT_NEAR(borne, 8 * 9.81, 2);
}

TEST(Budget, CracksWaitTheirTurnNearestFirstAndNoneIsLost) {
    const auto run_beams = [](double work) {
        World world = cpu_world({.budget = {.work = work, .focus = {0, 9, 0}}});
        // Steel cantilevers that their own weight bends.
        std::vector<BodyId> tips;
        for (int beam = 0; beam < 6; ++beam) {
            BodyId last = must(world.add_body({.position = {-0.5, 9, 4.0 * beam}, .motion = Motion::fixed}));
            for (int i = 0; i < 12; ++i) {
                const BodyId next = add_box(world, {0.5 + i, 9, 4.0 * beam}, {1, 0.04, 0.04}, materials::steel);
                must(world.add_bond({.a = std::exchange(last, next), .b = next}));
            }
            tips.push_back(last);
        }
        std::vector<int> fell_at(tips.size());
        bool waited = false;
        for (int step = 1; step <= 3000 && std::ranges::min(fell_at) == 0; ++step) {
            run(world, 1);
            waited = waited || world.report().cracks_waited;
            for (std::size_t i = 0; i < tips.size(); ++i) {
                if (fell_at[i] == 0 && position_of(world, tips[i]).y < 5) fell_at[i] = step;
            }
        }
        EXPECT_EQ(waited, work < unlimited);
        return fell_at;
    };
    const std::vector<int> free = run_beams(unlimited), held = run_beams(4000);
    EXPECT_EQ(free.front(), free.back());
    EXPECT_NEAR(held.front(), free.front(), 12);
    EXPECT_GT(held.back(), 2 * held.front());
    EXPECT_TRUE(std::ranges::is_sorted(held)) << testing::PrintToString(held);
}

TEST(Budget, CoversCutting) {
    const auto most_pieces_in_a_step = [](double work) {
        World world = cpu_world({.budget = {.work = work}});
        for (int i = 0; i < 6; ++i) {
            const BodyDef block{.shape = Box{{0.4, 0.4, 0.4}},
                                .position = {2.0 * i, 0.5, 0},
                                .velocity = {0, -25, 0},
                                .material = materials::brick};
            must(world.add_destructible(block, {}));
        }
        std::size_t most = 0;
        for (int step = 0; step < 3; ++step) {
            run(world, 1);
            std::size_t pieces = 0;
            for (const FractureEvent& cut : world.events().fractures) pieces += cut.pieces.size();
            most = std::max(most, pieces);
        }
        return most;
    };
    EXPECT_GT(most_pieces_in_a_step(unlimited), 60U);
    const std::size_t held = most_pieces_in_a_step(500000);
    EXPECT_GT(held, 10U);
    EXPECT_LE(held, 20U);
}

TEST(Budget, EffortAndDebrisLimitsChangeWhileRunning) {
    World world = shower({});
    run(world, 40);
    const Snapshot before = must(world.snapshot());
    run(world, 1);
    const std::uint32_t substeps = world.report().substeps;
    must(world.restore(before));
    must(world.set_effort(4));
    run(world, 1);
    EXPECT_GT(world.report().substeps, 2 * substeps);

    must(world.set_debris({.smallest = 0.5}));
    run(world, 1);
    EXPECT_EQ(world.stats().bodies, 20U);
    must(world.set_debris({.budget = 5}));
    run(world, 1);
    EXPECT_EQ(world.stats().bodies, 5U);
    EXPECT_FALSE(world.set_effort(0));
    EXPECT_FALSE(world.set_debris({.lifetime = -1}));
    EXPECT_FALSE(world.set_budget({.work = 0}));
}

} // namespace
} // namespace spall::test
