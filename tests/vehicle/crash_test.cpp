// Crashes, against the bands of real barrier tests and against what must hold in any crash.
#include "core/random.h"
#include "vehicle/garage.h"

namespace spall::test {
namespace {

TEST(BarrierCrash, TheSedanAt56IsWithinTheBandsOfRealTests) {
    World world = cpu_world({.dt = 1.0 / 480});
    add_barrier(world);
    const double speed = metres_per_second(56);
    const VehicleId car = add_sedan(world, {0, 0, -2.5}, {0, 0, speed});
    double time = 0, deepest = 0, deepest_time = 0, rebound = 0;
    for (int step = 0; step < 480; ++step) {
        must(world.step());
        const VehicleState state = must(world.state(car));
        if (state.velocity.z < speed - 0.02) time += world.dt();
        if (state.crush > deepest) deepest_time = time;
        deepest = std::max(deepest, state.crush);
        rebound = std::max(rebound, -state.velocity.z);
    }
    const double crush = must(world.state(car)).crush, cabin = part_of(world, car, "cabin").shortening;
    std::printf("crush %.3f m, deepest at %.0f ms, rebound %.2f m/s, cabin %.1f%%\n", crush, 1000 * deepest_time,
                rebound, 100 * cabin);
    EXPECT_NEAR(crush, 0.48, 0.1);
    EXPECT_NEAR(deepest_time, 0.0725, 0.0175);
    EXPECT_LT(rebound, 3.5);
    EXPECT_LT(cabin, 0.05);
}

TEST(BarrierCrash, AWalkingPaceLeavesNoMarkAndCrushThenGrowsWithSpeed) {
    for (const CarModel& model : {sedan(), pickup()}) {
        double last = 0;
        for (const double speed : {5, 20, 32, 44, 56, 70, 90}) {
            World world;
            add_barrier(world);
            const VehicleId car = must(world.add_vehicle(
                {.model = model, .position = {0, 0, -2.7}, .velocity = {0, 0, metres_per_second(speed)}}));
            bool had_events = false;
            for (int step = 0; step < 45; ++step) {
                must(world.step());
                had_events = had_events || !world.events().vehicles.empty();
            }
            const VehicleState state = must(world.state(car));
            EXPECT_LT(state.velocity.z, 0.1) << speed;
            EXPECT_EQ(had_events, speed > 5) << speed;
            EXPECT_TRUE(speed > 5 ? testing::AssertionResult(state.crush > last + 0.02) : is_undamaged(world, car))
                << speed;
            last = state.crush;
        }
    }
}

enum class Crash : std::uint8_t { front, offset, side, pole, rollover };

/// `side` is 1 for a crash on the left, and -1 for its mirror image.
VehicleId stage(World& world, Crash crash, double side) {
    switch (crash) {
    case Crash::front: add_barrier(world); return add_sedan(world, {0, 0, -2.7}, {0, 0, metres_per_second(56)});
    case Crash::offset:
        add_barrier(world, 2.4 * side);
        return add_sedan(world, {0, 0, -2.7}, {0, 0, metres_per_second(64)});
    case Crash::side:
        must(world.add_vehicle({.model = pickup(),
                                .position = {4 * side, 0, 0},
                                .rotation = rotation_about({0, 1, 0}, -side * pi / 2),
                                .velocity = {-15 * side, 0, 0}}));
        return add_sedan(world, {});
    case Crash::pole:
        must(world.add_body({.shape = Capsule{0.127, 3},
                             .position = {1.3 * side, 1.5, 0.35},
                             .material = materials::concrete,
                             .motion = Motion::fixed}));
        return add_sedan(world, {}, {14 * side, 0, 0});
    default:
        return must(world.add_vehicle({.model = sedan(),
                                       .position = {0, 0.8, 0},
                                       .velocity = {14 * side, 1, 0},
                                       .angular_velocity = {0, 0, -6 * side}}));
    }
}

Names mirrored(const Names& names) {
    Names result;
    for (const std::string& name : names) {
        result.insert(name.ends_with("_left")    ? replaced(name, "_left", "_right")
                      : name.ends_with("_right") ? replaced(name, "_right", "_left")
                                                 : name);
    }
    return result;
}

/// Whether the body's skin is met in all six directions, a hand's breadth away or more.
bool is_deep_within(const VehicleSkin& body, Vec3 place) {
    const Vec3 from = inverse(body.pose) * place;
    std::array<double, 6> furthest{};
    for (const Triangle& triangle : body.mesh->triangles) {
        Bounds bounds;
        for (const std::uint32_t corner : triangle.corners)
            bounds = merged(bounds, body.mesh->positions[corner] - from);
        for (int axis = 0; axis < 3; ++axis) {
            const int u = (axis + 1) % 3, v = (axis + 2) % 3;
            if (bounds.low[u] > 0 || bounds.high[u] < 0 || bounds.low[v] > 0 || bounds.high[v] < 0) continue;
            furthest[2 * axis] = std::max(furthest[2 * axis], bounds.low[axis]);
            furthest[2 * axis + 1] = std::max(furthest[2 * axis + 1], -bounds.high[axis]);
        }
    }
    return std::ranges::min(furthest) > 0.1;
}

testing::AssertionResult shed_parts_are_outside(const World& world, VehicleId car) {
    const VehicleSkin body = must(world.skins(car))[0];
    for (const VehiclePartState& part : must(world.state(car)).parts) {
        if (!part.body) continue;
        const BodyState state = must(world.state(part.body));
        const std::vector<Vec3>& vertices = must(world.info(part.body)).mesh->positions;
        for (std::size_t i = 0; i < vertices.size(); i += vertices.size() / 12) {
            if (is_deep_within(body, Pose{state.position, state.rotation} * vertices[i]))
                return testing::AssertionFailure() << part.name << " has sunk in";
        }
    }
    return testing::AssertionSuccess();
}

TEST(SlowCrashes, EachKindShedsItsOwnPartsAndItsMirrorImageTheMirroredOnes) {
    std::set<Names> outcomes;
    for (const Crash crash : {Crash::front, Crash::offset, Crash::side, Crash::pole, Crash::rollover}) {
        std::vector<Names> shed;
        for (const double side : {1, -1}) {
            World world;
            const VehicleId car = stage(world, crash, side);
            for (const int steps : {60, 120}) {
                run(world, steps);
                EXPECT_TRUE(shed_parts_are_outside(world, car)) << "in crash " << int(crash);
            }
            shed.push_back(parts_that_are(world, car, Attachment::detached));
        }
        std::printf("%d: %s\n", int(crash), testing::PrintToString(shed[0]).c_str());
        EXPECT_FALSE(shed[0].empty()) << int(crash);
        EXPECT_EQ(mirrored(shed[0]), shed[1]) << int(crash);
        EXPECT_TRUE(outcomes.insert(shed[0]).second) << int(crash);
    }
}

/// Of the vehicles and their parts. Windows have no mass until they shatter, so their shards are removed.
double energy_of(World& world) {
    for (const BodyId body : world.bodies()) {
        if (must(world.info(body)).material->kind == MaterialKind::glass) must(world.remove(body));
    }
    const Totals bodies(world);
    double energy = bodies.kinetic_energy + bodies.potential_energy;
    for (const VehicleId car : world.vehicles()) {
        const VehicleState state = must(world.state(car));
        energy += state.energy - state.mass * dot(world.gravity(), state.centre);
    }
    return energy;
}

void crash_at_random(std::uint64_t seed) {
    Random random(seed);
    World world;
    const auto launch = [&](double side) {
        const double speed = metres_per_second(random.uniform(20, 300)), heading = random.uniform(-pi, pi);
        const bool tumbles = random.below(4) == 0;
        must(world.add_vehicle(
            {.model = random.below(3) == 0 ? pickup() : sedan(),
             .position = {random.uniform(-1.2, 1.2), tumbles ? 3.2 : 0, -4.5 * side},
             .rotation = tumbles ? random.rotation() : rotation_about({0, 1, 0}, random.below(2) * heading),
             .velocity = {0, tumbles ? -0.3 * speed : 0, speed * side},
             .angular_velocity = tumbles ? random.in_box({-5, -5, -5}, {5, 5, 5}) : Vec3{}}));
    };
    launch(1);
    switch (seed % 4) {
    case 0: add_barrier(world, random.uniform(-2, 2)); break;
    case 1: add_box(world, {0, 2, 0}, {0.25, 4, 0.25}, materials::steel, Motion::fixed); break;
    case 2: add_box(world, {0, 0.4, 0}, {0.8, 0.8, 0.8}, materials::concrete); break;
    default: launch(-1);
    }
    const double start = energy_of(world);
    for (int step = 0; step < 24; ++step) {
        must(world.step());
        ASSERT_TRUE(world.events().failed.empty()) << "seed " << seed;
        ASSERT_LT(energy_of(world), start * 1.001) << "seed " << seed << ", step " << step;
        for (const VehicleId car : world.vehicles())
            ASSERT_NE(must(world.state(car)).velocity, Vec3{}) << "put back, seed " << seed;
    }
}

TEST(RandomCrashes, GainNoEnergyAndStayFinite) {
    for (std::uint64_t seed = 0; seed < 8; ++seed) crash_at_random(seed);
}

TEST(SlowCrashes, TwoHundredUpTo300GainNoEnergyAndStayFinite) {
    for (std::uint64_t seed = 8; seed < 208; ++seed) crash_at_random(seed);
}

/// The cart, with its crate on a mount that wears as given.
VehicleId add_cart(World& world, const VehicleDesign::Wear& wear, Vec3 velocity = {}) {
    VehicleDesign design = must(parse_vehicle(cart_text()));
    design.joints.back().wear = wear;
    return must(
        world.add_vehicle({.model = must(make_vehicle_model(design)), .position = {0, 0, -1.5}, .velocity = velocity}));
}

TEST(JointWear, AShockAloneFreesAPart) {
    for (const double shock_speed : {0.5, 100.0}) {
        World world;
        add_barrier(world);
        const VehicleId cart =
            add_cart(world, {.shock_speed = shock_speed, .shock_travel = 0.01, .stretch = 100}, {0, 0, 4});
        run(world, 20);
        EXPECT_EQ(part_of(world, cart, "crate").attachment,
                  shock_speed < 1 ? Attachment::detached : Attachment::attached);
    }
}

TEST(JointWear, ALastingStretchAloneFreesAPartInItsOwnTime) {
    std::vector<double> lives;
    for (const double endurance : {1, 2}) {
        World world;
        const VehicleId cart = add_cart(world, {.shock_speed = 100, .stretch = 0.0005, .endurance = endurance});
        while (part_of(world, cart, "crate").health > 0 && world.stats().steps < 1000) must(world.step());
        EXPECT_EQ(part_of(world, cart, "crate").attachment, Attachment::detached);
        lives.push_back(double(world.stats().steps));
    }
    EXPECT_NEAR(lives[1] / lives[0], 2, 0.15);
}

TEST(JointWear, PartingKeepsMomentumAndAddsNoEnergy) {
    World world = cpu_world(empty_space);
    VehicleDesign design = must(parse_vehicle(cart_text()));
    design.drag_area = 0;
    design.joints.back().wear = {.shock_speed = 100, .stretch = 0.0005, .endurance = 0.2};
    const VehicleId cart =
        must(world.add_vehicle({.model = must(make_vehicle_model(design)), .angular_velocity = {0, 4, 0}}));
    const double energy = must(world.state(cart)).energy;
    run(world, 90);
    ASSERT_TRUE(part_of(world, cart, "crate").body);
    const VehicleState state = must(world.state(cart));
    EXPECT_TRUE(near(state.velocity * state.mass + Totals(world).momentum, {}, 0.5));
    EXPECT_LT(state.energy + Totals(world).kinetic_energy, energy);
}

TEST(Hinges, AnUnlatchedDoorSwingsOutAndABonnetUpAsFarAsTheirLimits) {
    VehicleDesign design = must(built_in_vehicle("sedan"));
    for (VehicleDesign::Joint& joint : design.joints) {
        if (joint.kind == VehicleDesign::JointKind::latch) joint.wear = {.stretch = 1e-7, .endurance = 0.01};
    }
    const CarModel model = must(make_vehicle_model(design));
    for (const auto& [name, pull, limit] : {std::tuple{"door_front_left", Vec3{0, 0, 1}, 1.2},
                                            {"door_rear_right", Vec3{0, 0, 1}, 1.2},
                                            {"bonnet", Vec3{0, 0, -1}, 1.3}}) {
        // Tilted gravity stands for hard braking, and a wall holds the car.
        World world = cpu_world({.gravity = pull * 6.0 + Vec3{0, pull.z > 0 ? -g : g / 2, 0}});
        if (pull.z < 0) add_box(world, {0, 1.95, -0.4}, {3, 1, 2}, {.friction = 10}, Motion::fixed);
        if (pull.z > 0) add_barrier(world);
        const VehicleId car = must(world.add_vehicle({.model = model, .position = {0, 0, pull.z > 0 ? -2.31 : 0}}));
        double widest = 0;
        for (int step = 0; step < 150; ++step) {
            must(world.step());
            widest = std::max(widest, part_of(world, car, name).angle);
        }
        EXPECT_EQ(part_of(world, car, name).attachment, Attachment::unlatched) << name;
        EXPECT_NEAR(widest, limit, 0.08) << name;
    }
}

} // namespace
} // namespace spall::test
