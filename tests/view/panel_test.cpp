// Finds the panel's widgets by pointing at them, and clicks them. Nothing is drawn.
#include "support/worlds.h"
#include "view/controls.h"
#include "view/overlay.h"

#include <imgui_internal.h>

#include <algorithm>

namespace spall::app {
namespace {

using namespace test;

class SlowPanel : public testing::Test {
protected:
    void SetUp() override {
        const auto context = NativeContext::open();
        if (!context) GTEST_SKIP() << context.error().message;
        const auto open = [](const std::string& name, const ModelSetup&) { return built_in_scene(name); };
        const ViewOptions options{
            .subject = "block", .threads = 1, .model = {.fracture = {.pieces = 10}}, .open = open};
        session.emplace(options, must(open_subject(options, options.subject, options.model)));
        must(session->use_device(*context));
        tools.emplace(*session);
        ImGui::GetIO().MouseDoubleClickTime = 0;
        frame();
        frame();
    }

    /// No time passes in the world.
    void frame() {
        Gui::begin_frame({1280, 720}, 1, 0.01);
        pilot.steer(*session, *tools);
        panel.show(*session, *tools, "");
        ImGui::EndFrame();
        do {
            session->advance(0);
        } while (session->is_opening());
    }
    void point_at(ImVec2 point) {
        ImGui::GetIO().AddMousePosEvent(point.x, point.y);
        frame();
    }
    void click() {
        for (const bool down : {true, false}) {
            ImGui::GetIO().AddMouseButtonEvent(ImGuiMouseButton_Left, down);
            frame();
        }
        frame();
    }
    /// Searches down the window's left, middle and right. A slider is thus clicked near its low end.
    void find(const char* label, ImGuiWindow* window = ImGui::FindWindowByName("Spall")) {
        for (const float share : {0.11F, 0.5F, 0.85F}) {
            for (float y = 0; y < window->Size.y; y += 8) {
                point_at({window->Pos.x + share * window->Size.x, window->Pos.y + y});
                if (GImGui->HoveredId == ImHashStr(label, 0, window->ID)) return;
            }
        }
        FAIL() << label << " cannot be reached";
    }
    void click(const char* label, ImGuiWindow* window = ImGui::FindWindowByName("Spall")) {
        find(label, window);
        click();
    }
    void choose(const char* label, const char* item) {
        click(label);
        ASSERT_FALSE(GImGui->OpenPopupStack.empty()) << label << " did not open";
        click(item, GImGui->OpenPopupStack.back().Window);
    }
    World& world() { return session->world(); }

    Gui gui;
    Panel panel;
    Pilot pilot;
    std::optional<Session> session;
    std::optional<Tools> tools;
};

TEST_F(SlowPanel, ItsSettingsRemakeTheScene) {
    const auto mass = [&] {
        double sum = 0;
        for (const BodyId body : world().bodies()) sum += world().info(body)->mass.mass;
        return sum;
    };
    choose("Material", "wood");
    EXPECT_NEAR(mass(), materials::wood.density, 1);
    const std::uint64_t uniform = world().state_hash();
    choose("Pattern", "poisson");
    EXPECT_EQ(session->settings().model.fracture.pattern, Pattern::poisson);
    EXPECT_NE(world().state_hash(), uniform);
    click("Pieces");
    EXPECT_LT(world().stats().bodies, 10U);
    EXPECT_EQ(world().stats().bodies, std::size_t(session->settings().model.fracture.pieces));
    click("Temperature");
    EXPECT_LT(session->settings().temperature, 200);
    choose("Back end", "GPU");
    EXPECT_EQ(world().backend_name(), "gpu");
    choose("Back end", "CPU");
    choose("Scene", "house");
    EXPECT_TRUE(session->player().has_buildings());
    const Tools before = *tools;
    click("Radius");
    click("Energy");
    EXPECT_NE(tools->damage_radius, before.damage_radius);
    EXPECT_LT(tools->damage_energy, before.damage_energy);
    EXPECT_EQ(session->message, "");
}

TEST_F(SlowPanel, ItsLiveControlsActAtOnceAndNoClickReachesTheScene) {
    const Tools before = *tools;
    click("Ball speed");
    click("Ball radius");
    choose("Ball", "glass");
    EXPECT_EQ(world().stats().bodies, 10U) << "a click on the panel fired a ball";
    EXPECT_LT(tools->ball_speed, before.ball_speed);
    EXPECT_LT(tools->ball.radius, before.ball.radius);
    point_at({640, 360});
    click();
    ASSERT_EQ(world().stats().bodies, 11U);
    EXPECT_NEAR(world().info(world().bodies().back())->mass.mass,
                materials::glass.density * 4 / 3 * pi * std::pow(tools->ball.radius, 3), 1e-9);

    for (std::size_t i = 0; i < tool_names.size(); ++i) {
        click(tool_names[i]);
        EXPECT_EQ(tools->tool, Tool(i));
    }
    click("Pause");
    EXPECT_TRUE(session->paused);
    click("Step");
    EXPECT_EQ(world().stats().steps, 1U);
    click("Gravity");
    EXPECT_GT(world().gravity().y, -9);
    click("Rebuild");
    EXPECT_EQ(world().stats().bodies, 10U);
    click("Speed");
    EXPECT_LT(session->speed, 0.2);
    click("Loads");
    EXPECT_TRUE(session->view.loads);
    click("Exploded");
    EXPECT_GT(session->view.explode, 0);
    session->view.camera.distance = 1000;
    click("Frame");
    EXPECT_LT(session->view.camera.distance, 20);
}

TEST_F(SlowPanel, DraggingTheRewindSliderPassesThroughThePastAndBack) {
    std::vector<std::uint64_t> hashes{world().state_hash()};
    const auto play = [&](int steps) {
        for (int i = 0; i < steps; ++i) {
            session->request_step();
            frame();
            hashes.push_back(world().state_hash());
        }
    };
    play(2);
    must(session->player().fire({.from = {0, 0.5, 3}, .velocity = {0, 0, -300}, .radius = 0.2}));
    play(30);
    const std::size_t broken = world().stats().broken_bonds;
    ASSERT_GT(broken, 0U);
    session->paused = false;

    find("Rewind");
    const float y = ImGui::GetIO().MousePos.y;
    ImGui::GetIO().AddMouseButtonEvent(ImGuiMouseButton_Left, true);
    frame();
    EXPECT_TRUE(session->paused);
    // The pointer goes from one side of the panel to past the other, and the slider keeps hold of it.
    std::vector<std::uint64_t> seen;
    for (float x = 0; x < 400; x += 4) {
        point_at({x, y});
        seen.push_back(world().stats().steps);
        ASSERT_EQ(world().state_hash(), hashes.at(seen.back()));
    }
    EXPECT_TRUE(std::ranges::is_sorted(seen));
    EXPECT_EQ(seen.front(), 0U);
    EXPECT_EQ(seen.back(), 32U);
    EXPECT_EQ(world().stats().broken_bonds, broken);

    point_at({0, y});
    ImGui::GetIO().AddMouseButtonEvent(ImGuiMouseButton_Left, false);
    frame();
    play(1);
    EXPECT_EQ(world().state_hash(), hashes[1]);
    EXPECT_LE(session->timeline().moments().back().step, 1U) << "the old future was kept";
    EXPECT_EQ(world().stats().bodies, 10U) << "the drag fired a ball";
}

} // namespace
} // namespace spall::app
