// What every collapse obeys, and what crushing leaves, on each back end.
#include "collision/contact_points.h"
#include "core/random.h"
#include "geometry/shape_mesh.h"
#include "laws/constants.h"
#include "support/worlds.h"

#include <spall/builder.h>
#include <spall/destructible.h>
#include <spall/fracture.h>
#include <spall/structures.h>

#include <map>

namespace spall::test {
namespace {

/// Follows the pieces of one instance until they sleep.
class Audit {
public:
    Audit(World& world, InstanceId instance) : world_(world), pieces_(must(world.bodies(instance))) {
        for (const BodyId piece : pieces_) {
            if (!world.contains(piece) || must(world.info(piece)).motion != Motion::dynamic) continue;
            height = std::max(height, (starts_[piece] = position_of(world, piece)).y);
        }
        double energy = 0, last = Totals(world).energy(), last_break = 0;
        // What stands is born asleep, and may not have been hit yet.
        for (int step = 1; step * world.dt() < (asleep ? 0.5 : last_break + 10); ++step) {
            run(world, 1);
            if (!world.events().breaks.empty()) last_break = step * world.dt();
            // Dust takes its energy with it.
            const double now = Totals(world).energy();
            energy += now - std::exchange(last, now);
            released = std::max(released, -energy);
            gained = std::max(gained, energy + released);
            follow_pieces();
        }
    }

    double free_fall() const { return std::sqrt(2 * g * height); }

    /// Of the pairs of pieces that overlap and are not bonded, the share that do so by more than `depth`.
    double share_deeper_than(double depth) const {
        std::map<BodyId, std::shared_ptr<const CollisionShape>> shapes;
        double pairs = 0, deep = 0;
        for (const auto& [piece, start] : starts_) {
            if (!world_.contains(piece)) continue;
            const auto own = must(prepare_shape(*must(world_.info(piece)).shape, {}));
            for (const auto& [other, shape] : shapes) {
                std::array<Manifold, max_manifolds_per_pair> found{};
                PairCache cache;
                const PairQuery query{shape.get(), own.get(), pose_of(world_, other), pose_of(world_, piece), 0, {}};
                if (collide(query, cache, found) == 0 || are_bonded(piece, other)) continue;
                ++pairs;
                deep += least_gap(found[0]) < -depth ? 1 : 0;
            }
            shapes[piece] = own;
        }
        return deep / std::max(pairs, 1.0);
    }

    double height = 0, fastest = 0, thrown = 0;
    double drop = 0; ///< Of the centre of mass.
    double released = 0, gained = 0;
    bool asleep = false;

private:
    bool are_bonded(BodyId a, BodyId b) const {
        return std::ranges::any_of(must(world_.bonds(a)), [&](BondId bond) {
            const BondState state = must(world_.state(bond));
            return !state.broken && (state.a == b || state.b == b);
        });
    }

    void follow_pieces() {
        double mass = 0, fallen = 0;
        asleep = true;
        for (const auto& [piece, start] : starts_) {
            if (!world_.contains(piece)) continue;
            const BodyState state = must(world_.state(piece));
            const double own = must(world_.info(piece)).mass.mass;
            asleep = asleep && state.asleep;
            fastest = std::max(fastest, length(state.velocity));
            thrown = std::max(thrown, std::hypot(state.position.x - start.x, state.position.z - start.z));
            mass += own;
            fallen += own * (start.y - state.position.y);
        }
        drop = fallen / mass;
    }

    World& world_;
    std::vector<BodyId> pieces_;
    std::map<BodyId, Vec3> starts_;
};

/// Stands it, takes out the pieces that `is_cut`, and holds its fall to what gravity alone can do.
template <class Test> Audit fell(World& world, const Asset& asset, const Test& is_cut) {
    const InstanceId instance = must(world.add(asset));
    run(world, 1);
    const std::vector<BodyId> bodies = must(world.bodies(instance));
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        if (!asset.pieces[i].fixed && is_cut(asset.pieces[i])) must(world.remove(bodies[i]));
    }
    const Audit audit(world, instance);
    EXPECT_GT(audit.drop, audit.height / 10);
    EXPECT_LT(audit.fastest, 2 * audit.free_fall());
    EXPECT_LT(audit.thrown, 5 * audit.height);
    EXPECT_LT(audit.gained, 0.01 * audit.released);
    EXPECT_TRUE(audit.asleep);
    return audit;
}

Audit fell_chimney(World& world, int courses) {
    return fell(world, must(chimney({courses, 1})),
                [](const Piece& piece) { return piece.pose.position.y < 0.9 && piece.pose.position.x > -0.2; });
}

bool is_under_east_side(const Piece& piece) {
    return piece.name.ends_with("east/0") && !piece.name.starts_with("strut");
}

class SlowCollapse : public OnEachBackend {};
SPALL_ON_EACH_BACKEND(SlowCollapse);

TEST_P(SlowCollapse, OfAChimneyIsTheSameAtAnyStep) {
    World usual = make_world();
    const Audit expected = fell_chimney(usual, 30);
    EXPECT_LE(expected.share_deeper_than(0.026), 0.01);
    const auto broken = double(usual.stats().broken_bonds);
    for (const double dt : {1.0 / 30, 1.0 / 240}) {
        SCOPED_TRACE(dt);
        World world = make_world({.dt = dt});
        EXPECT_NEAR(fell_chimney(world, 30).drop, expected.drop, 0.2 * expected.drop);
        EXPECT_NEAR(double(world.stats().broken_bonds), broken, 0.3 * broken);
    }
}

TEST_P(SlowCollapse, OfAWaterTowerThrowsNothingAndSleeps) {
    World world = make_world();
    const Audit audit = fell(world, must(water_tower()), is_under_east_side);
    EXPECT_LE(audit.share_deeper_than(0.026), 0.01);
}

/// A wide tank on short legs pinches its long braces against the ground, and a tall one rolls.
TEST(SlowCollapseOnTheCpu, OfAnyWaterTowerLeversNoBraceAwayAndSleeps) {
    Random random(3);
    for (int i = 0; i < 12; ++i) {
        SCOPED_TRACE(i);
        World world = cpu_world();
        const WaterTowerDef def{random.uniform(3, i < 8 ? 8 : 25), random.uniform(3.5, 5), random.uniform(2, 4), 0.7};
        fell(world, must(water_tower(def)), is_under_east_side);
    }
}

/// The sliver's bonds are far softer than they should be, by a share that changes with the substep.
TEST_P(SlowCollapse, AColumnOnASliverStopsSwaying) {
    World world = make_world();
    BodyId last = must(world.add_body({.shape = Box{{2, 1, 2}}, .position = {0, 0.5, 0}, .motion = Motion::fixed}));
    double top = 1;
    for (const double height : {0.02, 1.7, 1.7}) {
        const BodyId next =
            add_box(world, {0, top + height / 2, 0}, {0.4, height, 0.4}, materials::reinforced_concrete);
        must(world.add_bond({.a = std::exchange(last, next), .b = next}));
        top += height;
    }
    run(world, 1);
    must(world.apply_impulse(last, {1500, 0, 400}));
    run_for(world, 8);
    EXPECT_TRUE(must(world.state(last)).asleep);
    EXPECT_GT(position_of(world, last).y, 3.4);
}

/// Drops a stone beam across a rail, and returns the share of its bonds that break.
double snap_stone_beam(World world, int pieces) {
    const Asset beam =
        must(fracture(shape_mesh(Box{{1.2, 0.3, 0.3}}), {.pieces = pieces, .material = materials::stone}));
    must(world.add_body({.shape = Box{{0.1, 0.4, 1}}, .position = {0, 0.2, 0}, .motion = Motion::fixed}));
    must(world.add(beam, {.position = {0, 0.6, 0}, .velocity = {0, -3, 0}}));
    run(world, 8);
    return double(world.stats().broken_bonds) / double(beam.bonds.size());
}

TEST_P(SlowCollapse, AFinelyCutStoneCracksThroughAndDoesNotCrumble) {
    const double coarse = snap_stone_beam(cpu_world(), 150);
    EXPECT_GT(coarse, 0.03);
    const double fine = snap_stone_beam(make_world(), GetParam() == "cpu" ? 1500 : 400);
    EXPECT_GT(fine, 0.02);
    EXPECT_LT(fine, coarse);
}

TEST_P(SlowCollapse, OfABarnThrowsNothingAndSleeps) {
    World world = make_world();
    const Audit audit =
        fell(world, must(barn({4, 3, 2.8})), [](const Piece& piece) { return piece.name.starts_with("post"); });
    EXPECT_LE(audit.share_deeper_than(0.026), 0.01);
}

/// Returns how many bonds it breaks.
double wreck_wall(World world) {
    const Asset wall = must(brick_wall({.length = 8, .height = 4}));
    const InstanceId instance = must(world.add(wall));
    constexpr double speed = 8.4;
    const Vec3 target{0, 1.8, 0};
    must(world.fire({.from = target + Vec3{0, 0, 0.7}, .velocity = {0, 0, -speed}, .radius = 0.45}));
    const Audit audit(world, instance);
    EXPECT_LT(audit.fastest, 2 * speed + audit.free_fall());
    EXPECT_LT(audit.gained, 0.01 * audit.released);
    EXPECT_TRUE(audit.asleep);
    EXPECT_FALSE(world.raycast({target + Vec3{0, 0, 0.3}, {0, 0, -1}, 0.6}));
    EXPECT_LT(world.stats().broken_bonds, wall.bonds.size() * 2 / 3);
    return double(world.stats().broken_bonds);
}

TEST_P(SlowCollapse, AWreckingBallLeavesABreachInAWallThatStillHolds) {
    // A breach may or may not bring down the courses over it, so single runs differ by a third.
    const int runs = GetParam() == "cpu" ? 4 : 1;
    double broken = 0, finely = 0;
    for (int i = 0; i < 4; ++i) {
        const Vec3 gravity{0, -g * (1 + 1e-4 * i), 0};
        if (i < runs) broken += wreck_wall(make_world({.gravity = gravity})) / runs;
        finely += wreck_wall(cpu_world({.gravity = gravity, .dt = 1.0 / 240})) / 4;
    }
    EXPECT_NEAR(finely, broken, 0.3 * broken);
}

/// The speed that a ball of 3 t loses in going through the built-in wall, over a few aims.
template <class Make> double speed_lost_in_a_wall(const Make& make) {
    const Asset wall = must(brick_wall({}));
    constexpr int aims = 8;
    constexpr double speed = 24;
    Random random(5);
    double lost = 0;
    for (int i = 0; i < aims; ++i) {
        World world = make();
        must(world.add(wall));
        const BodyId ball = must(world.fire(
            {.from = random.in_box({-0.8, 1.2, -1.2}, {0.8, 1.6, -0.8}), .velocity = {0, 0, speed}, .radius = 0.45}));
        run(world, static_cast<int>(std::lround(0.1 / world.dt())));
        lost += (speed - must(world.state(ball)).velocity.z) / aims;
    }
    return lost;
}

TEST_P(SlowCollapse, AHeavyBallShovelsNoMoreOfAWallAtALongStep) {
    const double finely = speed_lost_in_a_wall([] { return cpu_world({.dt = 1.0 / 960}); });
    EXPECT_NEAR(speed_lost_in_a_wall([&] { return make_world(); }), finely, 0.07 * finely);
}

class Heaps : public OnEachBackend {};
SPALL_ON_EACH_BACKEND(Heaps);

TEST_P(Heaps, AQuietPartSleepsWhileAnotherStillMoves) {
    World world = make_world();
    // Two courses in running bond, so that all the blocks are one heap.
    std::vector<BodyId> blocks;
    for (int i = 0; i < 23; ++i) blocks.push_back(add_box(world, {0.55 * i, 0.1 + 0.2 * (i % 2), 0}, {1, 0.2, 1}));
    const BodyId top = must(world.add_body({.shape = Sphere{0.2},
                                            .position = {0.55, 0.6, 0},
                                            .angular_velocity = {0, 20, 0},
                                            .material = {.rolling_resistance = 0}}));
    run(world, 90);
    EXPECT_FALSE(must(world.state(top)).asleep);
    for (const BodyId block : std::span(blocks).subspan(8)) EXPECT_TRUE(must(world.state(block)).asleep);
}

TEST_P(Heaps, AStruckBarStopsRingingWithItsShapeAndItsMomentum) {
    World world = make_world(empty_space);
    const std::vector<BodyId> bar =
        must(world.bodies(must(world.add(block_grid({9, 1, 1}, {0.6, 0.03, 0.03}, materials::steel)))));
    constexpr Vec3 blow{0, 8, 0};
    must(world.apply_impulse(bar[4], blow));
    const auto bow = [&] {
        return position_of(world, bar[4]).y - (position_of(world, bar[0]).y + position_of(world, bar[8]).y) / 2;
    };
    run(world, 3);
    EXPECT_GT(bow(), 0.01);
    run(world, 120);
    // The swing at which its pieces move at the speed that counts as calm.
    EXPECT_NEAR(bow(), 0, 0.006);
    EXPECT_EQ(world.report().substeps, 0U);
    EXPECT_TRUE(near(Totals(world).momentum, blow, 1e-3));
}

/// Drops five tonnes of steel on whatever stands at the origin, and returns what is crushed.
std::vector<CrushEvent> press(World& world) {
    must(world.add_body({Box{{1, 0.64, 1}}, {0, 0.7, 0}, {}, {0, -6, 0}, {}, materials::steel}));
    std::vector<CrushEvent> crushes;
    for (int step = 0; step < 30; ++step) {
        run(world, 1);
        crushes.insert(crushes.end(), world.events().crushes.begin(), world.events().crushes.end());
    }
    return crushes;
}

constexpr double steel_mass = 0.64 * materials::steel.density;

TEST_P(Heaps, APieceThatIsCrushedThroughGoesToDustWithItsMassAndPlace) {
    World world = make_world();
    Builder builder;
    builder.add_piece(Box{{0.1, 0.1, 0.1}}, {{0.02, 0.05, 0}}, {.material = materials::nogging});
    const BodyId piece = must(world.bodies(must(world.add(must(builder.build())))))[0];
    const std::vector<CrushEvent> crushes = press(world);
    ASSERT_EQ(crushes.size(), 1U);
    EXPECT_EQ(crushes[0].body, piece);
    EXPECT_NEAR(crushes[0].mass, 0.001 * materials::nogging.density, 1e-9);
    EXPECT_TRUE(near(crushes[0].point, {0.02, 0.05, 0}, 0.06));
    EXPECT_FALSE(world.contains(piece));
}

TEST_P(Heaps, AStoolBearsWhatTheSectionsOfItsLegsCan) {
    constexpr double width = 0.04;
    Compound stool{{{Box{{0.4, 0.1, 0.4}}, {{0, 0.35, 0}}}}};
    for (const Vec3 leg : {Vec3{-0.15, 0.15, -0.085}, {0.15, 0.15, -0.085}, {0, 0.15, 0.17}})
        stool.parts.push_back({Box{{width, 0.3, width}}, {leg}});
    for (const Material& material : {materials::wood, materials::brick}) {
        const double most = 3 * square(width) * std::min(material.compressive_strength, material.yield_strength) / 9.81;
        for (const double share : {0.6, 1.5, 9.0}) {
            World world = make_world();
            Builder builder;
            builder.add_piece(stool, {}, {.material = material});
            const BodyId piece = must(world.bodies(must(world.add(must(builder.build())))))[0];
            const double side = std::sqrt(share * most / materials::steel.density);
            const BodyId slab = add_box(world, {0, 0.9, 0}, {side, 1, side}, materials::steel);
            run_for(world, 2);
            EXPECT_EQ(world.contains(piece), share < 1) << material.density << ' ' << share;
            EXPECT_NEAR(position_of(world, slab).y, share < 1 ? 0.9 : 0.5, 0.01) << material.density << ' ' << share;
        }
    }
}

TEST_P(Heaps, AShardOnASlopeAtItsLimitStaysOrSlidesOffButDoesNotCreep) {
    for (const double excess : {0.001, 0.005, 0.015}) {
        const double slope = std::atan(0.5 * (1 + excess));
        World world = make_world(
            {.gravity = Vec3{std::sin(slope), -std::cos(slope), 0} * g, .ground_material = {.friction = 0.5}});
        const BodyId shard = add_box(world, {0, 0.01, 0}, {0.2, 0.02, 0.1}, {.friction = 0.5});
        run_for(world, 5);
        EXPECT_TRUE(must(world.state(shard)).asleep || position_of(world, shard).x > 0.5) << excess;
    }
}

TEST_P(Heaps, ANeedleThatIsBondedToATumblingBlockStaysCalm) {
    Random random(2);
    for (int trial = 0; trial < 6; ++trial) {
        World world = make_world(empty_space);
        const Material tough{.tensile_strength = 1e9, .compressive_strength = 1e9, .shear_strength = 1e9};
        const BodyId block = add_box(world, {}, {1, 0.5, 0.4}, tough);
        const BodyId needle = add_box(world, {0.9, 0, 0}, {0.8, 0.02, 0.015}, tough);
        must(world.add_bond({block, needle}));
        // A joint keeps the island live.
        must(world.add_joint({.a = block, .anchor = {}, .law = {JointKind::ball}}));
        const Vec3 spin = random.direction() * random.uniform(10, 30);
        must(world.set_velocity(block, {}, spin));
        const double energy = Totals(world).kinetic_energy;
        for (int step = 0; step < 20; ++step) {
            run(world, 1);
            ASSERT_LT(length(spin_of(world, needle) - spin_of(world, block)), 0.5 * length(spin))
                << trial << ' ' << step;
        }
        EXPECT_LT(Totals(world).kinetic_energy, 1.01 * energy) << trial;
    }
}

TEST_P(Heaps, WoodIsDentedMoreOnItsSideThanOnItsEnd) {
    // Tabor: a ball of radius R that is stopped in a dent d deep has done the work 3 σ π R d².
    for (const auto& [grain, strength] : {std::pair(Vec3{0, 1, 0}, 16e6), {{1, 0, 0}, 16e6 * std::cbrt(0.4 / 24)}}) {
        World world = make_world({.dt = 2e-5, .ground = false});
        must(world.add_body({.shape = Box{{1, 1, 1}},
                             .position = {0, -0.5, 0},
                             .material = materials::wood,
                             .motion = Motion::fixed,
                             .grain = grain}));
        const BodyId ball = must(world.fire({.from = {0, 0.1, 0}, .velocity = {0, -5, 0}, .radius = 0.1}));
        const double expected = std::sqrt(must(world.info(ball)).mass.mass * 12.5 / (3 * strength * pi * 0.1));
        double dent = 0;
        for (int step = 0; step < 200; ++step) {
            run(world, 1);
            dent = std::max(dent, 0.1 - position_of(world, ball).y);
        }
        EXPECT_NEAR(dent, expected, 0.1 * expected);
    }
}

TEST_P(Heaps, AThinBoardThatMayNotBreakTakesAHeavyBallAsARigidBody) {
    const Asset board = must(
        fracture(shape_mesh(Box{{0.6, 0.004, 0.5}}), {.pieces = 40, .material = materials::wood, .grain = {0, 0, 1}}));
    for (const double speed : {4.0, 12.0}) {
        World world = make_world();
        const std::vector<BodyId> pieces =
            must(world.bodies(must(world.add(board, {.position = {0, 0.402, 0}, .breaks_under_load = false}))));
        for (const double x : {-0.28, 0.28})
            add_box(world, {x, 0.2, 0}, {0.04, 0.4, 0.5}, materials::steel, Motion::fixed);
        must(world.fire({.from = {0.03, 1, 0.02}, .velocity = {0, -speed, 0}, .radius = 0.1}));
        for (int step = 0; step < 60; ++step) {
            run(world, 1);
            ASSERT_TRUE(world.events().failed.empty()) << speed << ' ' << step;
            for (const BodyId piece : pieces)
                ASSERT_LT(length(velocity_of(world, piece)), 2 * speed + 4) << speed << ' ' << step;
        }
    }
}

TEST_P(Heaps, BoxesThatAreBornInOnePlaceComeApartGently) {
    World world = make_world({.gravity = {}, .ground = false});
    Random random(1);
    std::vector<BodyId> boxes;
    for (int i = 0; i < 80; ++i) boxes.push_back(add_box(world, random.direction() * 0.01, {1, 1, 1}));
    for (int step = 0; step < 120; ++step) {
        run(world, 1);
        // Each of two may leave their heap at that speed, and the heap is only roughly at rest.
        for (const BodyId box : boxes) ASSERT_LT(length(must(world.state(box)).velocity), 3 * law::popping_speed);
    }
    EXPECT_GT(length(position_of(world, boxes[0]) - position_of(world, boxes[1])), 0.5);
}

TEST_P(Heaps, AShardThatIsBornDeepInAnotherBodyHasNotBeenCrushed) {
    for (const double speed : {2.0, 15.0}) {
        World world = make_world({.gravity = {}, .ground = false});
        Builder builder;
        builder.add_piece(Box{{0.1, 0.1, 0.1}}, {{0, 0.48, 0}}, {.material = materials::stone});
        const BodyId shard = must(world.bodies(must(world.add(must(builder.build())))))[0];
        add_box(world, {}, {1, 1, 1}, materials::steel);
        must(world.set_velocity(shard, {0, -speed, 0}, {}));
        run(world, 10);
        EXPECT_TRUE(world.contains(shard)) << speed;
    }
}

TEST_P(Heaps, CrushingLosesNoMassSilently) {
    World world = make_world();
    must(
        world.add_destructible({.shape = Box{{0.2, 0.2, 0.2}}, .position = {0, 0.1, 0}, .material = materials::nogging},
                               {.max_pieces = 8, .smallest_piece = 0}));
    const double mass = Totals(world).mass;
    double dust = 0;
    for (const CrushEvent& crush : press(world)) dust += crush.pieces.empty() ? crush.mass : 0;
    EXPECT_GT(dust, 0);
    EXPECT_NEAR(Totals(world).mass - steel_mass + dust, mass, 1e-6 * mass);
}

} // namespace
} // namespace spall::test
