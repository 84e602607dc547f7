#include "commands.h"
#include "io/text/bad_input.h"

namespace spall::app {

namespace {

bool takes_standard_output(const Options& options) {
    const auto is_standard = [](const std::filesystem::path& path) { return path == "-" || path == "/dev/stdout"; };
    return is_standard(options.output) || is_standard(options.report);
}

Status run_program(int argc, const char* const* argv) {
    Job job(parse_command_line(argc, argv));
    switch (job.options.command) {
    case Command::smash: smash_command(job); break;
    case Command::fracture: fracture_command(job); break;
    case Command::run: run_command(job); break;
    case Command::view: view_command(job); break;
    case Command::none: break;
    }
    job.console.show_warnings();
    return {};
}

} // namespace

Job::Job(Options given)
    : options(std::move(given)), console(options.quiet, takes_standard_output(options)),
      tasks(make_thread_pool(options.threads)) {}

LoadOptions Job::load_options() {
    return {.allow_outside_files = options.allow_outside_files,
            .warn = [this](const std::string& message) { console.warn(message); },
            .tasks = tasks.get(),
            .progress = [this](double share) { console.progress("Cutting", share); }};
}

ModelSetup Job::model_setup() {
    ModelSetup setup = options.model;
    setup.fracture.tasks = tasks.get();
    setup.fracture.progress = load_options().progress;
    return setup;
}

} // namespace spall::app

int main(int argc, char** argv) {
    const auto status = spall::guarded<spall::Status>([&] { return spall::app::run_program(argc, argv); });
    if (status) return 0;
    spall::app::print_problem(status.error().message);
    return status.error().kind == spall::ErrorKind::bad_input ? 2 : 1;
}
