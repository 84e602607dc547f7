// Plays with the viewer in this process, under SDL's offscreen driver.
#include "core/algebra.h"
#include "support/worlds.h"
#include "view/viewer.h"

#include <SDL3/SDL.h>

namespace spall::app {
namespace {

using namespace test;

TEST(Aiming, TheArcPassesThroughThePointAtTheGivenSpeedOrTheLeastThatReaches) {
    const Vec3 gravity{0, -g, 0};
    for (const Vec3 offset : {Vec3{30, 2, -5}, Vec3{0, -3, 1}, Vec3{2, 20, 0}, Vec3{400, 0, 0}}) {
        const Vec3 velocity = aimed_velocity(offset, 30, gravity);
        const double time = std::hypot(offset.x, offset.z) / std::hypot(velocity.x, velocity.z);
        EXPECT_TRUE(near(velocity * time + gravity * (time * time / 2), offset, 1e-9));
        EXPECT_NEAR(length(velocity), std::max(30.0, std::sqrt(g * (offset.y + length(offset)))), 1e-9);
    }
    EXPECT_TRUE(near(aimed_velocity({0, 0, -5}, 30, {}), {0, 0, -30}, 1e-12));
}

/// A column of three bonded blocks on a fixed one, and a loose block beside it.
Scene column() {
    Scene scene{.auto_bond = true};
    for (const double y : {0.25, 0.75, 1.25, 1.75}) {
        scene.bodies.push_back({.name = y == 1.75 ? "top" : "",
                                .def = {.shape = Box{{0.5, 0.5, 0.5}},
                                        .position = {0, y, 0},
                                        .material = materials::mortar,
                                        .motion = y == 0.25 ? Motion::fixed : Motion::dynamic}});
    }
    scene.bodies.push_back({.name = "loose", .def = {.shape = Box{{0.5, 0.5, 0.5}}, .position = {1.2, 0.25, 0}}});
    return scene;
}

constexpr const char* hut =
    R"({"buildings": [{"name": "hut", "width": 12, "depth": 4, "storeys": 1, "furniture": false}]})";

class SlowViewer : public testing::Test {
protected:
    static constexpr int width = 160, height = 120;

    void SetUp() override {
        if (const auto context = NativeContext::open(); !context) GTEST_SKIP() << context.error().message;
        SDL_SetHintWithPriority(SDL_HINT_VIDEO_DRIVER, "offscreen", SDL_HINT_OVERRIDE);
        SDL_SetHintWithPriority(SDL_HINT_AUDIO_DRIVER, "absent", SDL_HINT_OVERRIDE);
        const auto open = [](const std::string& subject, const ModelSetup&) -> Result<Scene> {
            if (subject == "column") return column();
            if (subject == "hut") return parse_scene(hut);
            return Error{subject + " cannot be read"};
        };
        viewer = must(Viewer::create(
            {.subject = "column", .threads = 1, .media = {.width = width, .height = height}, .open = open}));
        type(SDLK_H);
    }

    Status frame() { return viewer->frame(now += 1.0001 / 60); }
    void send(SDL_Event event) {
        SDL_PushEvent(&event);
        must(frame());
    }
    void type(SDL_Keycode key) {
        const auto place =
            key >= SDLK_1 && key <= SDLK_9 ? SDL_Scancode(SDL_SCANCODE_1 + key - SDLK_1) : SDL_Scancode();
        send({.key = {.type = SDL_EVENT_KEY_DOWN, .scancode = place, .key = key, .down = true}});
        send({.key = {.type = SDL_EVENT_KEY_UP, .scancode = place, .key = key}});
    }
    void button(bool down, Vec3 point) {
        const Vec3 seen = session().view.camera.project(point, double(width) / height);
        send({.button = {.type = down ? SDL_EVENT_MOUSE_BUTTON_DOWN : SDL_EVENT_MOUSE_BUTTON_UP,
                         .button = SDL_BUTTON_LEFT,
                         .down = down,
                         .x = float(seen.x * width),
                         .y = float(seen.y * height)}});
    }
    void click(Vec3 point) {
        button(true, point);
        button(false, point);
    }
    void move_to(Vec3 point) {
        const Vec3 seen = session().view.camera.project(point, double(width) / height);
        send({.motion = {.type = SDL_EVENT_MOUSE_MOTION, .x = float(seen.x * width), .y = float(seen.y * height)}});
    }
    /// Without drawing, which costs far more.
    void play(int steps) {
        for (int i = 0; i < steps; ++i) session().advance(1.0001 / 60, [&] { viewer->tools().pull(); });
    }
    void drop(const char* file) {
        send({.drop = {.type = SDL_EVENT_DROP_FILE, .data = file}});
        while (session().is_opening()) play(1);
        must(frame());
    }
    void lose_device() {
        wgpuDeviceDestroy(viewer->display().graphics().context().device);
        wgpuDevicePoll(viewer->display().graphics().context().device, 1, nullptr);
    }

    Session& session() { return viewer->session(); }
    World& world() { return session().world(); }
    BodyId named(const char* name) { return session().player().find(name)->body; }

    std::unique_ptr<Viewer> viewer;
    double now = 0;
};

TEST_F(SlowViewer, EachToolActsOnWhatIsUnderThePointer) {
    EXPECT_FALSE(session().speaker.has_device());
    const Vec3 on_top{0, 1.7, 0.25}, on_loose{1.2, 0.3, 0.25};
    type(SDLK_6);
    click(on_top);
    EXPECT_EQ(viewer->tools().inspected, named("top"));

    type(SDLK_4);
    click(on_top);
    EXPECT_EQ(world().stats().broken_bonds, 1U);
    EXPECT_TRUE(must(world().state(must(world().bonds(named("top"))).at(0))).broken);

    type(SDLK_5);
    click(on_top);
    EXPECT_FALSE(world().contains(named("top")));

    type(SDLK_3);
    button(true, on_loose);
    move_to(on_loose + Vec3{0, 1, 0});
    play(120);
    EXPECT_NEAR(position_of(world(), named("loose")).y, 1.1, 0.25);
    button(false, on_loose);

    type(SDLK_R);
    EXPECT_TRUE(world().contains(named("top")));
    EXPECT_EQ(world().stats().broken_bonds, 0U);
    type(SDLK_2);
    click(on_loose);
    play(10);
    EXPECT_LT(position_of(world(), named("loose")).z, -0.1);
    EXPECT_EQ(session().message, "");
}

TEST_F(SlowViewer, HasARifleAChargeAndAQuake) {
    const Vec3 on_top{0, 1.7, 0.25}, on_loose{1.2, 0.3, 0.25};
    type(SDLK_7);
    click(on_top);
    EXPECT_TRUE(must(world().info(named("top"))).has_holes);

    type(SDLK_9);
    click(on_top);
    play(90);
    EXPECT_NE(world().ground_offset(), Vec3{});

    type(SDLK_R);
    type(SDLK_8);
    click(on_loose);
    play(10);
    EXPECT_LT(position_of(world(), named("loose")).z, -0.1);
    EXPECT_EQ(session().message, "");
}

TEST_F(SlowViewer, DragsMoveTheCameraAndKeysControlTime) {
    const render::Camera before = session().view.camera;
    button(true, {0, 1, 0});
    move_to({1, 1, 0});
    button(false, {1, 1, 0});
    send({.wheel = {.type = SDL_EVENT_MOUSE_WHEEL, .y = 1}});
    EXPECT_LT(session().view.camera.azimuth, before.azimuth - 0.05);
    EXPECT_LT(session().view.camera.distance, before.distance);
    EXPECT_EQ(world().stats().bodies, 5U) << "a drag fired a ball";

    type(SDLK_SPACE);
    const std::uint64_t paused_at = world().stats().steps;
    play(5);
    type(SDLK_PERIOD);
    EXPECT_EQ(world().stats().steps, paused_at + 1);
    type(SDLK_S);
    session().paused = false;
    play(40);
    EXPECT_EQ(world().stats().steps, paused_at + 6);

    session().set_gravity(1.6);
    session().rebuild();
    EXPECT_EQ(world().gravity().y, -1.6);
}

TEST(Timeline, KeepsItsStartAndThinsOutWithAge) {
    ScenePlayer player = must(ScenePlayer::create(column()));
    Timeline timeline;
    for (int step = 0; step < 3000; ++step) {
        must(player.step());
        must(timeline.keep(player));
    }
    const auto& moments = timeline.moments();
    EXPECT_EQ(moments.size(), 200U);
    EXPECT_EQ(moments.front().step, 1U);
    for (std::size_t i = 1; i < moments.size(); ++i) {
        EXPECT_LE(moments[i].step - moments[i - 1].step, 1 + (3000 - moments[i].step) / 10);
    }
}

TEST_F(SlowViewer, RewindingBringsBackWhatWasAndPlayingOnReplacesTheFuture) {
    must(world().remove(named("top")));
    must(world().set_velocity(named("loose"), {0, 5, 0}));
    play(20);
    const WorldStats end = world().stats();
    const std::uint64_t hash = world().state_hash();
    type(SDLK_COMMA);
    EXPECT_TRUE(session().paused);
    EXPECT_LT(world().stats().steps, end.steps);

    session().rewind(0);
    must(frame());
    EXPECT_TRUE(world().contains(named("top")));
    session().rewind(session().timeline().moments().size() - 1);
    EXPECT_EQ(world().state_hash(), hash);

    session().rewind(0);
    type(SDLK_PERIOD);
    EXPECT_LE(session().timeline().moments().size(), 2U);
    EXPECT_EQ(session().message, "");
}

TEST_F(SlowViewer, ADroppedFileReplacesTheSceneUnlessItIsBad) {
    drop("notes.txt");
    EXPECT_EQ(session().message, "notes.txt cannot be read");
    EXPECT_EQ(world().stats().bodies, 5U);
    drop("block");
    EXPECT_EQ(session().message, "");
    EXPECT_EQ(world().stats().bodies, 100U);
}

TEST_F(SlowViewer, AClickDamagesABuildingWhereItLandsAndRebuildingMendsIt) {
    drop("hut");
    const auto is_walled = [&](double x) { return world().raycast({{x, 2.7, 3}, {0, 0, -1}, 1.5}).has_value(); };
    const auto has_lost_parts = [&] { return session().player().report().find("\"gone\"") != std::string::npos; };
    ASSERT_TRUE(is_walled(5) && is_walled(-5));
    ASSERT_FALSE(has_lost_parts());
    viewer->tools().damage_energy = 5000;
    click({5, 2.5, 2});
    EXPECT_TRUE(has_lost_parts());
    play(90);
    EXPECT_FALSE(is_walled(5));
    EXPECT_TRUE(is_walled(-5));
    type(SDLK_R);
    EXPECT_FALSE(has_lost_parts());
    EXPECT_TRUE(is_walled(5));
}

TEST_F(SlowViewer, ALostDeviceIsReplacedOnceAMinuteAndTheSceneStays) {
    type(SDLK_5);
    click({0, 1.7, 0.25});
    type(SDLK_SPACE);
    const std::uint64_t state = world().state_hash();
    lose_device();
    must(frame());
    must(frame());
    EXPECT_EQ(world().state_hash(), state);
    EXPECT_EQ(must(viewer->display().last_frame()).width, std::uint32_t(width));

    now += 61;
    lose_device();
    must(frame());
    now += 59;
    lose_device();
    EXPECT_TRUE(refused(frame(), "twice within a minute"));
}

TEST_F(SlowViewer, AGpuWorldOutlivesItsDevice) {
    session().rebuild(room_temperature, true);
    ASSERT_EQ(world().backend_name(), "gpu") << session().message;
    must(world().remove(named("top")));
    play(2);
    lose_device();
    must(frame());
    must(frame());
    EXPECT_EQ(world().backend_name(), "gpu");
    EXPECT_EQ(world().stats().bodies, 4U) << session().message;
    EXPECT_FALSE(session().paused);
}

} // namespace
} // namespace spall::app
