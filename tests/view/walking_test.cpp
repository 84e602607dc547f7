// Walks in the viewer, under SDL's offscreen driver.
#include "support/worlds.h"
#include "view/viewer.h"

#include <SDL3/SDL.h>

namespace spall::app {
namespace {

TEST(SlowWalker, ItsKeysWalkItUpAStepAndJumpAndItOutlastsARewind) {
    using test::must;
    if (const auto context = NativeContext::open(); !context) GTEST_SKIP() << context.error().message;
    SDL_SetHintWithPriority(SDL_HINT_VIDEO_DRIVER, "offscreen", SDL_HINT_OVERRIDE);
    SDL_SetHintWithPriority(SDL_HINT_AUDIO_DRIVER, "absent", SDL_HINT_OVERRIDE);
    const auto open = [](const std::string&, const ModelSetup&) {
        return parse_scene(R"({"bodies": [{"box": [4, 0.3, 4], "position": [0, 0.15, 0], "fixed": true}]})");
    };
    const auto viewer =
        must(Viewer::create({.subject = "step", .threads = 1, .media = {.width = 160, .height = 120}, .open = open}));
    Session& session = viewer->session();
    session.view.camera = {.target = {0, 1, 0}, .distance = 3, .azimuth = 0, .elevation = 0};
    double now = 0;
    const auto hold = [&](SDL_Keycode code, int frames) {
        for (const bool down : {true, false}) {
            SDL_Event event{.key = {.type = down ? SDL_EVENT_KEY_DOWN : SDL_EVENT_KEY_UP, .key = code, .down = down}};
            SDL_PushEvent(&event);
            for (int i = 0; i < (down ? frames : 1); ++i) must(viewer->frame(now += 4.0001 / 60));
        }
    };
    const auto feet = [&] {
        return test::position_of(session.world(), session.world().bodies().at(1)) - Vec3{0, 0.9, 0};
    };
    hold(SDLK_G, 1);
    EXPECT_TRUE(test::near(feet(), {0, 0, 3}, 0.01));
    hold(SDLK_W, 10);
    EXPECT_TRUE(test::near(feet(), {0, 0.3, 1}, 0.1));
    hold(SDLK_SPACE, 3);
    EXPECT_GT(feet().y, 0.9);
    EXPECT_FALSE(session.paused);
    session.rewind(session.present_moment() - 1);
    hold(SDLK_G, 1);
    EXPECT_EQ(session.world().bodies().size(), 1U);
}

} // namespace
} // namespace spall::app
