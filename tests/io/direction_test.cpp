// Setting a shot up and directing it, through scene files.
#include "core/algebra.h"
#include "core/lists.h"
#include "io/scratch.h"
#include "player/selection.h"

#include <spall/builder.h>

namespace spall {
namespace {

class Directed : public testing::Test {
protected:
    void SetUp() override {
        scratch.write("box.obj", box_obj);
        for (const char* name : {"house.obj", "window.obj", "crane.gltf"})
            std::filesystem::copy(source_folder() / "scenes/recipes" / name, scratch.path);
    }

    Result<Scene> read(const std::string& members) const {
        return load_scene(scratch.write("s.json", "{" + members + "}"));
    }
    ScenePlayer start(const std::string& members) const { return must(ScenePlayer::create(must(read(members)))); }
    static ScenePlayer& advance(ScenePlayer& player, int steps) {
        for (int step = 0; step < steps; ++step) must(player.step());
        return player;
    }
    static BodyState state_of(const ScenePlayer& player, std::string_view name) {
        return must(player.world().state(player.find(name)->body));
    }
    static std::vector<BodyId> pieces_of(const ScenePlayer& player) {
        return must(player.world().bodies(player.instances()[0]));
    }

    Scratch scratch;
};

/// Twelve cubes in a row along z, each 0.25 m long.
const std::string row_model = [] {
    std::string seeds;
    for (int i = 0; i < 12; ++i) seeds += concat("[0.5, 1, ", 0.125 + 0.25 * i, "],");
    return concat(R"("models": [{"name": "row", "file": "box.obj", "seeds": [)", seeds, "], @}]");
}();

TEST_F(Directed, ThingsTurnInDegreesAndStandOnTheGround) {
    const Scene scene = must(read(
        R"("bodies": [{"capsule": {"radius": 0.5, "length": 2}, "rotation": {"axis": [0, 0, 1], "degrees": 60}, "on_ground": true}],
        "models": [{"file": "box.obj", "pieces": 3, "size": 6, "position": [1, 9, 2], "rotation": [90, 90, 0], "on_ground": true}])"));
    EXPECT_NEAR(scene.bodies[0].def.position.y, 1, 1e-12);
    EXPECT_TRUE(test::near(scene.instances[0].def.position, {1, 6, 2}, 1e-9));
    EXPECT_TRUE(test::near(scene.instances[0].def.rotation * Vec3{0, 1, 0}, {1, 0, 0}, 1e-12));
}

TEST_F(Directed, NodesAndMaterialsOfTheSourceChooseWhatPartsAreMadeOf) {
    const Scene scene = must(read(R"("models": [{"file": "window.obj", "material": "brick", "pieces": 40,
        "materials": {"p?N*": "glass", "Frame": {"material": "wood", "pieces": 4}, "Roof": "tile"}}])"));
    const Asset& asset = *scene.instances[0].asset;
    std::map<MaterialKind, double> volumes;
    for (const Piece& piece : asset.pieces) volumes[asset.materials[piece.material].kind] += volume_of(*piece.mesh);
    EXPECT_NEAR(volumes[MaterialKind::glass], 1.004 * 1.08 * 0.006, 2e-5);
    EXPECT_NEAR(volumes[MaterialKind::wood], (1.124 * 1.2 - 1.004 * 1.08) * 0.08, 1e-4);
    EXPECT_NEAR(volumes[MaterialKind::brick], (2.25 * 2.25 - 1.124 * 1.2) * 0.22, 1e-3);
    ASSERT_EQ(scene.warnings.size(), 1U);
    expect_parts(scene.warnings[0], {"materials.Roof", "no face"});

    const Scene painted = must(
        read(R"("models": [{"file": "crane.gltf", "node": "Slew", "pieces": 3, "materials": {"Paint": "steel"}}])"));
    const auto mass_of = [](const Piece& piece) { return piece.mass->mass; };
    EXPECT_NEAR(sum_of(painted.instances[0].asset->pieces, mass_of), 0.5 * 0.6 * 13 * materials::steel.density, 0.1);
}

TEST_F(Directed, AFilledSkinStandsAndFallsWithoutItsGroundStorey) {
    ScenePlayer player = start(
        R"("models": [{"name": "house", "file": "house.obj", "fill": "building", "material": "brick", "pieces": 80,
        "materials": {"Windows": {"material": "glass", "pieces": 1}, "Roof": "tile"}}],
        "events": [{"step": 21, "remove": {"of": "house", "in": {"box": [20, 3, 20], "position": [0, 2, 0]}}}])");
    EXPECT_EQ(pieces_named(*player.scene().instances[0].asset, "Windows").size(), 20U);
    const BodyId roof = pieces_of(player)[pieces_named(*player.scene().instances[0].asset, "Roof")[0]];
    const double height = centre_of_mass(player.world(), roof).y;
    EXPECT_EQ(advance(player, 20).world().stats().broken_bonds, 0U);
    EXPECT_NEAR(centre_of_mass(player.world(), roof).y, height, 0.005);
    EXPECT_LT(centre_of_mass(advance(player, 20).world(), roof).y, height - 0.4);
}

TEST_F(Directed, ATravellingRegionTakesEachPieceAsItArrivesButNoProtectedOne) {
    ScenePlayer player = start(
        replaced(row_model, "@",
                 R"("position": [10, 0, 0], "hold": true, "protect": {"sphere": 0.1, "position": [10.5, 1, 1.375]})") +
        R"(, "events": [{"step": 2, "remove": {"in": {"sphere": 0.01, "position": [10.5, 1, 0]}, "to": [10.5, 1, 3], "duration": 0.1}}])");
    const std::vector<BodyId> pieces = pieces_of(player);
    const auto places = mapped(pieces, [&](BodyId body) { return centre_of_mass(player.world(), body).z; });
    for (int step = 0; step <= 7; ++step) {
        advance(player, 1);
        for (std::size_t i = 0; i < pieces.size(); ++i)
            EXPECT_EQ(player.world().contains(pieces[i]), places[i] > 0.5 * step || std::abs(places[i] - 1.375) < 0.01)
                << step;
    }
    EXPECT_EQ(player.warnings(), std::vector<std::string>{});
}

TEST_F(Directed, ZonesAndCuesScaleEachBondOnce) {
    const auto utilisations = [&](const std::string& keys, const std::string& events) {
        ScenePlayer player = start(
            concat(replaced(row_model, "@", concat(keys, R"("position": [0, 5, 0], "pin": [{"box": [9, 30, 0.5]}])")),
                   R"(, "events": [)", events, "]"));
        const World& world = advance(player, 14).world();
        return mapped(must(world.bonds(player.instances()[0])), [&](BondId bond) { return world.state(bond)->load; });
    };
    const auto plain = utilisations("", "");
    const auto scaled = utilisations(
        R"("strength": [{"box": [9, 30, 2.2], "factor": 4}],)",
        R"({"step": 2, "weaken": {"in": {"box": [9, 30, 0.6]}, "to": [0, 0, 3], "duration": 0.15, "factor": 0.5}})");
    for (std::size_t i = 0; i < plain.size(); ++i) {
        ASSERT_GT(plain[i].utilisation, 0);
        EXPECT_NEAR(scaled[i].utilisation / plain[i].utilisation, plain[i].point.z < 1.1 ? 0.5 : 2, 0.02);
    }
}

TEST_F(Directed, PaintPinsPiecesAndDoesNotShow) {
    std::string painted = box_obj;
    for (const char* low : {"v 0 0 0", "v 1 0 0", "v 1 2 0", "v 0 2 0"})
        painted = replaced(painted, concat(low, "\n"), concat(low, " 1 0 0\n"));
    for (const char* high : {"v 0 0 3", "v 1 0 3", "v 1 2 3", "v 0 2 3"})
        painted = replaced(painted, concat(high, "\n"), concat(high, " 0 0 0\n"));
    scratch.write("box.obj", painted);
    const Scene scene = must(read(replaced(row_model, "@", R"("pin": [{"colour": [1, 0, 0]}])")));
    for (const Piece& piece : scene.instances[0].asset->pieces) {
        EXPECT_EQ(piece.fixed, piece.pose.position.z < 1.5);
        EXPECT_TRUE(piece.mesh->colours.empty());
    }
}

TEST_F(Directed, AHeldModelBreaksOnCueAndResumesMidway) {
    const std::string members = replaced(row_model, "@", R"("position": [0, 5, 0], "hold": true)") + R"(, "events": [
        {"step": 1, "wind": {"velocity": [9, 0, 0], "gusts": 0.5}},
        {"step": 3, "break": {"of": "row", "in": {"box": [9, 30, 0.1]}, "to": [0, 0, 1.5], "duration": 0.2, "scatter": 1}}])";
    ScenePlayer player = start(members), resumed = start(members);
    must(resumed.resume(must(advance(player, 8).save())));
    EXPECT_EQ(advance(player, 12).world().state_hash(), advance(resumed, 12).world().state_hash());
    EXPECT_EQ(resumed.warnings(), std::vector<std::string>{});
    EXPECT_EQ(player.world().stats().broken_bonds, 6U);
    for (std::size_t i = 0; i < 12; ++i) {
        const Vec3 home = player.scene().instances[0].asset->pieces[i].pose.position + Vec3{0, 5, 0};
        EXPECT_EQ(length(centre_of_mass(player.world(), pieces_of(player)[i]) - home) < 1e-9, home.z > 1.5);
    }
}

TEST_F(Directed, AConcaveCutOutSlidesOutOfAWallThatIsCutAtRandom) {
    for (int seed = 1; seed <= 3; ++seed) {
        ScenePlayer player = start(
            concat(R"("models": [{"name": "wall", "file": "box.obj", "hold": true, "pieces": 25, "seed": )", seed, R"(,
            "cutout": {"outlines": [[[0, 0.7], [0.2, 0.2], [0.7, 0.2], [0.3, -0.1], [0.45, -0.6], [0, -0.3], [-0.45, -0.6], [-0.3, -0.1], [-0.7, 0.2], [-0.2, 0.2]]],
                       "position": [0, 1, 1.5], "rotation": [0, 90, 0]}}], "gravity": [0, 0, 0],
            "events": [{"step": 1, "break": "wall/cutout0"}, {"step": 1, "velocity": {"body": "wall/cutout0", "velocity": [6, 0, 0]}}])"));
        EXPECT_NEAR(centre_of_mass(advance(player, 15).world(), pieces_of(player).back()).x, 2, 0.1);
    }
}

TEST_F(Directed, ACueActsOnTheEndOfADestructibleThatItsRegionReaches) {
    const auto is_at_end = [](Vec3 place) { return place.x > 1 && place.y > 1; };
    for (const std::string kind : {R"("fixed": true)", R"("hold": true)", R"("fixed": false)"}) {
        for (const std::string action : {"break", "remove"}) {
            const std::string members = concat(
                R"("bodies": [{"name": "wall", "box": [4, 2, 0.5], "position": [0, 1, 0], "destructible": {"max_pieces": 30}, )",
                kind, R"(}], "events": [{"step": 2, ")", action,
                R"(": {"in": {"box": [1, 1, 1], "position": [1.5, 1.5, 0]}}},
                {"step": 6, "remove": "wall"}])");
            ScenePlayer player = start(members), resumed = start(members);
            const World& world = advance(player, 2).world();
            double mass = 0;
            for (const BodyId piece : world.bodies()) {
                const bool is_bonded = std::ranges::any_of(must(world.bonds(piece)),
                                                           [&](BondId bond) { return !world.state(bond)->broken; });
                EXPECT_NE(is_bonded, is_at_end(centre_of_mass(world, piece))) << kind << action;
                EXPECT_LT(length(world.state(piece)->velocity), 0.2);
                mass += world.info(piece)->mass.mass;
            }
            EXPECT_NEAR(mass / materials::stone.density, action == "break" ? 4 : 3.5, action == "break" ? 1e-9 : 0.2);
            must(resumed.resume(must(player.save())));
            EXPECT_EQ(advance(player, 3).world().state_hash(), advance(resumed, 3).world().state_hash());
            EXPECT_EQ(advance(resumed, 1).piece_count(), 0U);
            EXPECT_EQ(player.warnings(), std::vector<std::string>{});
        }
    }
}

TEST_F(Directed, ADestructibleStaysWholeUntilATravellingRegionWeakensIt) {
    ScenePlayer player = start(
        R"("bodies": [{"name": "beam", "box": [3, 0.2, 0.3], "position": [0, 1.1, 0], "destructible": {"max_pieces": 12}},
        {"box": [0.3, 1, 0.4], "position": [-1.3, 0.5, 0], "fixed": true}, {"box": [0.3, 1, 0.4], "position": [1.3, 0.5, 0], "fixed": true}],
        "events": [{"step": 1, "weaken": {"of": "beam", "in": {"sphere": 0.5, "position": [0, 3.1, 0]}, "to": [0, 1.1, 0], "duration": 0.2, "factor": 0.001}}])");
    EXPECT_TRUE(advance(player, 8).world().contains(player.find("beam")->body));
    const World& world = advance(player, 40).world();
    EXPECT_LT(range_of(world.bodies(), [&](BodyId body) { return centre_of_mass(world, body).y; }).first, 0.3);
    EXPECT_EQ(player.warnings(), std::vector<std::string>{});
}

TEST_F(Directed, ABuildingsPartsGoByTheirKeysUnderEitherRule) {
    for (const std::string action : {"remove", "break"}) {
        for (const std::string rule : {"false", "true"}) {
            if (action == "break" && rule == "true") continue;
            ScenePlayer player =
                start(concat(R"("buildings": [{"name": "hut", "heading": 30, "position": [4, 0, 1], "true_loads": )",
                             rule, R"(, "parts": [
                {"key": "base", "box": [2, 0.2, 2], "position": [1, 0.1, 0], "anchor": true},
                {"key": "wall/0", "box": [1, 2, 0.2], "position": [1, 1.2, 0], "rests_on": ["base"]},
                {"key": "roof", "box": [1, 0.2, 1], "position": [1, 2.3, 0], "rests_on": ["wall/0"]}]}],
                "events": [{"step": 2, ")",
                             action, R"(": "hut/wall"}])"));
            const World& world = advance(player, 90).world();
            // What was broken may still lie in a pile.
            for (const BodyId body : world.bodies())
                EXPECT_LT(centre_of_mass(world, body).y, action == "break" ? 2.25 : 1);
            if (rule == "false") expect_parts(player.report(), {R"("wall/0": "gone")", R"("roof": "gone")"});
            expect_parts(player.report(), {R"("base": "intact")"});
        }
    }
    expect_refusal(read(R"("buildings": [{"name": "hut"}], "events": [{"step": 1, "remove": "hut/storey9"}])"),
                   {"unknown name"});
}

TEST_F(Directed, AMisspeltPartIsNotTakenForTheWholeModel) {
    const std::string model = R"("models": [{"name": "urn", "file": "box.obj", "pieces": 3)";
    const std::string cue = R"(}], "events": [{"step": 1, "remove": "urn/cutuot0"}])";
    expect_refusal(read(model + cue), {"go by their numbers, below 3"});
    expect_refusal(read(model + R"(, "cutout": {"outlines": [[[-9, -9], [9, -9], [0, 9]]]})" + cue),
                   {R"(did you mean "urn/cutout0")"});
}

TEST_F(Directed, WeakeningScalesThresholdsUnderTheExactRuleOnceAndIsSaved) {
    // Stone cracks at 300, is breached at 800 and gone at 1,700, each give or take a fifth.
    for (const auto& [factor, energy, state] :
         std::vector<std::tuple<double, int, std::string>>{{1, 220, "intact"},
                                                           {0.5, 220, "cracked"},
                                                           {0.2, 220, "breached"},
                                                           {0.1, 220, "gone"},
                                                           {10, 2200, "intact"}}) {
        const std::string scene = concat(R"("buildings": [{"name": "hut", "parts": [
            {"key": "base", "box": [4, 0.2, 2], "position": [0, 0.1, 0], "anchor": true, "indestructible": true},
            {"key": "left", "box": [1, 2, 0.2], "position": [-1, 1.2, 0], "material": "stone", "rests_on": ["base"]},
            {"key": "right", "box": [1, 2, 0.2], "position": [1, 1.2, 0], "material": "stone", "rests_on": ["base"]}]}],
            "events": [{"step": 1, "weaken": {"in": {"box": [1, 1, 1], "position": [-2, 1.2, 0]}, "to": [-1, 1.2, 0],
                                              "duration": 0.1, "factor": )",
                                         factor, R"(}},
                       {"step": 10, "damage": {"position": [0, 1, 0], "radius": 400, "energy": )",
                                         energy, R"(}},
                       {"step": 11, "remove": "hut/left"}])");
        ScenePlayer first = start(scene), resumed = start(scene);
        expect_parts(advance(first, 8).report(), {R"("left": "intact")"});
        must(resumed.resume(must(first.save())));
        expect_parts(advance(resumed, 2).report(),
                     {concat(R"("left": ")", state), energy == 220 ? R"("right": "intact")" : R"("right": "gone")"});
        expect_parts(advance(resumed, 1).report(), {R"("left": "gone")"});
    }
}

TEST_F(Directed, FieldsFollowTheirClosedForms) {
    ScenePlayer player = start(R"("gravity": [0, 0, 0], "ground": false, "bodies": [
        {"name": "ball", "sphere": 0.5, "mass": 2}, {"name": "sheltered", "sphere": 0.4, "mass": 2, "position": [0.7, 9, 0]},
        {"box": [0.2, 3, 3], "position": [0, 9, 0], "fixed": true},
        {"name": "plate", "box": [0.02, 2, 1], "mass": 50, "position": [0, -9, 0]},
        {"name": "spinner", "sphere": 1, "position": [0, 0, 20], "velocity": [3, 0, 0], "angular_velocity": [0, 5, 0]},
        {"name": "pushed", "sphere": 1, "position": [0, 0, 40]}],
        "events": [{"time": 0, "wind": {"velocity": [10, 0, 0], "in": {"box": [40, 40, 10]}}, "drag": {"of": "spinner", "rate": 2},
                    "force": {"of": "pushed", "acceleration": [0, 4, 0], "radial": 2, "vortex": 6, "centre": [0, 0, -1e5], "duration": 0.5}}])");
    advance(player, 60);
    const auto speed_in_wind = [](double drag_area, double mass) {
        return 10 - 10 / (1 + 1.225 / 2 * drag_area / mass * 10);
    };
    EXPECT_NEAR(state_of(player, "ball").velocity.x, speed_in_wind(0.47 * pi / 4, 2), 1e-3);
    EXPECT_NEAR(state_of(player, "plate").velocity.x, speed_in_wind(1.1 * 2, 50), 1e-3);
    EXPECT_EQ(state_of(player, "sheltered").velocity, Vec3{});
    EXPECT_NEAR(state_of(player, "spinner").velocity.x, 3 * std::exp(-2), 1e-3);
    EXPECT_NEAR(state_of(player, "spinner").angular_velocity.y, 5 * std::exp(-2), 1e-3);
    EXPECT_TRUE(test::near(state_of(player, "pushed").velocity, {3, 2, 1}, 1e-3));
}

/// The crane's jib turns about y from -55° to 10°, between 0.4 and 3.2 s, on a cubic that starts and ends at rest.
Quat slew_at(double time) {
    const double t = std::clamp((time - 0.4) / 2.8, 0.0, 1.0), share = t * t * (3 - 2 * t);
    const Quat from = rotation_in_degrees({0, -55, 0}), to = rotation_in_degrees({0, 10, 0});
    return normalized(Quat{0, from.y + (to.y - from.y) * share, 0, from.w + (to.w - from.w) * share});
}

TEST_F(Directed, CollidersModelsAndBodiesFollowANodeAndKeepItsSpeedWhenReleased) {
    ScenePlayer player = start(R"("gravity": [0, 0, 0], "models": [
        {"name": "jib", "file": "crane.gltf", "node": "Jib", "pieces": 3, "size": 6.5, "position": [50, 0, 0], "animation": true},
        {"name": "crane", "file": "crane.gltf", "collider": true, "animation": {"start": 0.5}}],
        "bodies": [{"name": "tip", "sphere": 0.1, "position": [0, 3, -10], "animation": {"file": "crane.gltf", "node": "Slew"}}],
        "events": [{"time": 2, "release": "jib"}])");
    const Vec3 home = player.scene().instances[0].asset->pieces[0].pose.position;
    const auto piece_at = [&](double time) { return Vec3{50, 0, 0} + slew_at(time) * home; };
    for (const double time : {1.0, 2.0}) {
        advance(player, 60);
        EXPECT_TRUE(test::near(state_of(player, "tip").position, slew_at(time) * Vec3{0, 15.3, -10}, 1e-3));
        EXPECT_TRUE(test::near(state_of(player, "crane/Jib").rotation * Vec3{0, 0, 1},
                               slew_at(time - 0.5) * Vec3{0, 0, 1}, 1e-4));
        EXPECT_TRUE(test::near(centre_of_mass(player.world(), pieces_of(player)[0]), piece_at(time), 1e-3));
    }
    const World& world = advance(player, 1).world();
    EXPECT_EQ(world.info(player.find("crane/Mast")->body)->motion, Motion::fixed);
    EXPECT_TRUE(
        test::near(world.state(pieces_of(player)[0])->velocity, (piece_at(2) - piece_at(2 - 1.0 / 60)) * 60.0, 0.03));
    EXPECT_EQ(world.info(pieces_of(player)[0])->motion, Motion::dynamic);
}

TEST_F(Directed, KeysDriveABodyIntoWhatItPushes) {
    ScenePlayer player = start(R"("bodies": [{"name": "crate", "box": [1, 1, 1], "position": [2, 0.5, 0]},
        {"name": "ram", "box": [1, 0.8, 1], "position": [0, 0.5, 0], "animation": {"keys": [{"time": 0}, {"time": 2, "position": [2, 0.5, 0]}]}}])");
    EXPECT_NEAR(state_of(advance(player, 150), "ram").position.x, 2, 1e-4);
    EXPECT_NEAR(state_of(player, "crate").position.x, 3.08, 0.05);
}

TEST_F(Directed, FaultsAndIdleCuesAreNamed) {
    const auto event = [&](const std::string& action) {
        return concat(replaced(row_model, "@", ""), R"(, "events": [{"step": 1, )", action, "}]");
    };
    for (const auto& [members, cause] : std::vector<std::array<std::string, 2>>{
             {event(R"("break": {"of": "rwo"})"), "did you mean \"row\""},
             {event(R"("break": {"in": {"plane": true}})"), "plane"},
             {event(R"("break": {"in": {"sphere": 1}, "to": [1, 1, 1]})"), "duration"},
             {event(R"("weaken": {"factor": 0})"), "factor"},
             {event(R"("force": {"of": "row"})"), "acceleration"},
             {replaced(row_model, "@", R"("pin": [{"colour": [1, 0, 0]}])"), "no vertex colours"},
             {replaced(row_model, "@", R"("fill": "building", "size": 1)"), "no room"},
             {replaced(row_model, "@", R"("animation": true)"), ".gltf"},
             {R"("models": [{"file": "crane.gltf", "animation": true}])", "do not all move together"},
             {R"("models": [{"file": "crane.gltf", "node": "Jbi"}])", "did you mean \"Jib\""},
             {R"("models": [{"file": "crane.gltf", "collider": true, "animation": {"clip": "Swnig"}}])",
              "did you mean \"Swing\""}}) {
        expect_refusal(read(members), {cause});
    }
    for (const auto& [action, cause] :
         {std::pair{R"("release": "row")", "not held"}, {R"("remove": {"in": {"sphere": 0.1}})", "no piece"}}) {
        ScenePlayer player = start(event(action));
        ASSERT_EQ(advance(player, 1).warnings().size(), 1U);
        expect_parts(player.warnings()[0], {cause});
    }
}

TEST(SlowRecipes, TheQuakeLeavesNoRoofStandingOnAPost) {
    ScenePlayer player =
        must(ScenePlayer::create(must(load_scene(source_folder() / "scenes/recipes/earthquake.json"))));
    const World& world = player.world();
    const auto height_of_roof = [&] {
        const auto tiles = filtered(
            world.bodies(), [&](BodyId body) { return must(world.info(body)).material->kind == MaterialKind::tile; });
        return sum_of(tiles, [&](BodyId tile) { return must(world.state(tile)).position.y; }) / double(tiles.size());
    };
    for (int step = 0; step < 30; ++step) must(player.step());
    EXPECT_EQ(world.stats().broken_bonds, 0U);
    const double standing = height_of_roof();
    for (int step = 0; step < 660; ++step) must(player.step());
    EXPECT_LT(height_of_roof(), standing / 2);
}

TEST(Recipes, TheManualShowsEachFileAsItIs) {
    const std::string page(as_text(read_file(source_folder() / "docs/recipes.md")));
    for (const char* name : {"demolition", "wrecking-ball", "bullet", "earthquake", "statue"}) {
        const auto path = source_folder() / "scenes/recipes" / concat(name, ".json");
        EXPECT_NE(page.find(as_text(read_file(path))), std::string::npos) << name;
    }
}

} // namespace
} // namespace spall
