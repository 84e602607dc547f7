// The animation files that `run` and `smash` write. Failures are thrown.
#pragma once

#include "commands.h"

namespace spall::app {

/// Checks the names that -o, --vat and --points give.
void plan_animation(Job& job);
/// The scene's own, with what the command line says instead.
DeliveryDef chosen_delivery(const Options& options, DeliveryDef scenes);
/// Refuses before the run what is sure to be too large after it.
void check_animation_size(const Options& options, const ScenePlayer& player, std::uint64_t steps);
void stage_animation(Job& job, const AnimationRecorder& recorder, const DeliveryDef& def);

} // namespace spall::app
