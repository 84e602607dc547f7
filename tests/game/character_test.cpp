// The character controller on floors, stairs, slopes, rubble and things that move.
#include "core/random.h"
#include "support/worlds.h"

#include <spall/character.h>
#include <spall/shot.h>

namespace spall::test {
namespace {

struct Course {
    World world;
    Character character;
    CharacterState now;

    explicit Course(const CharacterDef& def = {}, World given = {})
        : world(std::move(given)), character(must(Character::create(world, def))) {}

    Vec3 walk(Vec3 velocity, double seconds) {
        for (int step = 0; step < std::lround(seconds * 60); ++step) {
            now = must(character.move(world, {velocity}));
            run(world, 1);
        }
        return now.position;
    }
    BodyId block(Vec3 low, Vec3 high) {
        return add_box(world, (low + high) / 2.0, high - low, materials::stone, Motion::fixed);
    }
    /// Rises from x = 1.
    void ramp(double angle) {
        const Quat turn = rotation_about({0, 0, 1}, angle);
        must(world.add_body({.shape = Box{{20, 1, 9}},
                             .position = Vec3{1, 0, 0} + turn * Vec3{10, -0.5, 0},
                             .rotation = turn,
                             .motion = Motion::fixed}));
    }
};

class Walking : public OnEachBackend {};
SPALL_ON_EACH_BACKEND(Walking);

TEST_P(Walking, ItKeepsItsPaceOverSeamsSlidesAlongAWallAndThenSleeps) {
    Course course({.position = {0, 0.2, 0}}, make_world());
    for (int i = -1; i < 5; ++i) course.block({1.0 * i, 0, -2}, {i + 1.0, 0.2, 2});
    course.block({-1, 0, 1}, {9, 3, 2});
    EXPECT_TRUE(near(course.walk({4, 0, 2}, 1), {4, 0.2, 0.69}, 0.005));
    course.walk({}, 0.7);
    EXPECT_TRUE(course.now.on_ground);
    EXPECT_TRUE(must(course.world.state(course.character.body())).asleep);
}

TEST(Character, ItClimbsStepsUpToItsLimitAtAnyPaceAndFollowsThemDown) {
    for (const double speed : {0.4, 2.0, 8.0}) {
        for (const double rise : {0.05, 0.18, 0.34, 0.4}) {
            Course course;
            for (int i = 0; i < 3; ++i) course.block({1 + 0.4 * i, 0, -2}, {9, rise * (i + 1), 2});
            const Vec3 end = course.walk({speed, 0, 0}, 3.2 / speed);
            if (rise > 0.35) {
                EXPECT_TRUE(near(end, {0.69, 0, 0}, 0.005));
                continue;
            }
            EXPECT_NEAR(end.y, 3 * rise, 0.002) << speed;
            EXPECT_NEAR(end.x, 3.2, 0.1) << speed << ' ' << rise;
            while (course.now.position.x > 0.5) {
                course.walk({-speed, 0, 0}, 1.0 / 60);
                ASSERT_TRUE(course.now.on_ground) << speed << ' ' << rise;
            }
        }
    }
}

TEST(Character, ItStandsOnAGentleSlopeAndSlidesDownASteepOneWithoutFriction) {
    Course gentle;
    gentle.ramp(0.7);
    const Vec3 top = gentle.walk({3, 0, 0}, 1);
    EXPECT_NEAR(top.x, 3, 0.01);
    EXPECT_TRUE(near(gentle.walk({}, 2), top, 0.002));

    Course steep;
    steep.ramp(0.9);
    EXPECT_LT(steep.walk({3, 0, 0}, 2).y, 0.02);
    must(steep.world.set_pose(steep.character.body(), {{7, 6 * std::tan(0.9) + 0.62 + 0.3 / std::cos(0.9), 0}}));
    steep.walk({}, 1);
    EXPECT_FALSE(steep.now.on_ground);
    EXPECT_NEAR(length(velocity_of(steep.world, steep.character.body())), g * std::sin(0.9), 0.1);
}

TEST(Character, ItJumpsAsHighAsItsSpeedGivesAndReportsItsLanding) {
    Course course;
    course.walk({}, 0.1);
    double highest = 0, landing = 0;
    for (int step = 0; step < 70; ++step) {
        const CharacterState state = must(course.character.move(course.world, {.jump = step < 9 ? 4.0 : 0}));
        run(course.world, 1);
        highest = std::max(highest, state.position.y);
        landing += state.landing_speed;
    }
    EXPECT_NEAR(highest, 16 / (2 * g), 0.005);
    EXPECT_NEAR(landing, 4, 0.25);
}

TEST(Character, WedgedBetweenTwoSteepFacesItCanJumpOut) {
    Course course({.position = {0, 2, 0}});
    for (const double side : {-1.0, 1.0})
        must(course.world.add_body({.shape = Box{{0.2, 4, 4}},
                                    .position = {side * 0.8, 1.8, 0},
                                    .rotation = rotation_about({0, 0, 1}, -side * 0.45),
                                    .motion = Motion::fixed}));
    const Vec3 held = course.walk({}, 2);
    EXPECT_GT(held.y, 0.3);
    EXPECT_TRUE(course.now.on_ground);
    must(course.character.move(course.world, {.jump = 4}));
    EXPECT_GT(course.walk({}, 0.4).y, held.y + 0.7);
}

TEST(Character, ItWalksOverRubbleOfAnySlopeThatIsLowerThanAStep) {
    for (std::uint64_t seed = 1; seed <= 10; ++seed) {
        Course course;
        Random random(seed);
        for (int i = 0; i < 60; ++i) {
            // Half buried, so that no corner is over 0.3 m high.
            must(course.world.add_body({.shape = Box{random.in_box({0.2, 0.1, 0.2}, {0.4, 0.2, 0.4})},
                                        .position = random.in_box({1, 0, -1}, {5, 0, 1}),
                                        .rotation = random.rotation(),
                                        .motion = Motion::fixed}));
        }
        const Vec3 end = course.walk({2, 0, 0}, 3);
        EXPECT_GT(end.x, 5.5) << seed << " stuck at height " << end.y << ", on ground " << course.now.on_ground;
    }
}

TEST(Character, ItClimbsHeapsOfLooseRubbleIfItJumpsWhereTheyAreTooHigh) {
    for (const std::uint64_t seed : {1, 2, 3}) {
        Course course;
        Random random(seed);
        for (int i = 0; i < 60; ++i) {
            must(course.world.add_body({.shape = Box{random.in_box({0.3, 0.12, 0.3}, {0.6, 0.2, 0.6})},
                                        .position = random.in_box({2, 0.4 + 0.1 * i, -1.2}, {5, 0.4 + 0.1 * i, 1.2}),
                                        .rotation = random.rotation(),
                                        .material = materials::concrete}));
        }
        course.walk({}, 3);
        double highest = 0;
        for (int step = 0; step < 360 && course.now.position.x < 7; ++step) {
            const double jump = step > 0 && length(course.now.velocity) < 0.5 ? 3.5 : 0;
            course.now = must(course.character.move(course.world, {{2, 0, -course.now.position.z}, jump}));
            run(course.world, 1);
            if (course.now.on_ground) highest = std::max(highest, course.now.position.y);
        }
        EXPECT_GE(course.now.position.x, 7) << seed;
        EXPECT_GT(highest, 0.2);
    }
}

TEST(Character, ItRidesAPlatformAndAFloorThatFalls) {
    Course course({.position = {0, 20, 0}});
    const BodyId floor =
        must(course.world.add_body({.shape = Box{{9, 0.4, 9}}, .position = {0, 19.8, 0}, .motion = Motion::kinematic}));
    course.walk({}, 0.1);
    must(course.world.set_velocity(floor, {1, 0, 0}));
    course.walk({0, 0, 1}, 1);
    must(course.world.set_motion_type(floor, Motion::dynamic));
    for (int step = 0; step < 60; ++step) {
        course.walk({0, 0, 1}, 1.0 / 60);
        ASSERT_EQ(course.now.ground, floor) << step;
    }
    EXPECT_NEAR(position_of(course.world, floor).y, 19.8 - g / 2, 0.05);
    EXPECT_TRUE(
        near(position_of(course.world, course.character.body()) - position_of(course.world, floor), {0, 1.1, 2}, 0.03));
}

TEST(Character, ItPushesWhatItsStrengthCanSlide) {
    // Friction holds 25 kg with 160 N, and 100 kg with 640.
    for (const double mass : {25.0, 100.0}) {
        Course course;
        const BodyId crate =
            must(course.world.add_body(weighing(mass, {.shape = Box{{1, 0.6, 1}}, .position = {1.5, 0.3, 0}})));
        course.walk({1.5, 0, 0}, 3);
        // It reaches the crate after 0.7 m, and then keeps most of its pace or none.
        const double share = (position_of(course.world, crate).x - 1.5) / (4.5 - 0.7);
        EXPECT_TRUE(mass < 50 ? share > 0.75 && share < 1 : std::abs(share) < 0.001) << share;
        EXPECT_LT(length(velocity_of(course.world, crate)), 1.55);
    }
}

TEST(Character, RunningAtAWallBreaksNoBond) {
    Course course({.position = {1, 0, 3}});
    must(course.world.add(block_grid({8, 10, 1}, {0.25, 0.2, 0.2}, materials::mortar, true)));
    EXPECT_NEAR(course.walk({0, 0, -7}, 1.5).z, 0.51, 0.005);
    EXPECT_EQ(course.world.stats().broken_bonds, 0U);
}

TEST(Character, ItsWeightBendsACantileverAsStaticsSays) {
    Course course({.position = {1, 2.2, 0.5}});
    Asset beam = block_grid({8, 1, 1}, {0.5, 0.2, 1}, materials::steel);
    beam.pieces[0].fixed = true;
    const BondId root = must(course.world.bonds(must(course.world.add(beam, {.position = {0, 2, 0}}))))[0];
    const auto moment = [&] { return std::abs(must(course.world.state(root)).load.torque.z); };
    const double own = materials::steel.density * 0.2 * g * 3.5 * 3.5 / 2;
    course.walk({}, 1);
    EXPECT_NEAR(moment() - own, 80 * g * 0.5, 20);
    course.walk({2, 0, 0}, 1.25);
    course.walk({}, 2);
    EXPECT_NEAR(moment() - own, 80 * g * 3, 50);
}

TEST(Character, ItWeighsAsMuchWhileItWalks) {
    Course course({.position = {-2, 0.2, 0}});
    const BodyId plate =
        must(course.world.add_body(weighing(200, {.shape = Box{{9, 0.2, 2}}, .position = {0, 0.1, 0}})));
    course.walk({2, 0, 0}, 0.5);
    double sum = 0;
    for (int step = 0; step < 60; ++step) {
        course.walk({2, 0, 0}, 1.0 / 60);
        sum += must(course.world.contacts(plate)).at(0).force.y;
    }
    EXPECT_NEAR(sum / 60, 280 * g, 8 * g);
}

TEST(Character, ASlabOnItsHeadCrushesItByItsWeight) {
    Course course;
    course.walk({}, 0.1);
    EXPECT_NEAR(course.now.crushing_force, 0, 1e-6);
    must(course.world.add_body(
        weighing(2000, {.shape = Box{{3, 0.2, 3}}, .position = {0, 2, 0}, .locks = {true, true, true}})));
    course.walk({}, 1);
    EXPECT_NEAR(course.now.crushing_force, 2000 * g, 400);
    EXPECT_NEAR(course.now.position.y, 0, 0.01);
}

TEST(Character, RoundsHitItAndItGoesOnFromASave) {
    Course course;
    const ShotResult shot = must(course.world.shoot({.from = {0, 1, 9}}));
    EXPECT_EQ(shot.passages.at(0).body, course.character.body());
    EXPECT_EQ(shot.velocity, Vec3{});
    course.walk({1, 0, 0}, 0.5);
    EXPECT_FALSE(must(course.world.info(course.character.body())).has_holes);
    World later;
    must(later.resume(must(course.world.save())));
    Character again = must(Character::attach(later, course.character.body(), {}));
    EXPECT_TRUE(near(must(again.move(later, {{6, 0, 0}})).position, {0.6, 0, 0}, 0.005));
}

TEST(Character, BadInputIsRefused) {
    Course course;
    EXPECT_TRUE(refused(Character::create(course.world, {.height = 0.5}), "height"));
    EXPECT_TRUE(refused(Character::create(course.world, {.max_slope = 45}), "max_slope"));
    EXPECT_TRUE(refused(Character::attach(course.world, course.world.ground(), {}), "not that of a character"));
    EXPECT_TRUE(refused(course.character.move(course.world, {{NAN, 0, 0}}), "velocity"));
    must(course.world.remove(course.character.body()));
    EXPECT_TRUE(refused(course.character.move(course.world, {}), "stale"));
}

} // namespace
} // namespace spall::test
