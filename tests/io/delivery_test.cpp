// The tidy GLB and retiming. The web tests and tests/delivery play each form in other people's programs.
#include "core/algebra.h"
#include "core/random.h"
#include "io/clip_player.h"
#include "io/scratch.h"
#include "io/take/frame_clock.h"

#include <set>

namespace spall {
namespace {

class Delivery : public testing::Test {
protected:
    void record(const std::string& members, int steps) {
        scratch.write("box.obj", box_obj);
        recorder.reset();
        player.emplace(must(ScenePlayer::create(must(load_scene(scratch.write("scene.json", "{" + members + "}"))))));
        recorder.emplace(*player);
        const std::vector<BodyId> bodies = player->world().bodies();
        poses.clear();
        for (int step = 0; step <= steps; ++step) {
            if (step > 0) must(player->step()), recorder->record();
            std::vector<Pose>& now = poses.emplace_back();
            for (const BodyId body : bodies) {
                const auto state = player->world().state(body);
                now.push_back(state ? Pose{state->position, state->rotation} : Pose{});
            }
        }
    }
    ClipPlayer& deliver(const DeliveryDef& def = {}) { return clip.emplace(must(recorder->encode(def))); }

    Scratch scratch;
    std::optional<ScenePlayer> player;
    std::optional<AnimationRecorder> recorder;
    std::vector<std::vector<Pose>> poses; ///< By step, of the bodies that were there at the start.
    std::optional<ClipPlayer> clip;
};

TEST_F(Delivery, EachObjectIsAParentAndEveryNameIsItsOwn) {
    record(R"("structures": [{"name": "wall", "kind": "brick-wall", "length": 1, "height": 0.5}],
        "buildings": [{"name": "shop", "storeys": 1, "width": 4, "depth": 4, "position": [20, 0, 0]}],
        "models": [{"name": "urn", "file": "box.obj", "pieces": 3, "position": [5, 0, 0], "material": "wood"}],
        "bodies": [{"name": "pane", "box": [1, 0.02, 1], "position": [-5, 0.01, 0], "material": "glass", "destructible": true},
                   {"name": "wall/brick", "sphere": 0.1, "position": [-9, 0.1, 0]}, {"name": "crane/hook", "sphere": 0.1, "position": [-9, 3, 0]}],
        "events": [{"step": 1, "impact": {"body": "pane", "point": [-5, 0.02, 0], "impulse": [0, -200, 0]}},
                   {"step": 1, "fire": {"from": [0, 9, 0]}}])",
           2);
    const Json root = deliver().root();
    std::map<std::string, std::string> parents;
    for (const Json& index : root["scenes"].at(0)["nodes"].elements()) {
        const Json parent = root["nodes"].at(index);
        for (const Json& child : parent["children"].elements())
            EXPECT_TRUE(parents.emplace(root["nodes"].at(child)["name"].text(), parent["name"].text()).second);
    }
    const std::map<std::string, std::string> expected{{"wall/footing", "wall"}, {"wall/brick_1", "wall"},
                                                      {"wall/brick", "bodies"}, {"urn/piece_2", "urn"},
                                                      {"pane", "pane_pieces"},  {"pane_pieces/piece_1", "pane_pieces"},
                                                      {"ball_0", "shots"},      {"crane/hook", "crane"}};
    for (const auto& [name, parent] : expected) EXPECT_EQ(parents[name], parent) << name;
    EXPECT_GT(std::ranges::count_if(parents, [](const auto& each) { return each.second == "shop"; }), 10);
    std::map<std::string, Json> materials;
    for (const Json& material : root["materials"].elements())
        EXPECT_TRUE(materials.emplace(material["name"].text(), material).second);
    for (const char* name : {"brick", "concrete", "wood", "wood_interior", "iron"})
        EXPECT_TRUE(materials.at(name)["pbrMetallicRoughness"]["baseColorTexture"]) << name;
    EXPECT_EQ(must(decode_gltf(clip->bytes)).asset->pieces.size(), player->piece_count() + 1);
}

TEST_F(Delivery, ThinnedKeysKeepEveryCornerWithinTheTolerance) {
    Random random(21);
    std::string bodies;
    for (int i = 0; i < 12; ++i) {
        const Vec3 size = Vec3{1, 0.6, 0.3} * random.uniform(0.3, 3), spin = random.direction() * double(i * i % 40);
        bodies += concat(R"({"box": )", to_json(size), R"(, "position": [)", 9 * i, R"(, 2, 0], "angular_velocity": )",
                         to_json(spin), "},");
    }
    record(R"("bodies": [)" + bodies + "]", 150);
    std::size_t last_size = SIZE_MAX;
    for (const double tolerance : {0.0, 0.0002, 0.001, 0.005}) {
        deliver({.tolerance = tolerance, .compact = true});
        double worst = 0;
        for (std::size_t node = 0; node < 12; ++node) {
            const Vec3 half = std::get<Box>(player->scene().bodies[node].def.shape).size * 0.5;
            for (int step = 0; step <= 150; ++step) {
                const Pose shown = clip->pose(node, step / 60.0);
                for (const Vec3 corner : {half, -half, scaled(half, {1, -1, 1}), scaled(half, {-1, 1, 1})})
                    worst = std::max(worst, length(shown * corner - poses[step][node] * corner));
            }
        }
        EXPECT_LT(worst, std::max(tolerance, 2e-5));
        EXPECT_LT(clip->bytes.size(), std::exchange(last_size, clip->bytes.size()));
    }
}

const std::string glass_and_stone = R"("models": [
    {"name": "glass", "file": "box.obj", "size": 0.6, "pieces": 12, "material": "glass", "position": [0, 0.5, 0]},
    {"name": "stone", "file": "box.obj", "size": 0.6, "pieces": 12, "position": [3, 0.5, 0]}],
    "gravity": [0, 0, 0], "events": [{"step": 10, "remove": "glass/0"}, {"step": 20, "remove": "stone/0"}])";

TEST_F(Delivery, FreshFacesShowOnlyOnceTheyCrackAndTheOutsideShowsOnce) {
    record(glass_and_stone, 25);
    const double outside = 2 * (0.2 * 0.4 + 0.4 * 0.6 + 0.6 * 0.2);
    for (const bool whole : {false, true}) {
        deliver({.whole = whole});
        for (const int step : {0, 9}) {
            EXPECT_EQ(clip->area_shown("glass/", step / 60.0, true), 0);
            EXPECT_EQ(clip->area_shown("stone/", step / 60.0, true) == 0, whole);
            for (const char* name : {"glass/", "stone/"})
                EXPECT_NEAR(clip->area_shown(name, step / 60.0, false), outside, 1e-5);
        }
        EXPECT_GT(clip->area_shown("glass/", 10 / 60.0, true), 0);
        EXPECT_GT(clip->area_shown("stone/", 20 / 60.0, true), 0);
        // The two are cut alike, and have lost the same piece. Only the glass around it has cracked.
        EXPECT_NEAR(clip->area_shown("glass/", 0.4, false), clip->area_shown("stone/", 0.4, false), 1e-5);
        EXPECT_LT(clip->area_shown("glass/", 0.4, true), clip->area_shown("stone/", 0.4, true));
    }
}

TEST_F(Delivery, BondedBlocksOfGlassHideTheFacesThatTheyShare) {
    record(R"("auto_bond": true, "bodies": [{"box": [1, 1, 1], "position": [0, 0.5, 0], "material": "glass"},
        {"box": [1, 1, 1], "position": [1, 0.5, 0], "material": "glass"}])",
           2);
    EXPECT_NEAR(deliver().area_shown("bod", 0, false), 10, 1e-5);
}

TEST_F(Delivery, AHoleShowsFromTheStepOfItsShot) {
    record(
        R"("bodies": [{"name": "pane", "box": [1, 1, 0.006], "position": [0, 1, 0], "material": "glass", "fixed": true,
        "destructible": true}], "events": [{"step": 3, "shoot": {"from": [0, 1, 3], "velocity": [0, 0, -360]}}])",
        4);
    deliver();
    for (int step = 0; step <= 4; ++step) {
        EXPECT_EQ(clip->scale(clip->node("pane"), step / 60.0), step < 3 ? 1 : 0);
        EXPECT_EQ(clip->scale(clip->node("pane_holed"), step / 60.0), step < 3 ? 0 : 1);
    }
    for (const Json& material : clip->root()["materials"].elements())
        EXPECT_EQ(material["name"].text().starts_with("glass"), material["name"].text() == "glass");
}

TEST_F(Delivery, ADentShowsFromTheStepOfItsBlow) {
    record(
        R"("bodies": [{"name": "ball", "sphere": 0.1, "position": [0, 1, 0], "material": "steel", "fixed": true, "destructible": true}],
        "events": [{"step": 2, "impact": {"body": "ball", "point": [0, 1.1, 0], "impulse": [0, -1500, 0]}}])",
        3);
    EXPECT_EQ(deliver().scale(clip->node("ball_holed"), 1 / 60.0), 0);
    EXPECT_EQ(clip->scale(clip->node("ball_holed"), 2 / 60.0), 1);
}

TEST_F(Delivery, TheSkinnedMeshHasNormalsThroughout) {
    record(
        R"("bodies": [{"sphere": 1}], "models": [{"file": "box.obj", "collider": true}, {"file": "box.obj", "pieces": 2}])",
        0);
    const ClipPlayer skinned(must(recorder->encode_skinned({.compact = true})));
    for (const Json& primitive : skinned.root()["meshes"].at(0)["primitives"].elements())
        EXPECT_TRUE(primitive["attributes"]["NORMAL"]);
}

TEST_F(Delivery, ASlackRopeHangsAsACatenaryUntilItIsRemoved) {
    // With c = 1, a span of 2 has a length of 2 sinh 1, and sags by cosh 1 - 1.
    record(concat(R"("bodies": [{"name": "post", "box": [1, 3, 1], "position": [1.5, 1.5, 0]}],
        "joints": [{"name": "line", "kind": "distance", "a": "post", "anchor": [1, 3, 0], "anchor_b": [-1, 3, 0], "upper": )",
                  2 * std::sinh(1.0), R"(}], "events": [{"step": 3, "remove": "line"}])"),
           4);
    deliver();
    for (int link = 0; link < 16; ++link) {
        const std::size_t node = clip->node(concat("line/link_", link));
        const Vec3 middle = clip->pose(node, 0).position;
        EXPECT_NEAR(std::sinh(middle.x), std::sinh(1.0) * (1 - (link + 0.5) / 8), 0.003);
        EXPECT_NEAR(middle.y, 3 + std::cosh(middle.x) - std::cosh(1.0), 0.004);
        EXPECT_EQ(clip->scale(node, 2 / 60.0), 1);
        EXPECT_EQ(clip->scale(node, 3 / 60.0), 0);
    }
}

TEST_F(Delivery, ARopeEndsAtItsAnchorOnABodyWhoseMassIsOffCentre) {
    record(R"("bodies": [{"name": "bob", "sphere": 0.1, "position": [3, 1, 0]},
        {"name": "jib", "compound": [{"box": [6, 0.2, 0.2], "position": [1, 5, 0]}], "hold": true}],
        "joints": [{"name": "line", "kind": "distance", "a": "bob", "b": "jib", "anchor": [3, 1, 0], "anchor_b": [3, 5, 0], "upper": 4}])",
           2);
    deliver();
    EXPECT_LT(length(clip->pose(clip->node("line/link_0"), 0).position - Vec3{3, 3, 0}), 1e-5);
}

TEST_F(Delivery, AHitIsAPointAtItsPlaceAndItsRetimedMoment) {
    record(R"("bodies": [{"sphere": 0.1, "position": [2, 1.1, 3], "material": {"base": "wood", "restitution": 0}}])",
           40);
    const Json root = deliver({.speed = {{0, 0.25}}}).root();
    const Json attributes =
        root["meshes"].at(root["nodes"].at(clip->node("hits"))["mesh"])["primitives"].at(0)["attributes"];
    EXPECT_LT(length(clip->file.accessor(attributes["POSITION"]).vector(0) - Vec3{2, 0, 3}), 0.08);
    EXPECT_NEAR(clip->file.accessor(attributes["_TIME"]).values[0], 4 * std::sqrt(2 / 9.81), 4 / 60.0);
    EXPECT_EQ(clip->file.accessor(attributes["_MATERIAL"]).values[0], double(MaterialKind::wood));
}

TEST_F(Delivery, SlowMotionShowsTheSameTakeAndTheTrueSenseOfAFastSpin) {
    // It makes two thirds of a turn in each step.
    record(
        R"("gravity": [0, 0, 0], "delivery": {"frame_rate": 25, "speed": [{"time": 0, "speed": 0.01}, {"time": 0.2, "speed": 0.05}]},
        "bodies": [{"sphere": 0.1, "position": [0, 5, 0], "velocity": [3, 0, 0], "angular_velocity": [0, 250, 0]}])",
        12);
    clip.emplace(must(recorder->encode()));
    const double ends = std::log(5.0) / 0.2;
    EXPECT_NEAR(clip->duration(), std::ceil(ends * 25) / 25, 1e-5);
    for (int frame = 0; frame < ends * 25; ++frame) {
        const double simulated = 0.05 * (std::exp(0.2 * frame / 25) - 1);
        const Vec3 wanted = Pose{{3 * simulated, 5, 0}, rotation_about({0, 1, 0}, 250 * simulated)} * Vec3{0.1, 0, 0};
        EXPECT_LT(length(clip->pose(0, frame / 25.0) * Vec3{0.1, 0, 0} - wanted), 0.002) << frame;
    }
}

TEST(FrameClock, AgreesWithANumericalIntegralOfAnyRamp) {
    Random random(4);
    for (int round = 0; round < 40; ++round) {
        DeliveryDef def{.frame_rate = random.uniform(10, 100)};
        for (double time = random.uniform(); time < 3; time += random.below(4) == 0 ? 0 : random.uniform())
            def.speed.push_back({time, round % 5 == 0 ? 0.5 : random.uniform(0.1, 3)});
        const auto speed_at = [&](double time) {
            const auto next = std::ranges::upper_bound(def.speed, time, {}, &SpeedKey::time);
            if (next == def.speed.begin() || next == def.speed.end())
                return (next == def.speed.end() ? next[-1] : *next).speed;
            return std::lerp(next[-1].speed, next->speed, (time - next[-1].time) / (next->time - next[-1].time));
        };
        const double start = random.uniform();
        const FrameClock clock(def, 0.01, start);
        double taken = 0;
        for (int i = 0; i < 30'000; ++i) taken += 1e-4 / speed_at(start + (i + 0.5) * 1e-4);
        EXPECT_NEAR(clock.time_of(300), taken, 2e-3);
        for (std::size_t frame = 0; frame < clock.frames_for(300); frame += 7)
            EXPECT_NEAR(clock.time_of(clock.step_at(frame)), double(frame) / *def.frame_rate, 1e-6);
    }
}

TEST_F(Delivery, UnsoundSettingsAreRefusedByName) {
    record(R"("bodies": [{"sphere": 0.1}])", 6);
    expect_refusal(recorder->encode({.frame_rate = 0}), {"frame rate"});
    expect_refusal(recorder->encode({.speed = {{0, 0}}}), {"speed"});
    expect_refusal(recorder->encode_usdz({.speed = {{2, 1}, {1, 1}}}), {"must rise"});
    expect_refusal(recorder->encode_skinned({.tolerance = std::nan("")}), {"tolerance"});
    expect_refusal(recorder->encode_vat({.frame_rate = 1e4, .speed = {{0, 1e-4}}}), {"frames", "limit"});
    expect_refusal(parse_scene(R"({"delivery": {"speed": [{"time": 2, "speed": 1}, {"time": 1, "speed": 1}]}})"),
                   {"delivery.speed[1].time"});
    expect_refusal(parse_scene(R"({"delivery": {"framerate": 24}})"), {"frame_rate"});
}

} // namespace
} // namespace spall
