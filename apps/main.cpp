#include "animation_output.h"
#include "commands.h"
#include "io/files/seeds_file.h"
#include "signals.h"
#include "text/bad_input.h"

#include <algorithm>

namespace spall::app {

namespace {

std::vector<std::filesystem::path> named_outputs(const Options& options) {
    const MediaOptions& media = options.media;
    return {options.output, options.points, options.report, options.save, media.png, media.video, media.wav};
}

Status run_program(int argc, const char* const* argv) {
    Job job(parse_command_line(argc, argv));
    // The window takes an interrupt as a request to close.
    if (job.options.command != Command::view) clean_up_on_interrupt();
    warn_of_idle_options(job);
    switch (job.options.command) {
    case Command::smash: smash_command(job); break;
    case Command::fracture: fracture_command(job); break;
    case Command::run: run_command(job); break;
    case Command::view: view_command(job); break;
    case Command::none: break;
    }
    job.console.show_warnings();
    job.console.check_written();
    return {};
}

} // namespace

Job::Job(Options given)
    : options(std::move(given)),
      console(options.quiet, std::ranges::any_of(named_outputs(options), is_standard_output)),
      tasks(make_thread_pool(options.threads)) {
    for (const auto& input : options.inputs) outputs.note_read(input);
    outputs.note_read(options.resume);
    if (!options.seeds.empty()) options.model.fracture.seeds = load_seeds(options.seeds, load_options());
}

LoadOptions Job::load_options() {
    return {.allow_outside_files = options.allow_outside_files,
            .warn = [this](const std::string& message) { console.warn(message); },
            .tasks = tasks.get(),
            .progress = [this](double share) { console.progress("Cutting", share); },
            .on_read = [this](const std::filesystem::path& path) { outputs.note_read(path); }};
}

ModelSetup Job::model_setup() {
    ModelSetup setup = options.model;
    setup.fracture.tasks = tasks.get();
    setup.fracture.progress = load_options().progress;
    return setup;
}

void Job::plan_outputs() {
    outputs.plan(named_outputs(options));
    if (options.command == Command::fracture) {
        check_extension(options.output, "a GLB", {".glb"});
    } else {
        plan_animation(*this);
    }
    check_extension(options.media.png, "a PNG or a JPEG", {".png", ".jpg", ".jpeg"});
    check_extension(options.media.wav, "a WAV file", {".wav"});
    check_data_name(options.report, "JSON", ".json");
    check_data_name(options.save, "a save", ".save");
}

void Job::finish(const std::string& summary) {
    const auto written = outputs.commit();
    console.note(summary);
    for (const auto& path : written) console.note("Wrote ", to_text(path), ".");
}

} // namespace spall::app

int main(int argc, char** argv) {
    spall::app::prepare_streams();
    const auto status = spall::guarded<spall::Status>([&] { return spall::app::run_program(argc, argv); });
    spall::app::end_if_interrupted();
    if (status) return 0;
    spall::app::print_problem(status.error().message);
    return status.error().kind == spall::ErrorKind::bad_input ? 2 : 1;
}
