// The entries of a scene's report, as JSON text. Each is empty once its subject is gone.
#pragma once

#include <spall/world.h>

#include <string>

namespace spall {

std::string body_report(const World& world, BodyId body);
std::string instance_report(const World& world, InstanceId instance);

} // namespace spall
