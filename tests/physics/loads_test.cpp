// Loads in large structures, welds and joints.
#include "support/worlds.h"

#include "scenes/rigid_scenes.h"

namespace spall::test {
namespace {

struct Standing {
    double weight = 0, height = 0;
    double worst_load_error = 0; ///< Of the base load over the first steps, as a share of the weight.
    double sag = 0;              ///< The mean of the top course.
};

Standing stand(const scenes::RigidScene& scene) {
    World world = cpu_world(scenes::world_def(scene));
    const InstanceId id = must(world.add(scene.asset));
    const std::vector<BodyId> bodies = must(world.bodies(id));
    const std::size_t top = bodies.size() - 2;
    const double base = scene.asset.pieces[0].pose.position.y - scenes::brick_size.y / 2;
    Standing standing{Totals(world).mass * g,
                      scene.asset.pieces[top].pose.position.y - base + scenes::brick_size.y / 2};
    for (int step = 0; step < 5; ++step) {
        run(world, 1);
        Vec3 load;
        for (const BondId bond : must(world.bonds(bodies.back()))) {
            const BondState state = must(world.state(bond));
            load += state.a == bodies.back() ? state.load.force : -state.load.force;
        }
        standing.worst_load_error =
            std::max(standing.worst_load_error, length(load / standing.weight - Vec3{0, -1, 0}));
    }
    const double top_level = scene.asset.pieces[top].pose.position.y;
    int count = 0;
    for (; scene.asset.pieces[top - count].pose.position.y == top_level; ++count) {
        standing.sag += top_level - position_of(world, bodies[top - count]).y;
    }
    standing.sag /= count;
    return standing;
}

TEST(SlowLoads, AChimneyAndAWallCarryTheirWeightFromTheFirstStepAndSagElastically) {
    for (const auto& scene : {scenes::chimney(), scenes::wall()}) {
        const Standing standing = stand(scene);
        const Material& brick = scenes::unbreakable_brick;
        const double sag = brick.density * g * standing.height * standing.height / (2 * brick.youngs_modulus);
        EXPECT_LT(standing.worst_load_error, 0.01) << scene.name;
        EXPECT_NEAR(standing.sag, sag, 0.05 * sag) << scene.name;
    }
}

TEST(Loads, ACantileverCarriesATipAThousandTimesHeavier) {
    World world = cpu_world({.ground = false});
    const Material light{.density = 100, .youngs_modulus = 200e9};
    std::vector<BodyId> row{add_box(world, {-0.1, 0, 0}, {0.2, 0.2, 0.2}, light, Motion::fixed)};
    double moment = 0;
    for (int i = 0; i < 20; ++i) {
        Material material = light;
        if (i == 19) material.density *= 1000;
        row.push_back(add_box(world, {0.1 + 0.2 * i, 0, 0}, {0.2, 0.2, 0.2}, material));
        moment += material.density * 0.008 * g * (0.1 + 0.2 * i);
    }
    const BondId root = must(world.auto_bond(row)).front();
    for (int step = 0; step < 30; ++step) {
        run(world, 1);
        ASSERT_NEAR(must(world.state(root)).load.torque.z, -moment, 0.02 * moment) << step;
    }
}

/// A 1 m arm of 10 kg, welded to a wall, under a force at its far end that rises over a third of a second.
BondState welded_arm(const Weld& weld, Vec3 force, int steps_after_release = 0) {
    World world = cpu_world(empty_space);
    const BodyId wall = add_box(world, {-0.05, 0, 0}, {0.1, 0.1, 0.1}, {}, Motion::fixed);
    const BodyId arm = must(world.add_body(
        {.shape = Box{{1, 0.1, 0.1}}, .position = {0.5, 0, 0}, .material = {.density = 1000}, .filter = {.mask = 0}}));
    const BondId bond = must(world.add_bond({.a = wall, .b = arm, .weld = weld}));
    for (int step = 1; step <= 30; ++step) {
        const BodyState state = must(world.state(arm));
        must(world.apply_force(arm, force * std::min(1.0, step / 20.0),
                               Pose{state.position, state.rotation} * Vec3{0.5, 0, 0}));
        run(world, 1);
    }
    run(world, steps_after_release);
    return must(world.state(bond));
}

TEST(Welds, BreakAtTheirLimitsInGameUnits) {
    for (const double load : {95.0, 105.0}) {
        EXPECT_EQ(welded_arm({.break_force = 100}, {0, load, 0}).broken, load > 100);
        EXPECT_EQ(welded_arm({.break_torque = 100}, {0, 0, load}).broken, load > 100);
        EXPECT_EQ(welded_arm({.break_force = 100, .break_on_pull = true}, {-load, 0, 0}).broken, load > 100);
        EXPECT_FALSE(welded_arm({.break_force = 100}, {load, 0, 0}).broken);
    }
}

TEST(Welds, YieldKeepTheirBendAndThenTear) {
    const Weld weld{.yield_torque = 100, .break_bend = 0.3};
    EXPECT_EQ(welded_arm(weld, {0, 95, 0}).load.bend, 0);
    const BondState bent = welded_arm(weld, {0, 110, 0}, 30);
    EXPECT_FALSE(bent.broken);
    EXPECT_GT(bent.load.bend, 0.03);
    EXPECT_LT(length(bent.load.torque), 5);
    EXPECT_TRUE(welded_arm(weld, {0, 200, 0}).broken);
}

class Joints : public OnEachBackend {
protected:
    /// A 10 kg cube of 0.1 m at the origin, joined to the world.
    void hang(JointDef def) {
        world = make_world({.ground = false});
        body = def.a = add_box(world, {}, {0.1, 0.1, 0.1}, {.density = 1e4});
        joint = must(world.add_joint(def));
    }
    Load load() const { return must(world.state(joint)).load; }
    Vec3 position() const { return position_of(world, body); }

    static constexpr double weight = 10 * g;
    World world;
    BodyId body;
    JointId joint;
};
SPALL_ON_EACH_BACKEND(Joints);

TEST_P(Joints, AFixedOneHoldsAndReportsItsLoad) {
    hang({.anchor = {-1, 0, 0}});
    run(world, 20);
    EXPECT_TRUE(near(position(), {}, 2e-3));
    EXPECT_TRUE(near(load().force, {0, weight, 0}, 0.02 * weight));
    EXPECT_TRUE(near(load().torque, {0, 0, weight}, 0.02 * weight));
}

TEST_P(Joints, APendulumOnABallHasItsPeriod) {
    const Vec3 pivot = rotation_about({1, 0, 1}, 0.2) * Vec3{0, 1, 0};
    hang({.anchor = pivot, .law = {JointKind::ball}});
    run_for(world, pi / std::sqrt(g));
    EXPECT_NEAR(length(position() - pivot), 1, 2e-3);
    EXPECT_TRUE(near(position(), {2 * pivot.x, 0, 2 * pivot.z}, 0.025));
    EXPECT_LT(length(velocity_of(world, body)), 0.04);
}

TEST_P(Joints, AHingeKeepsItsPlaneAndStopsAtItsLimit) {
    hang({.anchor = {-1, 0, 0}, .axis = {0, 0, 1}, .law = {JointKind::hinge, -0.5, 0.5}});
    must(world.set_gravity({0, -g, 3}));
    run(world, 60);
    EXPECT_TRUE(near(position(), {std::cos(0.5) - 1, -std::sin(0.5), 0}, 0.01));
}

TEST_P(Joints, AMotorReachesItsSpeedIfItIsStrongEnough) {
    for (const double strength : {0.9, 3.0}) {
        hang({.anchor = {-1, 0, 0}, .axis = {0, 0, 1}, .law = {JointKind::hinge}});
        must(world.set_motor(joint, {0.5, strength * weight}));
        run(world, 12);
        EXPECT_NEAR(must(world.state(body)).angular_velocity.z, strength > 1 ? 0.5 : -0.1 * g * 0.2, 0.02);
    }
}

TEST_P(Joints, ASliderRunsAlongItsAxisToItsLimit) {
    const Vec3 axis = normalized(Vec3{1, -1, 0});
    hang({.axis = axis, .law = {JointKind::slider, -0.1, 0.6}});
    run(world, 15);
    EXPECT_TRUE(near(velocity_of(world, body), axis * (g * std::sqrt(0.5) / 4), 0.02));
    run(world, 30);
    EXPECT_TRUE(near(position(), axis * 0.6, 0.005));
}

TEST_P(Joints, ARopeIsSlackUntilItIsTaut) {
    hang({.anchor_b = Vec3{0, 1, 0}, .law = {.kind = JointKind::distance, .upper = 1.5}});
    run(world, 6);
    EXPECT_LT(length(load().force), 0.01);
    run(world, 40);
    EXPECT_TRUE(near(position(), {0, -0.5, 0}, 0.005));
    EXPECT_TRUE(near(load().force, {0, weight, 0}, 0.02 * weight));
}

TEST_P(Joints, ADampedSpringOvershootsAndSettlesByHookesLaw) {
    // The damping ratio is 0.5, which overshoots by 16%.
    hang({.anchor_b = Vec3{0, 1, 0}, .law = {.kind = JointKind::spring, .stiffness = 250, .damping = 50}});
    const double stretch = weight / 250;
    run_for(world, pi / (5 * std::sqrt(0.75)));
    EXPECT_NEAR(position().y, -1.163 * stretch, 0.04 * stretch);
    run_for(world, 1.5);
    EXPECT_NEAR(position().y, -stretch, 0.02 * stretch);
}

TEST_P(Joints, EveryKindBreaksAtItsLimit) {
    for (const JointKind kind : {JointKind::fixed, JointKind::ball, JointKind::hinge, JointKind::slider,
                                 JointKind::distance, JointKind::spring}) {
        for (const double strength : {0.9, 1.1}) {
            JointDef def{.axis = {1, 0, 0},
                         .law = {.kind = kind, .stiffness = 4000, .damping = 400, .break_force = strength * weight}};
            if (kind >= JointKind::distance) def.anchor_b = Vec3{0, 1, 0};
            hang(def);
            if (kind == JointKind::spring) must(world.set_gravity({0, -0.95 * g, 0}));
            must(world.update(0.5));
            EXPECT_EQ(world.events().broken_joints, strength < 1 ? std::vector{joint} : std::vector<JointId>{})
                << int(kind);
            EXPECT_EQ(position().y < -0.2, strength < 1) << int(kind);
            EXPECT_EQ(must(world.state(joint)).broken, strength < 1) << int(kind);
        }
    }
}

TEST_P(Joints, TwoJointedBodiesKeepTheirMomentumAndPartWhenTheJointGoes) {
    world = make_world(empty_space);
    const BodyId a = add_box(world, {}, {1, 0.2, 0.2});
    const BodyId b = add_box(world, {1, 0, 0}, {1, 0.2, 0.2});
    joint = must(world.add_joint({.a = a, .b = b, .anchor = {0.5, 0, 0}, .law = {JointKind::ball}}));
    must(world.apply_impulse(a, {-200, 0, 0}));
    run(world, 10);
    EXPECT_TRUE(near(Totals(world).momentum, {-200, 0, 0}, 4));
    EXPECT_NEAR(position_of(world, b).x - position_of(world, a).x, 1, 2e-3);
    must(world.remove(joint));
    must(world.apply_impulse(a, {-200, 0, 0}));
    run(world, 10);
    EXPECT_GT(position_of(world, b).x - position_of(world, a).x, 1.3);
}

} // namespace
} // namespace spall::test
