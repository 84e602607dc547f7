// The options and the commands of the `spall` program. Failures are thrown as an Error; see io/text/bad_input.h.
#pragma once

#include "console.h"
#include "io/scene/model_setup.h"
#include "media.h"

namespace spall::app {

enum class Command : std::uint8_t { none, smash, fracture, run, view };

struct Options {
    Command command = Command::none;
    std::vector<std::filesystem::path> inputs;
    std::filesystem::path output, report, save, resume;
    ModelSetup model;
    bool cut_options_given = false; ///< Any that would change how a model is cut.
    bool direction_given = false;
    bool allow_outside_files = false;
    std::optional<std::uint64_t> steps;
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
    std::shared_ptr<TaskSystem> tasks;

    LoadOptions load_options();
    /// The command line's set-up for a model, cutting on this job's threads with a progress bar.
    ModelSetup model_setup();
};

void fracture_command(Job& job);
void run_command(Job& job);
void smash_command(Job& job);
void view_command(Job& job);

/// Plays a scene for `steps` steps, or with `until_rest` fewer if all is asleep, and writes what was asked for.
void play(Job& job, Scene scene, std::uint64_t steps, bool until_rest);
/// Null for the CPU.
std::shared_ptr<Backend> open_backend(const Options& options);

/// Refuses outputs that cannot be written, that are the same file, or that would replace an input.
void check_outputs(std::span<const std::filesystem::path> inputs, std::span<const std::filesystem::path> outputs);
/// Checks the outputs that the options name.
void check_outputs(const Options& options);
/// Puts all in place, or none. The path "-" is standard output.
void write_outputs(std::span<const Output> outputs);
/// Names the files among them.
void note_written(Job& job, std::span<const Output> outputs);

} // namespace spall::app
