#include "core/algebra.h"
#include "core/random.h"
#include "geometry/shape_mesh.h"
#include "io/gltf/gltf_file.h"
#include "io/scratch.h"
#include "player/aiming.h"
#include "player/model_setup.h"
#include "player/standing.h"

namespace spall {
namespace {

Scene fixture() { return must(load_scene(source_folder() / "tests/io/fixtures/scene-v1.json")); }

ScenePlayer played(Scene scene, int steps) {
    ScenePlayer player = must(ScenePlayer::create(std::move(scene)));
    for (int step = 0; step < steps; ++step) require(player.step());
    return player;
}

struct Report : JsonDocument {
    explicit Report(const ScenePlayer& player) : JsonDocument(player.report(), "report") {}
    Report(const std::string& scene, int steps) : Report(played(must(parse_scene(scene)), steps)) {}
    Json operator[](std::string_view key) const { return root()[key]; }
};

TEST(SceneFile, OpensVersionOne) {
    const Scene scene = fixture();
    EXPECT_EQ(scene.world.dt, 0.02);
    EXPECT_FALSE(scene.world.sleep);
    ASSERT_EQ(scene.bodies.size(), 6U);
    EXPECT_TRUE(scene.bodies[1].def.material == (Material{.density = 2000, .friction = 0.1, .tensile_strength = 3e6}));
    EXPECT_TRUE(scene.bodies[2].def.material == materials::steel);
    EXPECT_TRUE(scene.bodies[5].def.material == materials::stone);
    EXPECT_EQ(scene.bodies[4].def.motion, Motion::kinematic);
}

TEST(SceneFile, TakesCommentsTrailingCommasAndAByteOrderMark) {
    const Scene scene = must(parse_scene(
        "\xEF\xBB\xBF{ // a \"scene\"\r\n\"bodies\": [{\"name\": \"a//b,]\", /* , */ \"sphere\": 1,},], }"));
    EXPECT_EQ(scene.bodies.at(0).name, "a//b,]");
    EXPECT_TRUE(parse_scene("{}"));
}

TEST(SceneFile, NamesThePlaceAndCauseOfEachFault) {
    const auto body = [](const std::string& members) {
        return parse_scene("{\"bodies\": [\n  {" + members + "}]}", "s.json");
    };
    expect_refusal(body(R"("sphere": 1, "postion": [0, 0, 0])"),
                   {"s.json:2:17: bodies[0].postion", "did you mean \"position\"?"});
    expect_refusal(body(R"("sphere": 1, "material": "conkrete")"),
                   {"bodies[0].material", "did you mean \"concrete\"?"});
    expect_refusal(body(R"("sphere": "1")"), {"bodies[0].sphere", "expected a number"});
    expect_refusal(body(R"("sphere": 1, "sphere": 2)"), {"given twice"});
    expect_refusal(body(R"("sphere": 1, "box": [1, 1, 1])"), {"two shapes"});
    expect_refusal(body(R"("name": "x")"), {"bodies[0]", "no shape"});
    expect_refusal(body(R"("box": [1, 0, 1])"), {"bodies[0].box", "greater than 0"});
    expect_refusal(body(R"("box": [1, 1])"), {"expected 3 numbers"});
    expect_refusal(body(R"("sphere": 1, "rotation": [0, 0, 0, 0])"), {"bodies[0].rotation", "length 1"});
    expect_refusal(body(R"("sphere": 1, "position": [1e300, 0, 0])"), {"bodies[0].position", "limit"});
    expect_refusal(body(R"("sphere": 1e999)"), {"s.json:2:", "overflow"});
    expect_refusal(body(R"("sphere": NaN)"), {"s.json:2:14", "must be finite"});
    expect_refusal(body(R"("name": "a", "sphere": 1}, {"name": "a", "sphere": 1)"), {"bodies[1].name", "taken"});
    expect_refusal(parse_scene(R"({"gravty": [0, 0, 0]})"), {"did you mean \"gravity\"?"});
    expect_refusal(parse_scene(R"({"version": 2, "new": 1})"), {"version", "newer Spall"});
    expect_refusal(parse_scene(R"({"dt": null})"), {"dt", "is null"});
    expect_refusal(parse_scene(R"({"dt": 0})"), {"dt", "greater than 0"});
    expect_refusal(parse_scene(R"({"materials": {"a": {"base": "b"}, "b": {"base": "a"}}})"), {"base", "circle"});
    expect_refusal(parse_scene(R"({"materials": {"a": {"density": -1}}})"), {"materials.a.density"});
    expect_refusal(parse_scene(R"({"events": [{"step": 0, "gravity": [0, 0, 0]}]})"),
                   {"events[0].step", "first step is 1"});
    expect_refusal(parse_scene(R"({"events": [{"step": 1, "remove": "ghost"}]})"), {"events[0].remove", "ghost"});
    expect_refusal(parse_scene("[]"), {"expected an object"});
    expect_refusal(parse_scene(""), {"empty"});
    expect_refusal(
        ScenePlayer::create(must(body(R"("sphere": 1}, {"hull": [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]])"))),
        {"s.json:2:", "bodies[1]"});
    expect_refusal(load_scene("chimny"), {"did you mean \"chimney\"?"});
}

TEST(SceneFile, TheSchemaHasEveryKeyThatTheReaderKnows) {
    const JsonDocument schema(as_text(read_file(source_folder() / "docs/scene.schema.json")), "schema");
    // A key that is like no other makes the reader list all that it knows.
    const auto expect_listed = [](const std::string& scene, const Json& described) {
        std::string message = parse_scene(replaced(scene, "@", R"({"zzzzzzzzzzzz": 0})")).error().message + ", ";
        ASSERT_NE(message.find("Known: "), std::string::npos) << message;
        message.erase(0, message.find("Known: ") + 7);
        for (; !message.empty(); message.erase(0, message.find(", ") + 2)) {
            const std::string key = message.substr(0, message.find(", "));
            EXPECT_TRUE(described["properties"][key]) << "the schema lacks " << key << " in " << scene;
        }
    };
    expect_listed("@", schema.root());
    expect_listed(R"({"materials": {"a": @}})", schema.root()["$defs"]["material"]);
    for (const Json& section : schema.root()["properties"].members()) {
        if (section["items"]["properties"]) expect_listed(concat("{\"", section.key(), "\": [@]}"), section["items"]);
    }
}

TEST(SceneFile, DamagedTextGivesASceneOrARefusal) {
    const std::string whole(as_text(read_file(source_folder() / "tests/io/fixtures/scene-v1.json")));
    Random random(3);
    int refused = 0;
    for (int trial = 0; trial < 1000; ++trial) {
        std::string text = whole;
        const std::uint32_t place = random.below(static_cast<std::uint32_t>(text.size()));
        text[place] = "0-e9[]{},\"/*\\\xFF"[random.below(15)];
        const auto scene = parse_scene(text);
        if (!scene) expect_refusal(scene, {"scene:"}), ++refused;
    }
    EXPECT_GT(refused, 500);
}

TEST(SceneFile, CutsAModelBesideItToSizeAndSharesTheCut) {
    const Scratch scratch;
    scratch.write("models/box.obj", box_obj);
    const std::string entry = R"("file": "models\\box.obj", "pieces": 8, "size": 1.5, "material": "glass")";
    const Scene scene = must(load_scene(scratch.write(
        "scene.json", concat(R"({"models": [{"name": "a", )", entry, R"(}, {"position": [5, 0, 0], )", entry, "}]}"))));
    EXPECT_EQ(scene.instances[0].asset, scene.instances[1].asset);
    const Report report(played(scene, 0));
    EXPECT_EQ(report["piece_count"].whole(), 16U);
    EXPECT_NEAR(report["instances"]["a"]["mass"].number(), 6.0 / 8 * materials::glass.density, 1e-3);
    expect_refusal(load_scene(scratch.write("bad.json", R"({"models": [{"file": "lost.obj"}]})")),
                   {"bad.json:1:14: models[0].file", "lost.obj"});
}

TEST(SceneFile, ResizesAFracturedModelWithoutCuttingIt) {
    const Scratch scratch;
    const Asset cut = must(fracture(shape_mesh(Box{}), {.pieces = 5}));
    require(save_asset(cut, scratch.path / "cut.glb"));
    const Scene scene = must(
        load_scene(scratch.write("scene.json", R"({"models": [{"file": "cut.glb", "size": 2, "material": "ice"}]})")));
    const Asset& loaded = *scene.instances[0].asset;
    ASSERT_EQ(loaded.pieces.size(), cut.pieces.size());
    EXPECT_NEAR(outline_of(loaded).mass.mass / materials::ice.density, 8, 1e-4);
    EXPECT_NEAR(loaded.bonds[0].patch.area / cut.bonds[0].patch.area, 4, 1e-4);
}

TEST(SceneReport, GivesBondLoadsAboutEachBodysPosition) {
    const Report report(played(fixture(), 10));
    constexpr double weight = 2000 * 0.5 * 10;
    const Json footing = report["bodies"]["footing"], arm = report["bodies"]["arm"];
    EXPECT_LT(length(footing["bond_force"].vector() - Vec3{0, -weight, 0}), 0.01 * weight);
    EXPECT_LT(length(footing["bond_torque"].vector() - Vec3{0, 0, -1.5 * weight}), 0.01 * weight);
    EXPECT_LT(length(arm["bond_force"].vector() - Vec3{0, weight, 0}), 0.01 * weight);
    EXPECT_LT(length(arm["bond_torque"].vector()), 0.01 * weight);
    EXPECT_NEAR(report["joints"]["cord"]["force"].vector().y, 40, 0.4);
    EXPECT_NEAR(report["bodies"]["lift"]["position"].vector().y, 1.2, 1e-6);
    EXPECT_EQ(report["steps"].whole(), 10U);
    EXPECT_EQ(report["backend"].text(), "cpu");
    EXPECT_EQ(report["bond_count"].whole(), 1U);
}

TEST(SceneReport, LeavesOutBallsAndWhatWasRemoved) {
    EXPECT_EQ(Report(played(fixture(), 39))["piece_count"].whole(), 6U);
    const Report report(played(fixture(), 40));
    EXPECT_EQ(report["piece_count"].whole(), 5U);
    EXPECT_FALSE(report["bodies"]["footing"]);
}

TEST(SceneEvents, ActBeforeTheirStep) {
    const std::string scene = R"({"gravity": [0, 0, 0], "dt": 0.01, "sleep": false, "ground": false,
        "bodies": [{"name": "a", "sphere": 1, "mass": 2}],
        "events": [{"step": 3, "gravity": [0, -10, 0]}, {"step": 1, "impulse": {"body": "a", "impulse": [6, 0, 0]}},
                   {"step": 5, "velocity": {"body": "a", "velocity": [0, 0, 1]}},
                   {"step": 6, "remove": "a"}, {"step": 7, "remove": "a"}]})";
    const auto velocity = [&](int steps) { return Report(scene, steps)["bodies"]["a"]["velocity"].vector(); };
    EXPECT_LT(length(velocity(2) - Vec3{3, 0, 0}), 1e-5);
    EXPECT_LT(length(velocity(3) - Vec3{3, -0.1, 0}), 1e-5);
    EXPECT_LT(length(velocity(5) - Vec3{0, -0.1, 1}), 1e-5);
    EXPECT_EQ(Report(scene, 7)["piece_count"].whole(), 0U);
}

TEST(SceneEvents, BreakWeldsAndExplode) {
    const std::string scene = R"({"bodies": [{"name": "a", "box": [1, 1, 1], "position": [0, 0.5, 0], "fixed": true},
                                             {"name": "b", "box": [1, 1, 1], "position": [0, 1.5, 0], "mass": 10}],
        "bonds": [{"name": "weld", "a": "a", "b": "b", "weld": {"break_force": 1e6}}],
        "events": [{"step": 2, "break": "b"}, {"step": 3, "explode": {"position": [-2, 1.5, 0]}}]})";
    EXPECT_FALSE(Report(scene, 1)["bonds"]["weld"]["broken"].boolean());
    const Report report(scene, 3);
    EXPECT_TRUE(report["bonds"]["weld"]["broken"].boolean());
    EXPECT_GT(report["bodies"]["b"]["velocity"].vector().x, 1);
}

TEST(SceneFile, ADestructibleBodyOrModelStaysWholeUntilItsImpact) {
    const Scratch scratch;
    scratch.write("box.obj", box_obj);
    const Scene scene = must(load_scene(scratch.write("scene.json", R"({
        "bodies": [{"name": "pane", "box": [1, 0.02, 1], "position": [5, 0.01, 0], "material": "glass", "destructible": true}],
        "models": [{"name": "block", "file": "box.obj", "size": 0.3, "material": "ice", "destructible": {"max_pieces": 10}}],
        "events": [{"step": 3, "impact": {"body": "block", "point": [0.05, 0.1, 0.3], "impulse": [0, 0, -100]}}]})")));
    EXPECT_EQ(played(scene, 2).piece_count(), 2U);
    const Report report(played(scene, 4));
    EXPECT_GT(report["piece_count"].whole(), 3U);
    EXPECT_TRUE(report["bodies"]["pane"]);
}

TEST(SceneFile, BuildsStructuresToSizeAndRemovesTheirPieces) {
    const std::string scene =
        R"({"structures": [{"name": "stack", "kind": "Chimney", "courses": 3}], "events": [{"step": 1, "remove": "stack/9"}]})";
    const std::uint64_t pieces = Report(scene, 0)["instances"]["stack"]["piece_count"].whole();
    EXPECT_LT(pieces, 40U);
    EXPECT_EQ(Report(scene, 1)["piece_count"].whole(), pieces - 1);
    expect_refusal(parse_scene(replaced(scene, "courses", "height")), {"structures[0].height", "courses"});
}

/// The value of a node's channel at a time, as a glTF player would find it.
std::vector<double> sampled(GltfFile& file, std::size_t node, std::string_view path, double time) {
    const Json clip = file.root()["animations"].at(0);
    for (const Json& channel : clip["channels"].elements()) {
        if (channel["target"]["node"].whole() != node || channel["target"]["path"].text() != path) continue;
        const Json sampler = clip["samplers"].at(channel["sampler"]);
        const Table times = file.accessor(sampler["input"]), values = file.accessor(sampler["output"]);
        std::size_t key = 0;
        while (key + 1 < times.rows() && times.values[key + 1] <= time + 1e-6) ++key;
        const std::size_t next = std::min(key + 1, times.rows() - 1);
        const bool holds = next == key || sampler["interpolation"].text() == "STEP";
        const double share = holds ? 0 : (time - times.values[key]) / (times.values[next] - times.values[key]);
        std::vector<double> value(values.width);
        for (std::size_t i = 0; i < values.width; ++i) {
            value[i] =
                (1 - share) * values.values[key * values.width + i] + share * values.values[next * values.width + i];
        }
        return value;
    }
    return {};
}

TEST(Animation, MatchesTheRunAtEveryStepAndShowsBodiesOnlyWhileTheyExist) {
    ScenePlayer player = played(fixture(), 0);
    AnimationRecorder recorder(player);
    std::vector<BodyState> arm;
    for (int step = 1; step <= 60; ++step) {
        require(player.step());
        recorder.record();
        arm.push_back(must(player.world().state(player.find("arm")->body)));
    }
    const Bytes glb = must(recorder.encode({.tolerance = 0}));
    const ModelFolder nowhere({}, {});
    GltfFile file(glb, "animation", nowhere);
    EXPECT_EQ(file.root()["animations"].size(), 1U);
    EXPECT_EQ(file.root()["nodes"].at(1)["name"].text(), "arm");
    for (int step = 1; step <= 60; ++step) {
        const auto position = sampled(file, 1, "translation", step * 0.02),
                   rotation = sampled(file, 1, "rotation", step * 0.02);
        EXPECT_LT(length(Vec3{position[0], position[1], position[2]} - arm[step - 1].position), 1e-5);
        EXPECT_NEAR(rotation[2], arm[step - 1].rotation.z, 1e-5);
        EXPECT_EQ(sampled(file, 0, "scale", step * 0.02).at(0), step < 40 ? 1 : 0);
        EXPECT_EQ(sampled(file, 6, "scale", step * 0.02).at(0), step < 30 ? 0 : 1);
    }
    const Json still = file.root()["animations"].at(0)["samplers"].at(0);
    EXPECT_EQ(file.accessor(still["input"]).rows(), 2U);
    EXPECT_EQ(must(decode_gltf(glb)).asset->pieces.size(), 6U);
}

std::shared_ptr<const Asset> one_piece(Shape shape, Quat rotation = {}) {
    return std::make_shared<const Asset>(
        Asset{{materials::stone}, {Piece{.shape = std::move(shape), .pose = {{3, 4, 5}, rotation}}}, {}});
}

TEST(Standing, KeepsAModelsOwnUpOrElseTakesZ) {
    const auto up_of = [](const Shape& shape) {
        return inverse(must(standing_scene(one_piece(shape))).instances[0].def.rotation) * Vec3{0, 1, 0};
    };
    EXPECT_NEAR(up_of(Box{{0.2, 1, 0.2}}).y, 1, 1e-9);
    EXPECT_NEAR(up_of(Hull{{{0, -1, 0}, {1, 1, 0}, {-1, 1, 0}, {0, 0, 2}}}).z, 1, 1e-9);
    EXPECT_NEAR(std::abs(up_of(Box{{1, 1, 0.005}}).z), 1, 1e-9);
}

TEST(Standing, KeepsABaseThatIsOnlyNearlyFlat) {
    for (const double drop : {2e-5, 4e-5, 7e-5, 1e-4, 3e-4}) {
        Hull house;
        for (int i = 0; i < 8; ++i) house.points.push_back({i & 1 ? 0.6 : -0.6, i & 2 ? 1.5 : 0, i & 4 ? 0.6 : -0.6});
        // A doorstep, a hair lower than the floor.
        for (int i = 0; i < 4; ++i) house.points.push_back({i & 1 ? -0.25 : -0.55, -drop, i & 2 ? 0.65 : 0.47});
        EXPECT_NEAR((must(standing_scene(one_piece(house))).instances[0].def.rotation * Vec3{0, 1, 0}).y, 1, 1e-6)
            << drop;
    }
}

TEST(Standing, AnyHullStaysWhereItIsPut) {
    Random random(9);
    for (int trial = 0; trial < 12; ++trial) {
        Hull hull;
        for (int i = 0; i < 9; ++i) hull.points.push_back(random.in_box({}, {0.3, 1, 0.5}));
        const Scene scene = must(standing_scene(one_piece(hull, random.rotation())));
        const Vec3 start = Pose{scene.instances[0].def.position, scene.instances[0].def.rotation} * Vec3{3, 4, 5};
        const ScenePlayer player = played(scene, 60);
        EXPECT_LT(length(must(player.world().state(player.world().bodies()[0])).position - start), 5e-3) << trial;
    }
}

TEST(Standing, ALoosePartDoesNotDragTheModelIntoTheGround) {
    const Asset asset{{materials::stone},
                      {Piece{.shape = Box{{0.1, 0.1, 0.1}}, .pose = {{0, 0.7, 0}}}, Piece{.shape = Box{{1, 1, 1}}}},
                      {}};
    EXPECT_NEAR(must(standing_scene(std::make_shared<const Asset>(asset))).instances[0].def.position.y, 0.5, 3e-3);
}

TEST(Aiming, FindsMaterialBesideAHole) {
    const Compound frame{{{Box{{1, 0.1, 0.3}}, {{0, 0.45, 0}, {}}},
                          {Box{{1, 0.1, 0.3}}, {{0, -0.45, 0}, {}}},
                          {Box{{0.1, 0.8, 0.3}}, {{0.45, 0, 0}, {}}},
                          {Box{{0.1, 0.8, 0.3}}, {{-0.45, 0, 0}, {}}}}};
    const Vec3 target = find_target(must(standing_scene(one_piece(frame))), {0, 0, -1});
    EXPECT_NEAR(target.z, 0.15, 1e-4);
    EXPECT_GE(std::max(std::abs(target.x), std::abs(target.y - 0.5)), 0.4);
}

} // namespace
} // namespace spall
