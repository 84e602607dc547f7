// Warnings for options that can have no effect.
#include "commands.h"

#include <algorithm>

namespace spall::app {

void warn_of_idle_options(Job& job) {
    const Options& options = job.options;
    const auto is_given = [&](std::string_view option) { return options.given.contains(option); };
    const auto unless = [&](bool effective, std::initializer_list<std::string_view> dependents, std::string_view why) {
        for (const std::string_view option : dependents) {
            if (!effective && is_given(option)) job.console.warn(concat(option, " has no effect ", why));
        }
    };
    const bool draws = options.command == Command::view || is_given("--png") || is_given("--video");
    unless(draws, {"--loads", "--supersample"}, "without a picture; add --png");
    // Sound is heard from the camera, which these place.
    unless(draws || is_given("--wav"), {"--resolution", "--camera", "--look-at", "--orbit", "--zoom", "--explode"},
           "without a picture; add --png");
    unless(!is_given("--camera"), {"--orbit", "--zoom"}, "beside --camera, which places the camera itself");
    unless(is_given("--png"), {"--sheet", "--moments"}, "without --png");
    const bool animates = is_given("--output") || is_given("--vat");
    unless(animates || is_given("--video"), {"--frame-rate"}, "without --video, -o or --vat");
    unless(animates || is_given("--video") || is_given("--wav") || is_given("--points"), {"--speed"},
           "without -o, --vat, --points, --video or --wav");
    unless(animates, {"--whole", "--compact"}, "without -o or --vat");
    unless(is_given("--output"), {"--skinned"}, "without -o");
    unless(is_given("--output"), {"--tolerance"}, "without -o; vertex animation textures hold every frame");
}

void warn_of_idle_cutting(Job& job, const std::string& source, const Model* model) {
    const Options& options = job.options;
    for (const std::string& option : options.given) {
        std::string key = option.substr(2);
        std::ranges::replace(key, '-', '_');
        if (key == "interior_colour") key = "interior";
        // These also aim the shot.
        if (options.command == Command::smash && (key == "impact" || key == "direction")) continue;
        std::string_view why = why_idle(key, model == nullptr || model->asset, options.model.fracture);
        if (model == nullptr && (key == "size" || !why.empty())) why = "this is a scene, not a model";
        if (!why.empty()) job.console.warn(concat(source, ": ", option, " has no effect: ", why));
    }
}

} // namespace spall::app
