// What the viewer can open, and the settings that change it.
#pragma once

#include "media.h"

namespace spall::app {

inline constexpr double room_temperature = 293.15;

/// The built-in scenes, then some plain solids that are cut like any model.
std::vector<std::string> subject_names();
/// Whether the pattern and the number of pieces apply to it.
bool is_cut_on_opening(const std::string& subject);
/// With no subject, the viewer's own choice.
std::string subject_or_default(const std::string& subject);

/// `model.material`, if given, replaces the materials of any scene's structures too.
Result<Scene> open_subject(const ViewOptions& options, const std::string& subject, const ModelSetup& model);
/// With every material as it is at that temperature, in kelvin.
Scene at_temperature(Scene scene, double kelvin);

} // namespace spall::app
