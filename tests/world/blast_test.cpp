// Charges of TNT.
#include "support/worlds.h"

#include "damage/airblast.h"

#include <spall/builder.h>
#include <spall/destructible.h>

namespace spall::test {
namespace {

/// Swisdak's tabulated values for 1 kg: distance, arrival in ms, reflected pressure in kPa, and the two impulses.
constexpr std::array<std::array<double, 5>, 7> published{{{0.2, 0.037, 185301, 369.5, 10520},
                                                          {1, 0.467, 8152, 236.3, 884.7},
                                                          {2, 1.693, 1058, 134.6, 363.8},
                                                          {5, 8.242, 100.9, 59.31, 125.6},
                                                          {10, 21.66, 31.54, 31.04, 59.33},
                                                          {20, 49.93, 12.44, 15.89, 28.67},
                                                          {40, 107.8, 4.775, 7.885, 13.85}}};

TEST(Airblast, GivesThePublishedValuesAtAnyScale) {
    for (const double scale : {1.0, 0.3, 10.0}) {
        for (const auto& [distance, arrival, pressure, incident, reflected] : published) {
            const damage::Airblast wave = damage::Charge(scale * scale * scale).at(distance * scale);
            EXPECT_NEAR(wave.arrival * 1000 / (arrival * scale), 1, 0.015) << distance;
            EXPECT_NEAR(wave.reflected_pressure / 1000 / pressure, 1, 0.01) << distance;
            EXPECT_NEAR(wave.incident_impulse / (incident * scale), 1, 0.01) << distance;
            EXPECT_NEAR(wave.reflected_impulse / (reflected * scale), 1, 0.01) << distance;
        }
    }
}

class Charges : public OnEachBackend {};
SPALL_ON_EACH_BACKEND(Charges);

/// Of 10 kg, with a face of 0.04 m² towards the origin along x.
BodyId add_plate(World& world, double x) { return add_box(world, {x, 0, 0}, {0.02, 0.2, 0.2}, {.density = 12500}); }

TEST_P(Charges, GiveAPlateTheReflectedImpulseWhenTheWaveArrives) {
    for (const double dt : {1.0 / 30, 1.0 / 240}) {
        World world = make_world({.gravity = {}, .dt = dt, .ground = false});
        const BodyId near_plate = add_plate(world, 20.01), far_plate = add_plate(world, -200.01);
        must(world.explode({.tnt = 1000}));
        while (velocity_of(world, far_plate) == Vec3{} && world.stats().steps < 200) run(world, 1);
        EXPECT_NEAR(double(world.stats().steps) * dt, 0.4993 + dt / 2, dt);
        run_for(world, 0.1);
        EXPECT_NEAR(velocity_of(world, near_plate).x, 3638 * 0.004, 0.15);
        EXPECT_NEAR(velocity_of(world, far_plate).x, -286.7 * 0.004, 0.012);
    }
}

TEST_P(Charges, AreStoppedByAWall) {
    for (const bool shielding : {true, false}) {
        World world = make_world(empty_space);
        add_box(world, {2, 0, 0}, {0.2, 3, 3}, {}, Motion::fixed);
        const BodyId behind = add_plate(world, 5), open = add_plate(world, -5);
        must(world.explode({.shielding = shielding, .tnt = 1}));
        run(world, 2);
        EXPECT_NEAR(velocity_of(world, behind).x, shielding ? 0 : -velocity_of(world, open).x, 1e-4);
    }
}

/// A room 3 m across, with a loose lid of 500 kg/m² and a block in it. Returns how fast the two are thrown.
std::array<double, 2> blow_up_room(World world, int walls, Vec3 charge) {
    add_box(world, {0, -1.6, 0}, {3.4, 0.2, 3.4}, {}, Motion::fixed);
    for (int wall = 0; wall < walls; ++wall) {
        const double side = wall < 2 ? 1.6 : -1.6;
        add_box(world, wall % 2 == 0 ? Vec3{side, 0, 0} : Vec3{0, 0, side},
                wall % 2 == 0 ? Vec3{0.2, 3, 3.4} : Vec3{3.4, 3, 0.2}, {}, Motion::fixed);
    }
    const BodyId lid = add_box(world, {0, 1.6, 0}, {3, 0.2, 3}, {.density = 2500});
    const BodyId block = add_box(world, {-0.7, -1.3, -0.7}, {0.4, 0.4, 0.4});
    must(world.explode({.position = charge, .tnt = 0.1}));
    run(world, 20);
    return {velocity_of(world, lid).y, length(velocity_of(world, block))};
}

TEST_P(Charges, PushHarderInAClosedRoom) {
    const auto [open_lid, open_block] = blow_up_room(make_world(empty_space), 2, {});
    const auto [lid, block] = blow_up_room(make_world(empty_space), 4, {});
    // The gas is at 0.4 × 15 MJ/kg × W / V, and swells until it is down to the air's pressure: p / γP of its volume.
    const double pressure = 6e6 * 0.1 / 27, work = pressure * 27 * pressure / (1.4 * (101325 + pressure / 2)) / 2;
    EXPECT_NEAR(lid - open_lid, std::sqrt(2 * work / 4500), 0.3 * std::sqrt(2 * work / 4500));
    EXPECT_NEAR(block, open_block, 1e-3);
    // It fills the room from a corner as well.
    EXPECT_NEAR(blow_up_room(make_world(empty_space), 4, {1.5, -1.5, 1.5})[0], lid, 0.3 * lid);
}

TEST_P(Charges, BreakGlassFarOffAndStoneOnlyInContact) {
    World world = make_world();
    const auto add = [&](Vec3 position, Vec3 size, const Material& material) {
        return must(world.add_destructible(
            {.shape = Box{size}, .position = position, .material = material, .motion = Motion::fixed},
            {.max_pieces = 6}));
    };
    const BodyId pane = add({0, 1, 8}, {1, 1, 0.004}, materials::glass),
                 far = add({3, 1, 70}, {1, 1, 0.004}, materials::glass);
    const BodyId touched = add({0, 0.5, -0.5}, {1, 1, 1}, materials::stone),
                 apart = add({2.5, 0.5, 0}, {1, 1, 1}, materials::stone);
    must(world.explode({.position = {0, 0.5, 0}, .tnt = 1}));
    run(world, 14);
    EXPECT_FALSE(world.contains(pane));
    EXPECT_FALSE(world.contains(touched));
    EXPECT_TRUE(world.contains(far));
    EXPECT_TRUE(world.contains(apart));
}

TEST_P(Charges, OnAWallBreakThePaneInItsRevealButNotOneBehindIt) {
    World world = make_world(empty_space);
    for (const double x : {-2.5, 2.5}) add_box(world, {x, 0, 0}, {4, 4, 0.3}, {}, Motion::fixed);
    const auto add_pane = [&](Vec3 position) {
        return must(world.add_destructible(
            {.shape = Box{{1, 1, 0.004}}, .position = position, .material = materials::glass, .motion = Motion::fixed},
            {.max_pieces = 6}));
    };
    const BodyId recessed = add_pane({}), sheltered = add_pane({2, 0, -0.3});
    must(world.explode({.position = {2, 0, 0.15}, .tnt = 1}));
    run(world, 2);
    EXPECT_FALSE(world.contains(recessed));
    EXPECT_TRUE(world.contains(sheltered));
}

TEST_P(Charges, ThrowTheShardsOfABondedPaneAsThoseOfALooseOne) {
    for (const bool bonded : {false, true}) {
        World world = make_world(empty_space);
        const BodyId pane =
            must(world.add_destructible({.shape = Box{{1, 1, 0.01}}, .material = materials::glass}, {.max_pieces = 6}));
        if (bonded)
            must(world.add_bond({pane, must(world.add_body({.shape = Box{{1, 0.2, 0.2}},
                                                            .position = {0, -0.6, 0},
                                                            .motion = Motion::fixed,
                                                            .filter = {.mask = 0}}))}));
        must(world.explode({.position = {0, 0, 10}, .tnt = 8}));
        while (world.contains(pane) && world.stats().steps < 5) run(world, 1);
        ASSERT_FALSE(world.contains(pane));
        EXPECT_NEAR(Totals(world).momentum.z, -2 * 125.6, 5) << bonded;
    }
}

/// Whether a ball of a twentieth of `scale` passes where a charge of its cube stood against a wall at the origin.
bool is_breached(World& world, double scale, double standoff = 0) {
    must(world.explode({.position = {0, 0, standoff * scale}, .tnt = scale * scale * scale}));
    return !world.sphere_sweep({.from = {0, 0, 3 * scale}, .direction = {0, 0, -1}}, scale / 40);
}

TEST_P(Charges, InContactBreachAWallByItsScaledThickness) {
    for (const double scale : {0.5, 1.0, 3.0}) {
        // Thickness and distance over the root of the charge, and the share of the wall on the line that is left.
        for (const auto& [thickness, standoff, least, most] : {std::tuple(0.12, 0.0, 0.0, 0.0),
                                                               {0.25, 0.0, 0.1, 0.6},
                                                               {0.5, 0.0, 0.8, 0.95},
                                                               {0.12, 0.6, 0.999, 1.001}}) {
            World world = make_world(empty_space);
            const double depth = thickness * scale;
            add_box(world, {0, 0, -depth / 2}, {3 * scale, 3 * scale, depth}, materials::reinforced_concrete,
                    Motion::fixed);
            EXPECT_EQ(is_breached(world, scale, standoff), most == 0) << scale << ' ' << thickness;
            if (most == 0) continue;
            const double front = world.raycast({.from = {0, 0, 5}, .direction = {0, 0, -1}})->point.z;
            const double back = world.raycast({.from = {0, 0, -5}, .direction = {0, 0, 1}})->point.z;
            EXPECT_GT(front - back, least * depth) << scale << ' ' << thickness;
            EXPECT_LT(front - back, most * depth) << scale << ' ' << thickness;
        }
    }
}

TEST(Charge, InContactLeavesWhatIsHeldWhole) {
    World world = cpu_world(empty_space);
    const BodyId wall = add_box(world, {0, 0, -0.05}, {3, 3, 0.1}, materials::concrete);
    must(world.hold({&wall, 1}));
    EXPECT_FALSE(is_breached(world, 1));
    must(world.release({&wall, 1}));
    EXPECT_TRUE(is_breached(world, 1));
}

TEST_P(Charges, InContactBreachMasonryHoweverItIsCut) {
    for (const int across : {2, 3, 12}) {
        World world = make_world(empty_space);
        const double side = 3.0 / across;
        std::vector<BodyId> blocks;
        for (int row = 0; row < across; ++row) {
            for (int place = 0; place < across; ++place) {
                const BodyId block =
                    add_box(world, {(place + 0.5) * side - 1.5, (row + 0.5) * side - 1.5, -0.11}, {side, side, 0.22},
                            materials::brick, row == 0 && across > 2 ? Motion::fixed : Motion::dynamic);
                if (place > 0 && (row > 0 || across == 2))
                    must(world.add_bond({.a = blocks.back(), .b = block, .material = materials::mortar}));
                if (row > 0)
                    must(world.add_bond({.a = blocks.end()[-across], .b = block, .material = materials::mortar}));
                blocks.push_back(block);
            }
        }
        must(world.explode({.tnt = 1}));
        run_for(world, 0.3);
        EXPECT_FALSE(world.sphere_sweep({.from = {0, 0, 1}, .direction = {0, 0, -1}, .max_distance = 1.2}, 0.1))
            << across;
        EXPECT_NEAR(position_of(world, blocks.back()).z, -0.11, 0.15) << across;
    }
}

TEST_P(Charges, InContactBreachAWallFromBesideItsEdge) {
    for (const double beside : {0.01, 0.04}) {
        World world = make_world(empty_space);
        add_box(world, {1.5 + beside, 0, -0.09}, {3, 3, 0.08}, materials::concrete, Motion::fixed);
        must(world.explode({.tnt = 1}));
        EXPECT_FALSE(world.raycast({.from = {beside + 0.08, 0, 1}, .direction = {0, 0, -1}})) << beside;
    }
}

TEST_P(Charges, InContactBreakUpAPierThatIsTooLongToBeThrownOut) {
    Builder builder;
    for (const double y : {0.15, 2.55})
        builder.add_piece(Box{{2, 0.3, 0.3}}, {{0, y, 0}, {}}, {.material = materials::brick, .fixed = true});
    builder.add_piece(Box{{0.5, 2.1, 0.3}}, {{0, 1.35, 0}, {}}, {.material = materials::brick});
    builder.auto_bond();
    World world = make_world();
    const BodyId pier = must(world.bodies(must(world.add(must(builder.build())))))[2];
    must(world.explode({.position = {0, 1.35, 0.2}, .tnt = 5}));
    EXPECT_FALSE(world.contains(pier));
    run_for(world, 1);
    EXPECT_FALSE(world.sphere_sweep({.from = {0, 1.5, 1}, .direction = {0, 0, -1}, .max_distance = 2}, 0.2));
}

TEST_P(Charges, ThatAreOnTheirWayAreSavedAndRewound) {
    World world = make_world(empty_space), resumed = make_world();
    const BodyId plate = add_plate(world, 100);
    const Snapshot before = must(world.snapshot());
    must(world.explode({.tnt = 1000}));
    run(world, 5);
    const Snapshot during = must(world.snapshot());
    must(resumed.resume(must(world.save())));
    run(world, 15);
    const Vec3 thrown = velocity_of(world, plate);
    EXPECT_GT(thrown.x, 2);
    run(resumed, 15);
    EXPECT_TRUE(near(velocity_of(resumed, plate), thrown, 1e-5));
    for (const bool was_set_off : {true, false}) {
        must(world.restore(was_set_off ? during : before));
        run(world, 15);
        EXPECT_EQ(velocity_of(world, plate), was_set_off ? thrown : Vec3{});
    }
}

TEST(Charge, GivesAWallTheSamePushHoweverItIsCut) {
    std::vector<Vec3> momenta;
    for (const int cuts : {2, 5, 16}) {
        World world = cpu_world(empty_space);
        must(world.add(block_grid({cuts, cuts, 1}, {2.0 / cuts, 2.0 / cuts, 0.3}, {})));
        must(world.explode({.position = {0.3, 0.6, 1.3}, .tnt = 0.5}));
        run(world, 2);
        momenta.push_back(Totals(world).momentum);
        EXPECT_TRUE(near(momenta.back(), momenta.front(), 0.03 * length(momenta.front()))) << cuts;
    }
    EXPECT_LT(momenta.front().z, -500);
}

} // namespace
} // namespace spall::test
