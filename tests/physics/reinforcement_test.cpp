// Reinforced concrete against closed forms, on each back end.
#include "core/algebra.h"
#include "support/worlds.h"

namespace spall::test {
namespace {

class Reinforcement : public OnEachBackend {};
SPALL_ON_EACH_BACKEND(Reinforcement);

/// A beam along x, of `count` pieces, with its lowest corner at the origin.
std::vector<BodyId> add_beam(World& world, Vec3 size, int count, const Material& material) {
    const Asset beam = block_grid({count, 1, 1}, {size.x / count, size.y, size.z}, material);
    return must(world.bodies(must(world.add(beam))));
}

/// Whether equal and opposite loads on the ends of a free beam, raised slowly, leave it as it was.
bool bears(World world, Vec3 size, const Material& material, Vec3 force, Vec3 torque) {
    const std::vector<BodyId> beam = add_beam(world, size, 4, material);
    for (int step = 1; step <= 40; ++step) {
        const double share = std::min(step / 25.0, 1.0);
        must(world.apply_force(beam.back(), force * share));
        must(world.apply_force(beam.front(), force * -share));
        must(world.apply_torque(beam.back(), torque * share));
        must(world.apply_torque(beam.front(), torque * -share));
        run(world, 1);
        const Pose far = inverse(pose_of(world, beam.front())) * pose_of(world, beam.back());
        if (length(far.position - Vec3{0.75 * size.x, 0, 0}) > 0.02 * size.x) return false;
    }
    return world.stats().broken_bonds == 0;
}

TEST(Bars, ReachAcrossEachBondAndStayWithinTheWholeBeam) {
    World plain, reinforced;
    const Vec3 size{3, 0.4, 0.25};
    EXPECT_FALSE(must(plain.info(add_beam(plain, size, 3, materials::concrete)[1])).mesh);
    std::size_t reaching = 0;
    for (const BodyId body : add_beam(reinforced, size, 3, materials::reinforced_concrete)) {
        const auto mesh = must(reinforced.info(body)).mesh;
        for (const Vec3 point : mesh ? mesh->positions : std::vector<Vec3>{}) {
            const Vec3 place = pose_of(reinforced, body) * point;
            EXPECT_GT(std::min(smallest(place), smallest(size - place)), -1e-9);
            reaching += std::abs(point.x) > 0.6 ? 1 : 0;
        }
    }
    EXPECT_EQ(reaching, 2 * 4 * 4U); // Two bonds, of four square bars each.
}

TEST_P(Reinforcement, ATieBearsThePullOfItsBars) {
    constexpr Vec3 size{2, 0.2, 0.3};
    constexpr Vec3 pull{0.01 * 500e6 * size.y * size.z, 0, 0};
    EXPECT_TRUE(bears(make_world(empty_space), size, materials::reinforced_concrete, pull * 0.97, {}));
    EXPECT_FALSE(bears(make_world(empty_space), size, materials::reinforced_concrete, pull * 1.03, {}));
    EXPECT_FALSE(bears(make_world(empty_space), size, materials::concrete, pull * 0.97, {}));
}

TEST_P(Reinforcement, ABeamBearsThePullOfOneFacesBarsAboutItsStressBlock) {
    constexpr Vec3 size{3, 0.4, 0.2};
    constexpr double pull = 0.005 * 500e6 * size.y * size.z, block = pull / (0.85 * 38e6 * size.z);
    constexpr Vec3 moment{0, 0, pull * (size.y - 0.04 - block / 2)};
    EXPECT_TRUE(bears(make_world(empty_space), size, materials::reinforced_concrete, {}, moment * 0.97));
    EXPECT_FALSE(bears(make_world(empty_space), size, materials::reinforced_concrete, {}, moment * 1.03));
}

/// Drops a slab across a rail, and returns how many of its bonds break and how far the most bent one is bent.
std::pair<std::size_t, double> drop_slab(World world, const Material& material) {
    must(world.add_body({.shape = Box{{0.3, 0.3, 3}}, .position = {0, 0.15, 0}, .motion = Motion::fixed}));
    const InstanceId slab =
        must(world.add(block_grid({7, 1, 2}, {0.8, 0.15, 0.8}, material), {.position = {-2.8, 2.3, -0.8}}));
    run_for(world, 4);
    double bend = 0;
    for (const BondId bond : must(world.bonds(slab))) bend = std::max(bend, must(world.state(bond)).load.bend);
    for (const BodyId piece : must(world.bodies(slab))) EXPECT_TRUE(must(world.state(piece)).asleep);
    return {world.stats().broken_bonds, bend};
}

TEST_P(Reinforcement, ADroppedSlabFoldsWherePlainConcreteFallsApart) {
    const auto [broken, bend] = drop_slab(make_world(), materials::reinforced_concrete);
    EXPECT_EQ(broken, 0U);
    EXPECT_GT(bend, 0.05);
    EXPECT_GT(drop_slab(make_world(), materials::concrete).first, 3U);
}

} // namespace
} // namespace spall::test
