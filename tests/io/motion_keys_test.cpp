// The keys of a scene that steer joints and rolling, and what a report says of solves and crushing.
#include "core/algebra.h"
#include "io/gltf/gltf_file.h"
#include "io/scratch.h"

#include <spall/fracture.h>

namespace spall {
namespace {

class SceneRun : public testing::Test {
protected:
    void start(const std::string& members) {
        player.emplace(must(ScenePlayer::create(must(parse_scene("{" + members + "}")))));
        EXPECT_EQ(player->warnings(), std::vector<std::string>{});
    }
    void run(int steps) {
        for (int step = 0; step < steps; ++step) must(player->step());
    }
    BodyState state(std::string_view name) const { return must(player->world().state(player->find(name)->body)); }
    Json report() { return document.emplace(player->report(), "report").root(); }

    std::optional<ScenePlayer> player;
    std::optional<JsonDocument> document;
};

double turn_about_y(Quat rotation) { return 2 * std::atan2(rotation.y, rotation.w); }

/// A rod that hangs from the origin, without gravity.
std::string rod(const std::string& motion, const std::string& joint) {
    return R"("gravity": [0, 0, 0], "ground": false,
        "bodies": [{"name": "rod", "box": [0.2, 1, 0.2], "position": [0, -0.5, 0], "mass": 2, )" +
           motion + R"(}], "joints": [{"name": "pin", "a": "rod", "anchor": [0, 0, 0], "axis": [0, 1, 0], )" + joint +
           "}]";
}

TEST_F(SceneRun, RollingResistanceSlowsABallAsItsTorqueSays) {
    start(R"("ground_material": {"rolling_resistance": 0}, "bodies": [{"name": "ball", "sphere": 0.5,
        "position": [0, 0.5, 0], "velocity": [2, 0, 0], "angular_velocity": [0, 0, -4],
        "material": {"base": "steel", "rolling_resistance": 0.1}}])");
    run(60);
    EXPECT_NEAR(state("ball").velocity.x, 2 - 0.1 * 9.81 * 5 / 7, 0.02);
}

TEST_F(SceneRun, AFracturedFileKeepsItsRollingResistance) {
    const Scratch scratch;
    const Model box = must(load_model(scratch.write("box.obj", box_obj)));
    Material sticky = materials::stone;
    sticky.rolling_resistance = 3;
    must(save_asset(must(fracture(box.mesh, {.pieces = 2, .material = sticky})), scratch.path / "cut.glb"));
    EXPECT_EQ(must(load_model(scratch.path / "cut.glb")).asset->materials.at(0).rolling_resistance, 3);
}

TEST_F(SceneRun, SwingBoundsTheTiltOfABallJoint) {
    start(rod(R"("velocity": [0.5, 0, 0], "angular_velocity": [0, 0, 1])", R"("kind": "ball", "swing": 0.4)"));
    run(60);
    EXPECT_NEAR(std::acos((state("rod").rotation * Vec3{0, 1, 0}).y), 0.4, 0.008);
}

TEST_F(SceneRun, LimitsBoundTheTwistOfABallJoint) {
    start(rod(R"("angular_velocity": [0, 1, 0])", R"("kind": "ball", "lower": -0.1, "upper": 0.3)"));
    run(60);
    EXPECT_NEAR(turn_about_y(state("rod").rotation), 0.3, 0.006);
}

TEST_F(SceneRun, AMotorDrivesToItsTargetAndAnEventGivesItAnother) {
    start(rod(R"("material": "wood")", R"("kind": "hinge", "motor": {"target": 1, "max_force": 10})") +
          R"(, "events": [{"step": 61, "motor": {"joint": "pin", "target": -0.5, "speed": 1, "max_force": 10}}])");
    run(60);
    EXPECT_NEAR(turn_about_y(state("rod").rotation), 1, 0.01);
    run(60);
    EXPECT_NEAR(turn_about_y(state("rod").rotation), 0, 0.02);
    run(60);
    EXPECT_NEAR(turn_about_y(state("rod").rotation), -0.5, 0.01);
}

TEST_F(SceneRun, MisplacedJointKeysAreRefusedByName) {
    const auto joint = [](const std::string& members) {
        return parse_scene("{" + rod(R"("material": "wood")", members) + "}");
    };
    expect_refusal(joint(R"("kind": "hinge", "swing": 1)"), {"joints[0].swing", "only a ball joint"});
    expect_refusal(joint(R"("kind": "ball", "swing": -1)"), {"joints[0].swing"});
    expect_refusal(joint(R"("kind": "hinge", "motor": {"max_force": 1})"), {"joints[0].motor", "speed"});
}

/// A weight of 200 t falls on a small wall, and another on a destructible lump of 15.2 kg.
const std::string presses = R"("structures": [{"name": "wall", "kind": "brick-wall", "length": 1, "height": 0.5}],
    "bodies": [{"box": [1, 0.5, 1], "position": [0, 0.9, 0], "velocity": [0, -10, 0], "mass": 2e5, "material": "steel"},
               {"box": [1, 0.5, 1], "position": [5, 0.45, 0], "mass": 2e5, "material": "steel"},
               {"box": [0.2, 0.2, 0.2], "position": [5, 0.1, 0], "material": "mortar", "destructible": {"max_pieces": 8}}])";

double mass_in(const World& world) {
    double mass = 0;
    for (const BodyId body : world.bodies()) mass += must(world.info(body)).mass.mass;
    return mass;
}

TEST_F(SceneRun, TheReportAccountsForAllCrushedMassAcrossASave) {
    start(presses);
    const double mass = mass_in(player->world());
    run(60);
    const Bytes save = must(player->save());
    start(presses);
    must(player->resume(save));
    const Json end = report();
    EXPECT_GT(end["dust_mass"].number(), 10);
    EXPECT_NEAR(end["dust_mass"].number(), mass - mass_in(player->world()), 1e-6);
    EXPECT_NEAR(end["crushed_mass"].number() - end["dust_mass"].number(), 15.2, 1e-6);
    EXPECT_GT(end["crushed_count"].whole(), 2U);
}

TEST_F(SceneRun, AnAnimationHidesAPieceFromTheStepThatCrushesIt) {
    start(presses);
    const std::vector<BodyId> bodies = player->world().bodies();
    AnimationRecorder recorder(*player);
    const auto is_dust = [](const CrushEvent& crush) { return crush.pieces.empty(); };
    const auto crushes = [&]() -> auto& { return player->world().events().crushes; };
    for (int step = 0; step < 60 && std::ranges::none_of(crushes(), is_dust); ++step) {
        run(1);
        recorder.record();
    }
    const auto crush = std::ranges::find_if(crushes(), is_dust);
    ASSERT_NE(crush, crushes().end());
    const auto node = static_cast<std::uint64_t>(std::ranges::find(bodies, crush->body) - bodies.begin());

    const Bytes glb = must(recorder.encode());
    const ModelFolder nowhere({}, {});
    GltfFile file(glb, "animation", nowhere);
    const Json clip = file.root()["animations"].at(0);
    std::vector<double> scales;
    for (const Json& channel : clip["channels"].elements()) {
        if (channel["target"]["node"].whole() == node && channel["target"]["path"].text() == "scale")
            scales = file.accessor(clip["samplers"].at(channel["sampler"])["output"]).values;
    }
    ASSERT_GE(scales.size(), 6U);
    EXPECT_EQ(scales[scales.size() - 4], 1);
    EXPECT_EQ(scales.back(), 0);
}

TEST_F(SceneRun, ABudgetHoldsEveryStepOfACollapse) {
    const auto most_work = [&](const std::string& budget) {
        start(budget + R"("structures": [{"name": "c", "kind": "chimney", "courses": 40}],
            "events": [{"step": 1, "remove": {"in": {"box": [2, 1.6, 4], "position": [0.8, 0.8, 0]}}}])");
        double most = 0;
        for (int step = 0; step < 150; ++step) {
            run(1);
            if (step > 1) most = std::max(most, player->world().report().work);
        }
        EXPECT_GT(report()["bonds_broken"].whole(), 300U);
        return most;
    };
    EXPECT_GT(most_work(""), 1.5 * 80000);
    EXPECT_LT(most_work(R"("budget": {"work": 80000, "freeze": true, "one_way": true},)"), 1.25 * 80000);
}

TEST_F(SceneRun, TheReportSumsTheSolvesAndBudgetsOfEveryStep) {
    start(R"("effort": 0.1, "structures": [{"kind": "brick-wall", "length": 2, "height": 1}],
        "events": [{"step": 3, "fire": {"from": [0, 0.8, 1]}}])");
    std::uint64_t solves = 0, unconverged = 0, out_of_substeps = 0, out_of_slices = 0;
    for (int step = 0; step < 6; ++step) {
        run(1);
        const StepReport& last = player->world().report();
        solves += last.load_solves;
        unconverged += last.unconverged_load_solves;
        out_of_substeps += last.out_of_substeps ? 1 : 0;
        out_of_slices += last.out_of_slices ? 1 : 0;
        const Json written = report()["last_step"];
        EXPECT_EQ(written["converged"].boolean(), last.converged());
        EXPECT_EQ(written["substeps"].whole(), last.substeps);
        EXPECT_EQ(written["out_of_substeps"].boolean(), last.out_of_substeps);
    }
    const Json solver = report()["solver"];
    EXPECT_GT(solves, 0U);
    EXPECT_EQ(solver["load_solves"].whole(), solves);
    EXPECT_EQ(solver["converged"].boolean(), unconverged == 0);
    EXPECT_EQ(solver["steps_out_of_substeps"].whole(), out_of_substeps);
    EXPECT_EQ(solver["steps_out_of_slices"].whole(), out_of_slices);
}

} // namespace
} // namespace spall
