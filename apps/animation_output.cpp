#include "animation_output.h"

#include "io/vat/vat_files.h"
#include "text/bad_input.h"
#include "text/words.h"

namespace spall::app {
namespace {

std::string format_of(const std::filesystem::path& output) { return lower_case(to_text(output.extension())); }

} // namespace

void plan_animation(Job& job) {
    const Options& options = job.options;
    check_extension(options.output, "a GLB or USD", {".glb", ".usda", ".usdz"});
    check_data_name(options.points, "CSV", ".csv");
    if (options.skinned && format_of(options.output).starts_with(".usd"))
        refuse("--skinned: only a GLB can be skinned, and ", to_text(options.output), " is USD");
    if (options.vat.empty()) return;
    if (is_standard_output(options.vat)) refuse("--vat: it writes several files, so it needs a folder");
    job.outputs.plan_folder(options.vat,
                            std::vector<std::filesystem::path>(vat_file_names.begin(), vat_file_names.end()));
}

DeliveryDef chosen_delivery(const Options& options, DeliveryDef scenes) {
    const DeliveryDef& typed = options.delivery;
    if (typed.frame_rate) scenes.frame_rate = typed.frame_rate;
    if (!typed.speed.empty()) scenes.speed = typed.speed;
    if (options.given.contains("--tolerance")) scenes.tolerance = typed.tolerance;
    if (options.given.contains("--whole")) scenes.whole = typed.whole;
    if (options.given.contains("--compact")) scenes.compact = typed.compact;
    return scenes;
}

void check_animation_size(const Options& options, const ScenePlayer& player, std::uint64_t steps) {
    const World& world = player.world();
    const FrameClock clock(player.scene().delivery, world.dt(), static_cast<double>(world.stats().steps) * world.dt());
    const std::size_t frames = clock.frames_for(static_cast<double>(steps));
    if (!options.vat.empty()) check_vat_size(world.stats().bodies, frames);
}

void stage_animation(Job& job, const AnimationRecorder& recorder, const DeliveryDef& def) {
    const Options& options = job.options;
    const auto stage_in = [&](const std::filesystem::path& folder, std::span<OutputFile> files) {
        for (OutputFile& file : files) {
            job.outputs.make_folder((folder / file.path).parent_path());
            job.outputs.stage({folder / file.path, std::move(file.bytes)});
        }
    };
    const auto warn = [&](const std::string& message) {
        job.console.warn(concat(to_text(options.output), ": ", message));
    };
    if (format_of(options.output) == ".usda") {
        std::vector<OutputFile> files = value_of(recorder.encode_usda(options.output, def, warn));
        const auto textures = std::span(files).subspan(1);
        const std::filesystem::path beside = options.output.parent_path();
        std::vector<std::filesystem::path> names;
        for (const OutputFile& texture : textures) names.push_back(texture.path.filename());
        if (!names.empty()) job.outputs.plan_folder(beside / textures[0].path.parent_path(), names);
        job.outputs.stage({options.output, std::move(files[0].bytes)});
        stage_in(beside, textures);
    } else if (format_of(options.output) == ".usdz") {
        job.outputs.stage({options.output, value_of(recorder.encode_usdz(def, warn))});
    } else if (!options.output.empty()) {
        job.outputs.stage(
            {options.output, value_of(options.skinned ? recorder.encode_skinned(def) : recorder.encode(def))});
    }
    if (!options.points.empty()) job.outputs.stage({options.points, value_of(recorder.encode_points(def))});
    if (options.vat.empty()) return;
    std::vector<OutputFile> files = value_of(recorder.encode_vat(def));
    stage_in(options.vat, files);
}

} // namespace spall::app
