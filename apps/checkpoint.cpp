// --save and --resume. A run repeats bit for bit, so a save need only say how far it went and what the state was.
#include "commands.h"
#include "core/random.h"
#include "io/files/files.h"
#include "io/text/json_reader.h"
#include "io/text/json_writer.h"
#include "io/text/words.h"

namespace spall::app {
namespace {

constexpr std::uint64_t format_version = 1;

std::string checksum(std::uint64_t steps, std::string_view backend, std::string_view state_hash) {
    std::uint64_t sum = steps;
    for (const char c : concat(backend, state_hash)) sum = hash_combine(sum, static_cast<std::uint8_t>(c));
    return hash_text(sum);
}

} // namespace

Bytes encode_checkpoint(const World& world) {
    const std::uint64_t steps = world.stats().steps;
    const std::string state_hash = hash_text(world.state_hash());
    JsonObject save;
    save.add("format", "spall-replay")
        .add("version", format_version)
        .add("steps", steps)
        .add("backend", world.backend_name());
    save.add("state_hash", state_hash).add("checksum", checksum(steps, world.backend_name(), state_hash));
    const std::string text = indented(to_json(save), 1);
    return {text.begin(), text.end()};
}

void resume(Job& job, ScenePlayer& player) {
    const JsonDocument document(as_text(read_file(job.options.resume, std::size_t{1} << 20U)),
                                to_text(job.options.resume));
    const Json save = document.root();
    if (save["format"].text_or("") != "spall-replay") save.fail("not a file that --save wrote");
    if (save["version"].whole(1) > format_version) save["version"].fail("this version needs a newer Spall");
    const std::uint64_t steps = save["steps"].whole(0, input_limits::steps);
    const Json backend = save["backend"], state_hash = save["state_hash"];
    if (save["checksum"].text() != checksum(steps, backend.text(), state_hash.text())) {
        save["checksum"].fail("does not match: the save is damaged");
    }
    if (backend.text() != player.world().backend_name()) backend.fail("the save needs --backend ", backend.text());
    for (std::uint64_t step = 0; step < steps; ++step) {
        require(player.step());
        job.console.progress("Replaying", static_cast<double>(step) / static_cast<double>(steps));
    }
    if (hash_text(player.world().state_hash()) != state_hash.text()) {
        state_hash.fail("the scene does not reach this state in ", steps,
                        " steps: the save is of another scene or another version of Spall");
    }
    player.reset_timings();
}

} // namespace spall::app
