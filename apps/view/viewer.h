// The window, the session and the controls, a frame at a time.
#pragma once

#include "view/controls.h"
#include "view/window.h"

namespace spall::app {

class Viewer {
public:
    /// Opens the scene before the window, so that bad input needs no display to be reported.
    static Result<std::unique_ptr<Viewer>> create(const ViewOptions& options);
    Viewer(const ViewOptions& options, Scene scene, std::unique_ptr<Window> window);

    /// `now` is in seconds, on any steady clock. Fails only if the viewer cannot go on.
    Status frame(double now);
    bool is_closed() const { return pilot_.wants_to_quit; }

    Session& session() { return session_; }
    Tools& tools() { return tools_; }
    Display& display() { return *display_; }

private:
    Status open_display();
    Status recover(const Error& cause, double now);
    void show_controls();

    Gui gui_;
    std::unique_ptr<Window> window_;
    Session session_;
    Tools tools_;
    Panel panel_;
    Pilot pilot_;
    std::unique_ptr<Display> display_;
    std::optional<double> last_frame_, last_loss_;
    int scene_drawn_ = 0;
};

} // namespace spall::app
