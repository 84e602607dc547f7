// Rounds, charges and quakes in scene files, and records of ground motion.
#include "io/scratch.h"
#include "text/json_reader.h"

#include <algorithm>

namespace spall {
namespace {

ScenePlayer play_text(const std::string& text, int steps) {
    ScenePlayer player = must(ScenePlayer::create(must(parse_scene(text))));
    for (int step = 0; step < steps; ++step) must(player.step());
    return player;
}

TEST(SceneEvents, ActInTheFirstStepThatBeginsAtOrAfterTheirTime) {
    for (const auto& [time, step] : {std::pair("0", 1U), {"0.3", 4U}, {"0.31", 5U}, {"0.7", 8U}}) {
        const auto scene =
            parse_scene(concat(R"({"events": [{"time": )", time, R"(, "gravity": [0, 0, 0]}], "dt": 0.1})"));
        EXPECT_EQ(must(scene).events.at(0).step, step) << time;
    }
    for (const auto& [event, cause] : std::vector<std::array<std::string, 2>>{
             {R"("time": 1, "step": 2, "gravity": [0, 0, 0])", "either"},
             {R"("gravity": [0, 0, 0])", "needs a \"step\""},
             {R"("time": -1, "gravity": [0, 0, 0])", "time"},
             {R"("time": 1, "explode": {"position": [0, 0, 0], "tnt": 1, "impulse": 2})", "either"},
             {R"("time": 1, "shoot": {"from": [0, 0, 0], "calibre": 5.56})", "calibre"},
             {R"("time": 1, "quake": {})", "peak_g"},
             {R"("time": 1, "quake": {"file": "a.csv"})", "no files"}})
        expect_refusal(parse_scene(R"({"events": [{)" + event + "}]}"), {cause});
}

const std::string shed = R"("buildings": [{"name": "shed", "parts": [
    {"key": "base", "box": [3, 0.2, 1], "position": [0, 0.1, 0], "anchor": true, "indestructible": true},
    {"key": "wall", "box": [3, 2, 0.24], "position": [0, 1.2, 0], "rests_on": ["base"]}]}])";

std::string state_of_wall(const ScenePlayer& player) {
    return std::string(JsonDocument(player.report(), "report").root()["buildings"]["shed"]["parts"]["wall"].text());
}

TEST(ExactBuildings, TakeHolesAndWearFromRounds) {
    ScenePlayer player = play_text("{" + shed + R"(, "events": [{"time": 0, "shoot": {"from": [0, 1, 5]}}]})", 1);
    EXPECT_EQ(player.world().events().holes.size(), 1U);
    EXPECT_EQ(state_of_wall(player), "intact");
    const JsonDocument report(player.report(), "report");
    EXPECT_EQ(report.root()["shots"].at(0)["passages"].at(0)["entry_speed"].number(), 900);
    for (int round = 0; round < 18; ++round)
        must(player.shoot({.from = {-1 + 0.1 * round, 1.5, 5}, .mass = 0.042, .calibre = 0.0127}));
    EXPECT_NE(state_of_wall(player), "intact");
}

TEST(Report, CountsWhatRoundsGrindOutAsDust) {
    const ScenePlayer player = play_text(R"({"bodies": [{"name": "b", "box": [1, 1, 0.2], "position": [0, 0.5, 0]}],
        "events": [{"time": 0, "shoot": {"from": [0, 0.5, 5]}}, {"time": 0, "shoot": {"from": [0.2, 0.5, 5]}}]})",
                                         1);
    const double dust = JsonDocument(player.report(), "report").root()["dust_mass"].number();
    EXPECT_GT(dust, 0.01);
    EXPECT_NEAR(player.world().info(player.find("b")->body)->mass.mass + dust, 0.2 * materials::stone.density, 1e-9);
}

TEST(ExactBuildings, AreHarmedByAChargeAsItsSizeSays) {
    for (const auto& [tnt, state] : {std::pair(0.1, "intact"), {1.5, "cracked"}, {30.0, "gone"}}) {
        const ScenePlayer player = play_text(
            concat("{", shed, R"(, "events": [{"time": 0, "explode": {"position": [0, 1, 0.5], "tnt": )", tnt, "}}]}"),
            2);
        EXPECT_EQ(state_of_wall(player), state);
        EXPECT_TRUE(player.warnings().empty());
    }
}

TEST(SlowHouse, LosesItsPanesToAChargeThatItsWallsBear) {
    ScenePlayer player =
        play_text(R"({"buildings": [{"seed": 3, "storeys": 1, "width": 6, "depth": 5, "true_loads": true}]})", 1);
    const World& world = player.world();
    const auto panes = [&] {
        return std::ranges::count_if(world.bodies(), [&](BodyId body) { return world.info(body)->destructible; });
    };
    const auto glazed = panes();
    must(player.explode({.position = {0, 1, 7}, .tnt = 0.3}));
    for (int step = 0; step < 4; ++step) must(player.step());
    EXPECT_LT(panes(), glazed);
    EXPECT_LT(world.stats().broken_bonds, world.stats().bonds / 20);
}

TEST(GroundMotionFile, IsReadAsPeerAndSpreadsheetsWriteIt) {
    const Scratch scratch;
    const std::string title = "PEER NGA STRONG MOTION DATABASE RECORD\r\nA valley, 5/19/1940, Array #9, 180\r\n"
                              "ACCELERATION TIME SERIES IN UNITS OF G\r\n";
    for (const std::string& text : std::vector<std::string>{
             title + "NPTS=    3, DT=   .0200 SEC,\r\n   .1000000E+00  -.2000000E+00\r\n   .5000000E-01   .0\r\n",
             title + "  3    0.02000    NPTS, DT\n 1.00000E-01-2.00000E-01 5.00000E-02\n",
             "\xEF\xBB\xBF\"Time (s)\",\"Acceleration (g)\"\n1,0.1\n1.02,-0.2\n1.04,0.05\n,\n",
             "t;a [cm/s2]\n0;98,0665\n0,02;-196,133\n0,04;49,03325\n",
             "# t x y z, m/s^2\n0 0.980665 0 0\n0.02\t-1.96133 0 0\n0.04 0.4903325 0 0"}) {
        const GroundMotion motion = must(load_ground_motion(scratch.write("record", text)));
        ASSERT_EQ(motion.samples.size(), 3U) << text;
        EXPECT_NEAR(motion.samples[2].time, 0.04, 1e-12) << text;
        EXPECT_TRUE(test::near(motion.samples[1].acceleration, {-1.96133, 0, 0}, 1e-9)) << text;
    }
    for (const auto& [text, cause] : std::vector<std::array<std::string, 2>>{
             {title + "NPTS= 9, DT= .02 SEC\n.1 .2\n", "NPTS is 9"},
             {"VELOCITY TIME SERIES IN UNITS OF CM/S\nNPTS= 2, DT= .02 SEC\n.1 .2\n", "of acceleration"},
             {"0,0.1\n1,0.2\n", "no unit"},
             {"t,a (g)\n0,0.1\n0,0.2\n", "line 3"},
             {"t,a (g)\n0,0.1\n1,x\n", "line 3"},
             {"a (g)\n0.1\n0.2\n", "a time in seconds"},
             {"", ""}})
        expect_refusal(load_ground_motion(scratch.write("record", text)), {cause});
}

TEST(GroundMotionFile, ShakesAScene) {
    const Scratch scratch;
    scratch.write("push.csv", "0,1\n1,1\n");
    const auto path =
        scratch.write("s.json", R"({"gravity": [0, 0, 0], "bodies": [{"name": "b", "sphere": 1, "position": [0, 5, 0]}],
        "events": [{"time": 0, "quake": {"file": "push.csv", "peak_g": 0.5, "direction": [0, 0, 2]}}]})");
    ScenePlayer player = must(ScenePlayer::create(must(load_scene(path))));
    for (int step = 0; step < 70; ++step) must(player.step());
    EXPECT_TRUE(test::near(player.world().state(player.find("b")->body)->velocity, {0, 0, -9.80665 / 2}, 1e-3));
}

} // namespace
} // namespace spall
