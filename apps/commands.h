// The options and the commands of the `spall` program. Failures are thrown as an Error; see text/bad_input.h.
#pragma once

#include "console.h"
#include "outputs.h"
#include "player/model_setup.h"

#include <set>

namespace spall::app {

enum class Command : std::uint8_t { none, smash, fracture, run, view };

struct Options {
    Command command = Command::none;
    std::vector<std::filesystem::path> inputs;
    std::filesystem::path output, report, save, resume, seeds, vat, points;
    DeliveryDef delivery;
    bool skinned = false;
    ModelSetup model;
    std::set<std::string, std::less<>> given; ///< The options that were typed, such as "--pieces".
    bool allow_outside_files = false;
    std::optional<std::uint64_t> steps;
    std::optional<double> seconds;
    bool gpu = false;
    int threads = 0;
    int frames = 0;
    bool quiet = false;
    MediaOptions media;
};

/// Prints help or the version if they are asked for, and then gives `Command::none`.
Options parse_command_line(int argc, const char* const* argv);

/// What the commands share.
struct Job {
    explicit Job(Options given);

    Options options;
    Console console;
    Outputs outputs;
    std::shared_ptr<TaskSystem> tasks;

    LoadOptions load_options();
    /// The command line's set-up for a model, cutting on this job's threads with a progress bar.
    ModelSetup model_setup();
    /// Checks the outputs that the options name.
    void plan_outputs();
    /// Puts them in place, and names them after the `summary`.
    void finish(const std::string& summary);
};

void fracture_command(Job& job);
void run_command(Job& job);
void smash_command(Job& job);
void view_command(Job& job);

/// Plays a scene for `steps` steps, or with `until_rest` fewer if all is asleep, and writes what was asked for.
void play(Job& job, Scene scene, std::uint64_t steps, bool until_rest);
/// Null for the CPU.
std::shared_ptr<Backend> open_backend(const Options& options);

/// Warns of options that the others leave without effect.
void warn_of_idle_options(Job& job);
/// Warns of the options that have no effect on how `model` is cut. A scene has none.
void warn_of_idle_cutting(Job& job, const std::string& source, const Model* model);
/// Fails the command, once its outputs are written, if any body's motion went wrong.
void check_failed_bodies(Job& job, const FailedBodies& failed);

} // namespace spall::app
