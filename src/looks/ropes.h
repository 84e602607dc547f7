// How a rope looks, in a file and on the screen. To the simulation it is only a limit on a distance.
#pragma once

#include <spall/appearance.h>
#include <spall/joint.h>

#include <memory>
#include <vector>

namespace spall {

/// A slack rope is drawn as so many straight links.
inline constexpr std::size_t slack_links = 16;

struct RopeShape {
    double length = 0;

    double radius() const { return std::min(0.003 * length, 0.03); }
    bool is_taut(Vec3 a, Vec3 b) const;
    /// `links + 1` points, evenly along it. With `has_ground`, none between its ends lies under y = 0.
    std::vector<Vec3> points(Vec3 a, Vec3 b, Vec3 gravity, bool has_ground, std::size_t links) const;
};

/// Empty for a joint that is neither a rope nor a rod.
std::optional<RopeShape> rope_of(const JointLaw& law);

std::shared_ptr<const Appearance> rope_appearance();

} // namespace spall
