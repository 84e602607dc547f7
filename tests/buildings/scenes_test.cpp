// Buildings in scene files, and what the report says of them.
#include "text/json_reader.h"

#include <spall/scene.h>

#include <gtest/gtest.h>

namespace spall {
namespace {

std::string report_after(const std::string& text, int steps) {
    Result<Scene> scene = parse_scene(text);
    if (!scene) return scene.error().message;
    Result<ScenePlayer> player = ScenePlayer::create(*std::move(scene));
    if (!player) return player.error().message;
    for (int i = 0; i < steps; ++i) EXPECT_TRUE(player->step());
    return player->report();
}

std::string member(const std::string& report, const std::string& key) {
    const std::size_t found = report.find('"' + key + '"');
    if (found == std::string::npos) return "absent";
    const std::size_t start = report.find('"', found + key.size() + 2) + 1;
    return report.substr(start, report.find('"', start) - start);
}

TEST(BuildingScenes, ReportEveryPartAndReloadTheirDamage) {
    const std::string block =
        R"({"buildings": [{"name": "block", "seed": 7, "storeys": 4, "width": 12, "depth": 10, "position": [-30, 0, 0])";
    const std::string scene =
        block +
        R"(}], "events": [{"step": 2, "damage": {"position": [-30, 1, 5], "radius": 3, "energy": 900, "seed": 77}}]})";
    EXPECT_EQ(member(report_after(scene, 1), "storey0/wall/north/2"), "intact");
    const std::string report = report_after(scene, 2);
    EXPECT_EQ(member(report, "storey0/wall/north/2"), "breached");
    EXPECT_EQ(member(report, "storey3/wall/south/0"), "intact");
    const std::string reloaded = report_after(block + R"(, "damage": ")" + member(report, "damage") + "\"}]}", 0);
    EXPECT_EQ(member(reloaded, "damage_hash"), member(report, "damage_hash"));
    EXPECT_EQ(member(report_after(block + R"(}], "events": [{"step": 1, "remove": "block"}]})", 1), "damage_hash"),
              "absent");
}

TEST(BuildingScenes, ReportTheirMassAndItsCentreUnderEitherRuleAndWithoutBodies) {
    const std::string hut = R"({"name": "hut", "position": [10, 0, -50], "heading": 90, "parts": [
        {"key": "base", "box": [2, 1, 2], "position": [0, 0.5, 0], "material": {"density": 1000}, "anchor": true},
        {"key": "top", "box": [1, 1, 2], "position": [0.5, 1.5, 0], "material": {"density": 2000}, "rests_on": ["base"]}])";
    std::string crowd;
    for (int lot = 0; lot < 100; ++lot) crowd += R"({"position": [0, 0, )" + std::to_string(20 * lot) + "]},";
    for (const std::string& buildings : {hut + "}", hut + R"(, "true_loads": true})", crowd + hut + "}"}) {
        const JsonDocument report(report_after(R"({"buildings": [)" + buildings + "]}", 0), "report");
        EXPECT_NEAR(report.root()["buildings"]["hut"]["mass"].number(), 8000, 1e-3);
        EXPECT_LT(length(report.root()["buildings"]["hut"]["centre"].vector() - Vec3{10, 1, -50.25}), 1e-6);
    }
}

TEST(BuildingScenes, TakeADescriptionOfTheirOwn) {
    const std::string report = report_after(R"({"buildings": [{"name": "gate", "heading": 90, "parts": [
        {"key": "post", "box": [0.5, 4, 0.5], "position": [3, 2, 0], "anchor": true,
         "material": {"material": "wood", "thresholds": [5, 10, 20]}},
        {"key": "sign", "box": [2, 1, 0.1], "position": [4.25, 3.5, 0], "ties": ["post"], "indestructible": true}]}],
        "events": [{"step": 1, "damage": {"position": [0, 0.5, -3], "radius": 1, "energy": 30}}]})",
                                            10);
    EXPECT_EQ(member(report, "sign"), "gone") << report;
}

TEST(BuildingScenes, RefuseBadInputWithItsPlaceAndCause) {
    for (const auto& [item, cause] : std::vector<std::pair<std::string, std::string>>{
             {R"({"footprint": [[0, 0], [9, 9], [9, 0], [0, 9]]})", "crosses itself"},
             {R"({"storeys": 5000})", "storeys must be from 1 to 60"},
             {R"({"stories": 2})", "storeys"},
             {R"({"roof": "dome"})", "roof"},
             {R"({"damage": "44zz"})", "hexadecimal"},
             {R"({"rotation": [1, 0, 0, 0]})", "about y"},
             {R"({"parts": [{"key": "a", "box": [1, 1, 1], "anchor": true, "ties": ["b"]}]})", "dangles"}}) {
        const std::string message = report_after(R"({"buildings": [)" + item + "]}", 0);
        EXPECT_NE(message.find("buildings[0]"), std::string::npos) << message;
        EXPECT_NE(message.find(cause), std::string::npos) << message;
    }
}

TEST(BuildingScenes, AFarBuildingOfALargeTownStillStopsABall) {
    std::string text =
        R"({"bodies": [{"sphere": 0.2, "position": [0, 2.9, 2000], "velocity": [0, 0, -50]}], "buildings": [)";
    for (int lot = 0; lot < 100; ++lot)
        text += R"({"position": [0, 0, )" + std::to_string(20 * lot) + (lot < 99 ? "]}," : "]}]}");
    ScenePlayer player = *ScenePlayer::create(*parse_scene(text));
    const std::size_t at_first = player.piece_count();
    for (int i = 0; i < 30; ++i) ASSERT_TRUE(player.step());
    EXPECT_GT(player.piece_count(), at_first);
    for (const BodyId body : player.world().bodies()) {
        if (player.world().info(body)->motion == Motion::fixed) continue;
        EXPECT_GT(player.world().state(body)->position.z, 1984);
    }
}

TEST(BuildingScenes, HouseAndTownAreBuiltIn) {
    for (const char* name : {"house", "town"}) {
        const Result<ScenePlayer> player = ScenePlayer::create(*built_in_scene(name));
        ASSERT_TRUE(player) << player.error().message;
        EXPECT_TRUE(player->has_buildings());
        EXPECT_GT(player->piece_count(), 150U);
    }
}

} // namespace
} // namespace spall
