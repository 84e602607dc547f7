// Drives a car in the viewer, under SDL's offscreen driver.
#include "support/worlds.h"
#include "view/viewer.h"

#include <spall/vehicle.h>

#include <SDL3/SDL.h>

namespace spall::app {
namespace {

TEST(SlowDriver, TheArrowKeysDriveSteerAndBrakeAndTheCarIsDrawnWhereItIs) {
    using test::must;
    if (const auto context = NativeContext::open(); !context) GTEST_SKIP() << context.error().message;
    SDL_SetHintWithPriority(SDL_HINT_VIDEO_DRIVER, "offscreen", SDL_HINT_OVERRIDE);
    SDL_SetHintWithPriority(SDL_HINT_AUDIO_DRIVER, "absent", SDL_HINT_OVERRIDE);
    const auto open = [](const std::string&, const ModelSetup&) { return parse_scene(R"({"vehicles": [{}]})"); };
    const auto viewer =
        must(Viewer::create({.subject = "car", .threads = 1, .media = {.width = 160, .height = 120}, .open = open}));
    Session& session = viewer->session();
    double now = 0;
    const auto key = [&](SDL_Keycode code, bool down, int steps) {
        SDL_Event event{.key = {.type = down ? SDL_EVENT_KEY_DOWN : SDL_EVENT_KEY_UP, .key = code, .down = down}};
        SDL_PushEvent(&event);
        for (int i = 0; i < steps; ++i) {
            if (i == 0 || i + 1 == steps) must(viewer->frame(now += 1.0001 / 60));
            session.advance(1.0001 / 60);
        }
        return must(session.world().state(session.world().vehicles().at(0)));
    };
    EXPECT_GT(key(SDLK_UP, true, 90).velocity.z, 4);
    const VehicleState turning = key(SDLK_LEFT, true, 60);
    EXPECT_GT(turning.position.x, 0.5);
    const Bounds drawn = session.scenery().bounds();
    EXPECT_TRUE(test::near((drawn.low + drawn.high) / 2.0, turning.position + Vec3{0, 0.7, 0}, 0.6));
    key(SDLK_UP, false, 1);
    const VehicleState stopped = key(SDLK_DOWN, true, 120);
    EXPECT_LT(length(stopped.velocity), 0.5);
    EXPECT_EQ(stopped.controls.throttle, -1);
}

} // namespace
} // namespace spall::app
