// Reinforced concrete against closed forms and two experiments, on each back end.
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

TEST_P(Reinforcement, ATieBearsThePullOfItsBars) {
    constexpr Vec3 size{2, 0.2, 0.3};
    constexpr Vec3 pull{0.01 * 500e6 * size.y * size.z, 0, 0};
    EXPECT_TRUE(bears(make_world(empty_space), size, materials::reinforced_concrete, pull * 0.97, {}));
    EXPECT_FALSE(bears(make_world(empty_space), size, materials::reinforced_concrete, pull * 1.03, {}));
    EXPECT_FALSE(bears(make_world(empty_space), size, materials::concrete, pull * 0.97, {}));
}

/// Janney, Hognestad and McHenry (1956): three bars of 15.9 mm, 211 mm below the top. It failed at 41.5 kN·m.
TEST_P(Reinforcement, JanneysBeamFailsWithinATenthOfItsMoment) {
    constexpr Vec3 size{3.048, 0.305, 0.152};
    Material material = materials::reinforced_concrete;
    material.compressive_strength = 36.2e6;
    material.reinforcement = 2 * (3 * pi / 4 * square(0.0159)) / (size.y * size.z);
    material.bar_strength = 333e6;
    material.bar_cover = size.y - 0.211;
    constexpr Vec3 measured{0, 0, 41.5e3};
    EXPECT_TRUE(bears(make_world(empty_space), size, material, {}, measured * 0.9));
    EXPECT_FALSE(bears(make_world(empty_space), size, material, {}, measured * 1.1));
}

/// Saatci and Vecchio (2009): the greatest deflection of a span of 3 m under a weight that lands at 8 m/s.
double saatci_deflection(World world, double weight) {
    constexpr Vec3 size{4.88, 0.41, 0.25};
    Material material = materials::reinforced_concrete;
    material.density = 2437;
    material.compressive_strength = 47e6;
    material.reinforcement = 2 * 1400e-6 / (size.y * size.z);
    material.bar_strength = 464e6;
    material.bar_cover = 0.053;
    const std::vector<BodyId> beam = add_beam(world, size, 13, material);
    const Vec3 middle = size / 2.0;
    for (const int side : {-1, 1}) {
        const Vec3 support = middle + Vec3{1.5 * side, 0, 0};
        const JointLaw law = side < 0 ? JointLaw{JointKind::hinge} : JointLaw{JointKind::distance};
        const auto far = side < 0 ? std::nullopt : std::optional(support - Vec3{0, 2, 0});
        must(world.add_joint({beam[6 + 4 * side], {}, support, far, {0, 0, 1}, law}));
    }
    must(world.add_body(weighing(
        weight, {Box{{0.3, 1, 0.3}}, middle + Vec3{0, size.y / 2 + 0.51, 0}, {}, {0, -8, 0}, {}, materials::steel})));
    double deflection = 0;
    for (int step = 0; step * world.dt() < 0.03; ++step) {
        run(world, 1);
        deflection = std::max(deflection, middle.y - position_of(world, beam[6]).y);
    }
    return deflection;
}

TEST_P(Reinforcement, SaatcisBeamsDeflectWithinThreeTenthsOfWhatWasMeasured) {
    const WorldDef def{.dt = 0.001, .ground = false};
    EXPECT_NEAR(saatci_deflection(make_world(def), 211), 0.0105, 0.3 * 0.0105);
    EXPECT_NEAR(saatci_deflection(make_world(def), 600), 0.0376, 0.3 * 0.0376);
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
