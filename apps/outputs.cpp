#include "commands.h"
#include "io/files/files.h"
#include "io/text/bad_input.h"
#include "io/text/words.h"

#include <list>
#include <set>

namespace spall::app {

namespace fs = std::filesystem;

namespace {

bool is_standard(const Output& output) { return output.path == "-" || output.path == "/dev/stdout"; }

} // namespace

void check_outputs(std::span<const fs::path> inputs, std::span<const fs::path> outputs) {
    const auto real = [](const fs::path& path) {
        std::error_code fault;
        const fs::path resolved = fs::weakly_canonical(fs::absolute(path), fault);
        return fault ? path : resolved;
    };
    std::set<fs::path> read, written;
    for (const fs::path& input : inputs) {
        if (std::error_code fault; fs::is_regular_file(input, fault)) read.insert(real(input));
    }
    for (const fs::path& output : outputs) {
        if (output.empty() || output == "/dev/null") continue;
        if (output != "-") StagedFile::check(output);
        if (read.contains(real(output)))
            refuse(to_text(output), ": is an input, and would be lost; give the output another name");
        if (!written.insert(real(output)).second) refuse(to_text(output), ": two outputs would go to this one file");
    }
}

void check_outputs(const Options& options) {
    if (is_model_name(options.output) && lower_case(to_text(options.output.extension())) != ".glb") {
        refuse(to_text(options.output), ": the output is a GLB, so its name should end in .glb");
    }
    const MediaOptions& media = options.media;
    check_outputs(options.inputs,
                  std::array{options.output, options.report, options.save, media.png, media.video, media.wav});
}

void write_outputs(std::span<const Output> outputs) {
    std::list<StagedFile> staged;
    for (const Output& output : outputs) {
        if (!is_standard(output)) staged.emplace_back(output.path, output.bytes);
    }
    for (const Output& output : outputs) {
        if (!is_standard(output)) continue;
        if (std::fwrite(output.bytes.data(), 1, output.bytes.size(), stdout) != output.bytes.size() ||
            std::fflush(stdout) != 0) {
            throw Error{"standard output cannot be written", ErrorKind::failed};
        }
    }
    for (StagedFile& file : staged) file.commit();
}

void note_written(Job& job, std::span<const Output> outputs) {
    for (const Output& output : outputs) {
        if (!is_standard(output)) job.console.note("Wrote ", to_text(output.path), ".");
    }
}

} // namespace spall::app
