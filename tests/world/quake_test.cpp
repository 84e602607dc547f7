// Ground motion.
#include "support/worlds.h"

#include <spall/quake.h>

namespace spall::test {
namespace {

class Quakes : public OnEachBackend {};
SPALL_ON_EACH_BACKEND(Quakes);

GroundMotion steady(Vec3 acceleration, double duration) { return {{{0, acceleration}, {duration, acceleration}}}; }

TEST_P(Quakes, SlideABlockAsFarAsNewmarkSays) {
    for (const double peak : {0.2, 0.6}) {
        const Material smooth{.friction = 0.3};
        World world = make_world({.ground_material = smooth});
        const BodyId block = add_box(world, {0, 0.1, 0}, {1, 0.2, 1}, smooth);
        run(world, 40);
        must(world.shake(steady({peak * g, 0, 0}, 0.5)));
        run(world, 70);
        const double slip = std::max(0.0, (peak - 0.3) * g * 0.5 * 0.5 / 2 * peak / 0.3);
        EXPECT_NEAR(position_of(world, block).x, -slip, 0.03 * slip + 0.002);
    }
}

TEST_P(Quakes, CrackAPostWhenTheMomentAtItsFootSaysSo) {
    // It cracks at ρ a H² / 2 × 6 / w = ft + ρ g H.
    const double cracking = (0.25e6 + 1900 * g * 2) * 0.2 / (3 * 1900 * 2 * 2);
    for (const double share : {0.8, 1.25}) {
        World world = make_world();
        must(world.add(block_grid({1, 5, 1}, {0.2, 0.5, 0.2}, materials::mortar, true)));
        must(world.shake({{{0, {}}, {1, {0, 0, share * cracking}}, {1.5, {0, 0, share * cracking}}}}));
        run(world, 90);
        EXPECT_EQ(world.stats().broken_bonds > 0, share > 1);
    }
}

TEST(Quake, LeavesAFreeBodyWhereItIsAndGoesOnAfterASave) {
    World world = cpu_world({.gravity = {}, .sleep = false, .ground = false}), resumed;
    const BodyId body = add_box(world, {});
    must(world.shake(must(make_quake({.peak = 5, .duration = 3}))));
    must(world.shake(must(make_quake({.peak = 2, .duration = 2, .seed = 2, .direction = {0, 1, 0}}))));
    run(world, 50);
    EXPECT_GT(length(world.ground_offset()), 0.005);
    EXPECT_TRUE(near(position_of(world, body) + world.ground_offset(), {}, 0.001));
    must(resumed.resume(must(world.save())));
    run(world, 50);
    run(resumed, 50);
    EXPECT_EQ(resumed.state_hash(), world.state_hash());
    EXPECT_EQ(world.gravity(), Vec3{});
}

TEST(Quake, ThatIsMadeUpHasItsPeakAndEndsNearlyAtRest) {
    for (std::uint64_t seed = 1; seed <= 20; ++seed) {
        double peak = 0, fastest = 0;
        Vec3 velocity;
        const GroundMotion motion = must(make_quake({.peak = 4, .seed = seed}));
        for (const GroundMotion::Sample& sample : motion.samples) {
            velocity += sample.acceleration * 0.01;
            peak = std::max(peak, length(sample.acceleration));
            fastest = std::max(fastest, length(velocity));
        }
        EXPECT_NEAR(peak, 4, 1e-9);
        EXPECT_LT(length(velocity), 0.03 * fastest);
    }
}

TEST(Quake, ThatIsMadeUpShakesBuildingsAsTheDesignSpectrumSays) {
    for (const Vec3 direction : {Vec3{}, Vec3{1, 0, 1}}) {
        const GroundMotion motion = must(make_quake({.peak = 1, .seed = 7, .direction = direction}));
        for (const auto& [period, wanted] : {std::pair(0.1, 2.0), {0.2, 2.5}, {0.4, 2.5}, {1.0, 1.25}}) {
            const double omega = 2 * pi / period;
            Vec3 sway, rate;
            double widest = 0;
            for (std::size_t i = 0; i < 10 * motion.samples.size(); ++i) {
                rate += (motion.samples[i / 10].acceleration - rate * (0.1 * omega) - sway * (omega * omega)) * 0.001;
                sway += rate * 0.001;
                widest = std::max(widest, length(sway));
            }
            EXPECT_NEAR(widest * omega * omega, wanted, 0.15 * wanted) << period;
        }
    }
}

} // namespace
} // namespace spall::test
