// StressSolver, against closed forms and against a world.
#include "core/algebra.h"
#include "core/archive.h"
#include "core/random.h"
#include "support/block_grid.h"
#include "support/outcomes.h"
#include "support/source_folder.h"

#include <spall/spall.h>

#include <cstring>
#include <fstream>
#include <set>

namespace spall::test {
namespace {

constexpr double g = 9.81, width = 0.2, depth = 0.1;
constexpr Material concrete = materials::concrete, steel = materials::steel;
using Indices = std::vector<std::uint32_t>;

/// Along x from 0 to `length`, in `count` pieces from 1 on. Piece 0 is a wall before it, and bond i lies after piece i.
Asset beam(double length, int count, const Material& material, bool far_wall = false) {
    Asset asset = block_grid({count + (far_wall ? 2 : 1), 1, 1}, {length / count, depth, width}, material);
    for (Piece& piece : asset.pieces) piece.pose.position.x -= length / count;
    for (Bond& bond : asset.bonds) bond.patch.centroid.x -= length / count;
    asset.pieces.front().fixed = true;
    asset.pieces.back().fixed = far_wall;
    return asset;
}

double weight_per_metre(const Material& material) { return material.density * g * width * depth; }

StressSolver stepped(const Asset& asset, const StressDef& def = {}, std::span<const PieceForce> forces = {}) {
    StressSolver solver = must(StressSolver::create(asset, def));
    must(solver.step({}, forces));
    return solver;
}

Indices broken_bonds(const StressSolver& solver) {
    const auto is_broken = [&](std::uint32_t bond) { return must(solver.state(bond)).broken; };
    return filtered(tabulated(std::uint32_t(solver.utilisations().size())), is_broken);
}

TEST(Stress, ACantileverHasTheStressOfBeamTheoryHoweverItIsCutOrTurned) {
    const Quat turn = rotation_about(normalized(Vec3{1, 2, 3}), 1);
    for (const int count : {1, 3, 40}) {
        const StressSolver solver = stepped(
            beam(1.5, count, concrete), {.position = {5, 6, 7}, .rotation = turn, .gravity = turn * Vec3{0, -g, 0}});
        const Load root = must(solver.state(0)).load;
        const double w = weight_per_metre(concrete), moment = w * 1.5 * 1.5 / 2;
        EXPECT_TRUE(near(root.force, turn * Vec3{0, -w * 1.5, 0}, 1e-3));
        EXPECT_TRUE(near(root.torque, turn * Vec3{0, 0, -moment}, 1e-3));
        EXPECT_TRUE(near(root.point, Pose{{5, 6, 7}, turn} * Vec3{0, depth / 2, width / 2}, 1e-9));
        EXPECT_NEAR(root.utilisation, 6 * moment / (width * depth * depth) / concrete.tensile_strength, 1e-5);
    }
}

TEST(Stress, ACantileverSnapsAtItsRootAtItsTrueLength) {
    const double longest = std::sqrt(concrete.tensile_strength * depth / (3 * concrete.density * g));
    EXPECT_TRUE(stepped(beam(0.99 * longest, 8, concrete)).events().breaks.empty());
    for (const double length : {1.01 * longest, 3 * longest}) {
        const StressSolver solver = stepped(beam(length, 8, concrete));
        EXPECT_EQ(broken_bonds(solver), Indices{0});
        EXPECT_NEAR(solver.events().breaks.at(0).load.utilisation, 1, 0.011);
        const StressIsland& fallen = *solver.island_of(1);
        EXPECT_EQ(solver.events().removed, Indices{fallen.parent});
        EXPECT_EQ(solver.events().added, solver.islands());
        EXPECT_TRUE(solver.island_of(0)->anchored && !fallen.anchored);
        const double mass = concrete.density * length * width * depth;
        EXPECT_NEAR(fallen.mass.mass, mass, 1e-9);
        EXPECT_TRUE(near(fallen.mass.centre, {length / 2, depth / 2, width / 2}, 1e-12));
        EXPECT_NEAR(fallen.mass.inertia.z.z, mass * (length * length + depth * depth) / 12, 1e-9);
    }
}

TEST(Stress, AForceLastsOneStepAndABeamHeldAtBothEndsSharesIt) {
    const PieceForce push{21, {0, -500, 0}, {1, 0, width / 2}};
    StressSolver solver = stepped(beam(2, 41, concrete, true), {.gravity = {}}, {&push, 1});
    EXPECT_TRUE(near(must(solver.state(0)).load.torque, {0, 0, -500 * 2.0 / 8}, 0.2));
    must(solver.step({}, {&push, 1}));
    EXPECT_EQ(solver.report().solves, 0U) << "nothing has changed";
    must(solver.step());
    EXPECT_EQ(std::ranges::max(solver.utilisations()), 0);
}

TEST(Stress, TheGreatestForceThatItTakesBreaksAnyMaterial) {
    const PieceForce push{4, {1e17, -5e17, 1e17}, {1e3, 0, 0}};
    for (const Material& material : {concrete, steel}) {
        const StressSolver solver = stepped(beam(1, 4, material), {}, {&push, 1});
        EXPECT_FALSE(solver.island_of(4)->anchored);
        EXPECT_EQ(solver.report().waiting, 0U);
    }
}

TEST(Stress, StructuresHaveTheLoadsThatTheyHaveInAWorld) {
    Asset tower = block_grid({7, 8, 7}, {0.5, 0.4, 0.3}, concrete, true);
    for (const Asset& asset : {must(brick_wall()), must(water_tower()), tower}) {
        const Vec3 gravity{0.3, -g, 0.2};
        const Quat turn = rotation_about({0, 1, 0}, 0.7);
        World world = must(World::create({.gravity = gravity, .ground = false}));
        const InstanceId instance = must(world.add(asset, {.position = {3, 1, 2}, .rotation = turn}));
        ASSERT_TRUE(must(world.overstressed_bonds(instance)).empty());
        StressSolver solver = stepped(asset, {.position = {3, 1, 2}, .rotation = turn, .gravity = gravity});
        for (int step = 0; step < 10 && solver.report().waiting > 0; ++step) must(solver.step());
        ASSERT_EQ(solver.report().waiting, 0U);
        const auto loads =
            mapped(must(world.bonds(instance)), [&](BondId bond) { return must(world.state(bond)).load; });
        const double force = range_of(loads, [](const Load& load) { return length(load.force); }).second;
        const double used = range_of(loads, &Load::utilisation).second;
        for (std::uint32_t bond = 0; bond < loads.size(); ++bond) {
            const Load load = must(solver.state(bond)).load;
            ASSERT_TRUE(near(load.force, loads[bond].force, 0.01 * force)) << bond << " of " << loads.size();
            ASSERT_NEAR(load.utilisation, loads[bond].utilisation, 0.01 * used) << bond << " of " << loads.size();
        }
    }
}

TEST(Stress, AFreeRodIsLoadedByItsSpinAndItsPartsFlyOnAsTheyMoved) {
    StressSolver solver = must(StressSolver::create(block_grid({4, 1, 1}, {0.5, depth, width}, concrete)));
    // The tension at the middle is ρ ω² L² / 8.
    const double fastest = std::sqrt(8 * concrete.tensile_strength / concrete.density) / 2;
    const Pose pose{{1, 2, 3}, rotation_about({0, 1, 0}, pi / 2)};
    IslandMotion motion{solver.islands().at(0), pose, {0, 0, 5}, {0, fastest / 2, 0}};
    must(solver.step({&motion, 1}));
    EXPECT_NEAR(solver.utilisations()[1], 0.25, 1e-4);
    motion.angular_velocity = {0, 1.02 * fastest, 0};
    must(solver.step({&motion, 1}));
    ASSERT_EQ(broken_bonds(solver), Indices{1});
    for (const double side : {-1, 1}) {
        const StressIsland& half = *solver.island_of(side < 0 ? 0 : 3);
        EXPECT_EQ(half.pose, pose);
        EXPECT_TRUE(near(half.velocity, {-side * 0.5 * 1.02 * fastest, 0, 5}, 1e-9));
    }
}

TEST(Stress, AFreeBeamOnTwoContactsBendsUnderItsWeight) {
    const double w = weight_per_metre(concrete);
    const std::array<PieceForce, 2> supports{{{0, {0, w, 0}, {0, 0, width / 2}}, {9, {0, w, 0}, {2, 0, width / 2}}}};
    const StressSolver solver = stepped(block_grid({10, 1, 1}, {0.2, depth, width}, concrete), {}, supports);
    EXPECT_TRUE(near(must(solver.state(4)).load.torque, {0, 0, w * 2 * 2 / 8}, 0.05));
}

TEST(Stress, ASteelBeamStandsUntilItsHingesMakeAMechanism) {
    // Held at both ends, it first yields at w L² = 12 Mp, and collapses at 16 Mp.
    const double plastic_moment = steel.yield_strength * width * depth * depth / 4;
    const auto falls = [&](double ratio) {
        const double factor = ratio * plastic_moment / (weight_per_metre(steel) * 8 * 8);
        const StressSolver solver = stepped(beam(8, 16, steel, true), {.gravity = {0, -g * factor, 0}});
        EXPECT_EQ(solver.report().waiting, 0U);
        if (solver.events().breaks.empty()) {
            EXPECT_EQ(must(solver.state(0)).load.bend > 0, ratio > 12);
        }
        return !solver.island_of(8)->anchored;
    };
    EXPECT_FALSE(falls(11.5));
    EXPECT_FALSE(falls(15.5));
    EXPECT_TRUE(falls(16.5));
}

TEST(Stress, ACrackBearsPressureButNoPull) {
    for (const double side : {-1, 1}) {
        Builder builder;
        builder.add_piece(Box{}, {{-0.5, 0, 0}}, {.fixed = true});
        const auto arm = builder.add_member({0, 0, 0}, {1.6, 0, 0}, {width, depth}, 32, {.material = concrete});
        builder.auto_bond();
        builder.add_bond(arm.back(),
                         builder.add_piece(Box{{0.05, 1, width}}, {{1.575, side * 0.55, 0}}, {.fixed = true}));
        const Asset asset = must(builder.build());
        StressSolver solver = stepped(asset);
        must(solver.break_bonds(Indices{std::uint32_t(asset.bonds.size() - 1)}));
        must(solver.step());
        const auto root =
            std::ranges::find_if(asset.bonds, [](const Bond& bond) { return std::min(bond.a, bond.b) == 0; });
        const double shear = length(must(solver.state(std::uint32_t(root - asset.bonds.begin()))).load.force);
        // A prop at a, from the root of a beam of length L, bears w (6 L² - 4 L a + a²) / (8 a).
        const double prop = side > 0 ? 0 : (6 * 1.6 * 1.6 - 4 * 1.6 * 1.575 + 1.575 * 1.575) / (8 * 1.575);
        EXPECT_NEAR(shear / weight_per_metre(concrete), 1.6 - prop, 0.005);
    }
}

TEST(Stress, StandingStrengthHoldsUpWhatWouldFall) {
    const StressSolver solver = stepped(beam(9, 6, concrete), {.standing_strength = StandingStrength{}});
    EXPECT_NEAR(solver.utilisations()[0], 1 / concrete.standing_margin, 1e-3);
    EXPECT_TRUE(refused(
        StressSolver::create(block_grid({2, 1, 1}, {1, 1, 1}, concrete), {.standing_strength = StandingStrength{}}),
        "fixed piece"));
}

Asset weak_wall() { return block_grid({8, 7, 1}, {0.5, 0.5, 0.1}, materials::mortar, true); }

TEST(Stress, ABudgetDelaysAHitAndDoesNotLoseIt) {
    const PieceForce hit{52, {0, 0, 3000}, {2.25, 3.25, 0}};
    const StressSolver at_once = stepped(weak_wall(), {}, {&hit, 1});
    ASSERT_GT(at_once.islands().size(), 1U);
    StressSolver slowly = stepped(weak_wall(), {.budget = 200}, {&hit, 1});
    int steps = 1;
    for (; slowly.report().waiting > 0; ++steps) {
        ASSERT_LT(steps, 500);
        EXPECT_LE(slowly.report().work, 200U);
        must(slowly.step());
    }
    EXPECT_GT(steps, 2);
    EXPECT_EQ(broken_bonds(slowly), broken_bonds(at_once));
}

/// Pushes, spins, breaks and removes at random.
void abuse(StressSolver& solver, const Asset& asset, Random& random) {
    const auto any_piece = [&] { return random.below(std::uint32_t(asset.pieces.size())); };
    std::vector<IslandMotion> motions;
    for (const std::uint32_t id : solver.islands()) {
        if (!solver.island(id)->anchored)
            motions.push_back(
                {id, {random.direction(), random.rotation()}, random.direction(), random.direction() * 3.0});
    }
    std::vector<PieceForce> forces;
    for (int i = 0; i < 3; ++i) {
        const std::uint32_t piece = any_piece();
        if (const StressIsland* island = solver.island_of(piece); island != nullptr && island->anchored)
            forces.push_back({piece, random.direction() * 900.0, asset.pieces[piece].pose.position});
    }
    must(solver.break_bonds(Indices{random.below(std::uint32_t(asset.bonds.size()))}));
    if (random.below(3) == 0) must(solver.remove_pieces(Indices{any_piece()}));
    must(solver.step(motions, forces));
}

TEST(Stress, EventsAccountForEveryPieceAndSavesAndCopiesGoOnExactly) {
    const Asset asset = weak_wall();
    for (std::uint64_t seed = 0; seed < 6; ++seed) {
        const StressDef def{.budget = seed % 2 == 0 ? SIZE_MAX : 300};
        StressSolver solver = must(StressSolver::create(asset, def)), resumed = must(StressSolver::create(asset, def));
        std::set<std::uint32_t> known(solver.events().added.begin(), solver.events().added.end());
        Random random(seed);
        for (int step = 0; step < 25; ++step) {
            if (step % 4 == 0) must(solver.remove_pieces(Indices{std::uint32_t(step)}));
            StressSolver copy = solver;
            must(resumed.resume(solver.save()));
            for (StressSolver* twin : {&copy, &resumed}) {
                Random same = random;
                abuse(*twin, asset, same);
            }
            abuse(solver, asset, random);
            ASSERT_EQ(copy.save(), solver.save());
            ASSERT_EQ(resumed.save(), solver.save());

            for (const std::uint32_t id : solver.events().added) ASSERT_TRUE(known.contains(solver.island(id)->parent));
            for (const std::uint32_t id : solver.events().removed) ASSERT_EQ(known.erase(id), 1U);
            known.insert(solver.events().added.begin(), solver.events().added.end());
            ASSERT_EQ(Indices(known.begin(), known.end()), solver.islands());
            std::size_t listed = 0, present = 0;
            for (const std::uint32_t id : known) listed += solver.island(id)->pieces.size();
            for (std::uint32_t piece = 0; piece < asset.pieces.size(); ++piece)
                present += solver.island_of(piece) != nullptr ? 1 : 0;
            ASSERT_EQ(listed, present);
            ASSERT_LE(std::ranges::max(solver.utilisations()), 1.02);
        }
        EXPECT_GT(known.size(), 2U);
    }
}

TEST(Stress, ADamagedSaveIsRefusedOrPlaysOn) {
    const Asset asset = block_grid({3, 4, 1}, {0.5, 0.5, 0.05}, materials::mortar, true);
    StressSolver solver = must(StressSolver::create(asset));
    Random random(7);
    for (int step = 0; step < 4; ++step) abuse(solver, asset, random);
    const Bytes good = solver.save();
    EXPECT_TRUE(refused(stepped(weak_wall()).resume(good), "another asset"));
    EXPECT_FALSE(solver.resume(std::span(good).first(good.size() / 2)));
    int accepted = 0;
    for (int trial = 0; trial < 3000; ++trial) {
        Bytes bytes = good;
        for (int i = 0; i <= trial % 3; ++i)
            bytes[header_bytes + random.below(std::uint32_t(bytes.size() - header_bytes))] =
                std::uint8_t(trial % 2 == 0 ? random.below(4) : random.bits());
        const std::uint64_t checksum = checksum_of(bytes);
        std::memcpy(&bytes[header_bytes - sizeof checksum], &checksum, sizeof checksum);
        StressSolver other = solver;
        if (!other.resume(bytes)) {
            ASSERT_EQ(other.save(), good);
            continue;
        }
        ++accepted;
        abuse(other, asset, random);
        for (const float used : other.utilisations()) ASSERT_FALSE(std::isnan(used));
    }
    EXPECT_GT(accepted, 100);
}

TEST(Stress, TheFirstSaveStillOpens) {
    const auto path = source_folder() / "tests/saves/fixtures/stress-v1.save";
    const Asset asset = beam(3, 4, concrete);
    std::ifstream file(path, std::ios::binary);
    StressSolver solver = must(StressSolver::create(asset));
    must(solver.resume(Bytes(std::istreambuf_iterator<char>(file), {})));
    EXPECT_EQ(broken_bonds(solver), Indices{0});
    EXPECT_EQ(solver.island_of(1)->pieces, (Indices{1, 2, 3, 4}));
}

TEST(Stress, BadInputIsNamedAndChangesNothing) {
    StressSolver solver = stepped(beam(1, 2, concrete));
    const Bytes before = solver.save();
    EXPECT_TRUE(refused(solver.step(std::array{IslandMotion{9}}), "no island 9"));
    EXPECT_TRUE(refused(solver.step(std::array{IslandMotion{solver.islands()[0]}}), "anchored"));
    EXPECT_TRUE(refused(solver.step({}, std::array{PieceForce{1, {0, 1e9, 0}}, PieceForce{3}}), "no piece 3"));
    EXPECT_TRUE(refused(solver.step({}, std::array{PieceForce{1, {NAN, 0, 0}}}), "not finite"));
    EXPECT_TRUE(refused(solver.break_bonds(Indices{0, 2}), "no bond 2"));
    EXPECT_TRUE(refused(solver.remove_pieces(Indices{0, 3}), "no piece 3"));
    EXPECT_TRUE(refused(solver.state(2), "no bond 2"));
    EXPECT_EQ(solver.save(), before);
    EXPECT_TRUE(refused(StressSolver::create({}), "pieces"));
    EXPECT_TRUE(refused(StressSolver::create(beam(1, 2, concrete), {.budget = 0}), "budget"));
}

} // namespace
} // namespace spall::test
