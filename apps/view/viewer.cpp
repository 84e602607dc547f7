#include "view/viewer.h"

#include "core/text.h"
#include "io/files/files.h"
#include "view/photographer.h"

#include <thread>

namespace spall::app {
namespace {

constexpr double least_time_between_losses = 60;

void show_message(std::string& message) {
    const ImVec2 size = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos({size.x / 2, size.y - 70}, ImGuiCond_Always, {0.5F, 1});
    ImGui::SetNextWindowSize({std::min(size.x - 20, 520.0F), 0});
    ImGui::Begin("Message", nullptr, ImGuiWindowFlags_NoDecoration);
    ImGui::TextWrapped("%s", message.c_str());
    if (ImGui::Button("Close")) message.clear();
    ImGui::End();
}

} // namespace

Result<std::unique_ptr<Viewer>> Viewer::create(const ViewOptions& options) {
    auto scene = open_subject(options, subject_or_default(options.subject), options.model);
    if (!scene) return scene.error();
    auto window = Window::open(options.media.width, options.media.height);
    if (!window) return window.error();
    auto viewer = std::make_unique<Viewer>(options, std::move(*scene), std::move(*window));
    if (const Status opened = viewer->open_display(); !opened) return opened.error();
    viewer->window_->show();
    return viewer;
}

Viewer::Viewer(const ViewOptions& options, Scene scene, std::unique_ptr<Window> window)
    : window_(std::move(window)), session_(options, std::move(scene)), tools_(session_) {}

Status Viewer::open_display() {
    display_.reset();
    auto display = Display::create(*window_);
    if (!display) return display.error();
    display_ = std::move(*display);
    return session_.use_device(display_->graphics().shared_context());
}

Status Viewer::recover(const Error& cause, double now) {
    if (last_loss_ && now - *last_loss_ < least_time_between_losses) {
        return Error{concat("the GPU failed twice within a minute, so the viewer has stopped: ", cause.message),
                     ErrorKind::failed};
    }
    last_loss_ = now;
    session_.message = "The GPU was lost, and has been opened again.";
    return open_display();
}

void Viewer::show_controls() {
    if (pilot_.shows_panel) {
        panel_.show(session_, tools_, display_->graphics().context().name);
        const char* hints =
            pilot_.walker.character()
                ? "W A S D: walk   Shift: run   Space: jump   Drag: look   Click: use the tool   G: stop"
                : "Click: use the tool   Drag: orbit   Right drag: pan   Wheel: zoom   G: walk   "
                  "H: hide   Drop a model here to break it";
        show_caption(session_.is_opening() ? "Opening and cutting..." : hints);
    }
    show_tool_details(session_, tools_);
    if (session_.view.loads) show_load_legend();
    if (!session_.message.empty()) show_message(session_.message);
}

Status Viewer::frame(double now) {
    const double elapsed = now - last_frame_.value_or(now);
    last_frame_ = now;
    const Window::Input input = window_->begin_frame(elapsed);
    pilot_.wants_to_quit |= input.quit;
    if (window_->is_minimised()) {
        ImGui::EndFrame();
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        return {};
    }
    if (input.dropped_file) {
        Session::Settings wanted = session_.settings();
        wanted.subject = *input.dropped_file;
        session_.reopen(wanted);
    }
    const bool was_paused = session_.paused;
    pilot_.steer(session_, tools_);
    show_controls();
    session_.advance(elapsed, [&] {
        tools_.pull();
        pilot_.walker.move(session_);
    });

    if (std::exchange(scene_drawn_, session_.scenes_opened()) != scene_drawn_) display_->renderer().forget_scenery();
    Status shown = display_->graphics().context().status();
    if (shown) {
        WGPUBuffer solver_poses = session_.prepare_scenery();
        shown = display_->show(session_.scenery(), session_.view, solver_poses, window_->size_in_pixels());
    }
    ImGui::EndFrame();
    if (!shown) {
        session_.paused = was_paused;
        return recover(shown.error(), now);
    }
    print_warnings(display_->renderer());
    window_->set_title(concat("Spall - ", to_text(to_path(session_.settings().subject).filename()), " - ",
                              session_.world().stats().broken_bonds, " bonds broken"));
    return {};
}

Result<ViewOutcome> view(const ViewOptions& options) {
    auto created = Viewer::create(options);
    if (!created) return created.error();
    Viewer& viewer = **created;
    ViewOutcome outcome;
    double first_shown = 0;
    while (!viewer.is_closed() && (options.frames == 0 || outcome.frames < options.frames)) {
        if (const Status status = viewer.frame(seconds_now()); !status) return status.error();
        if (++outcome.frames == 1) first_shown = seconds_now();
    }
    outcome.frame_milliseconds = (seconds_now() - first_shown) * 1000 / std::max(outcome.frames - 1, 1);
    outcome.stepping_milliseconds = viewer.session().seconds_stepping() * 1000 / std::max(outcome.frames - 1, 1);
    outcome.stats = viewer.session().world().stats();
    outcome.warnings = viewer.session().player().warnings();
    outcome.failures = viewer.session().player().failures();
    if (!options.media.png.empty()) {
        const auto picture = viewer.display().last_frame();
        auto file = picture ? picture_file(*picture, options.media.png) : picture.error();
        if (!file) return file.error();
        outcome.outputs.push_back(std::move(*file));
    }
    return outcome;
}

} // namespace spall::app
