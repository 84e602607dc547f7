// What rounds have cut out of a body. It changes the mesh, the mass, and what rounds and rays meet.
#pragma once

#include "core/fields.h"
#include "geometry/polyhedron.h"

#include <spall/mesh.h>

#include <algorithm>
#include <memory>

namespace spall {

/// A tunnel or a crater: a cut-off cone with ragged sides.
struct Cavity {
    Pose pose; ///< It lies along z, from the origin.
    double length = 0;
    double first_radius = 0, last_radius = 0;
    double crack_length = 0; ///< Of the cracks that run out from it through a plate, if any do.
    std::uint64_t seed = 0;

    /// Bodies pass through a tunnel of this radius. To open every bullet hole to them would cost too many contacts.
    static constexpr double least_wide_radius = 0.01;

    bool is_tunnel() const { return first_radius == last_radius; }
    bool is_wide() const { return is_tunnel() && crack_length == 0 && last_radius >= least_wide_radius; }
    double distance_from_axis(Vec3 point) const;
    /// Cheap, and false only if the line misses it.
    bool may_meet(Vec3 point, Vec3 direction) const;
    /// Whether another tunnel would add little to this one.
    bool nearly_holds(const Cavity& other) const;
    std::vector<HalfSpace> planes() const;
    Bounds bounds() const; ///< Its cracks too.

    friend SPALL_FIELDS(Cavity, pose, length, first_radius, last_radius, crack_length, seed);
};

/// Immutable, so that snapshots can share it. In the frame of the body's shape.
struct Holes {
    std::vector<Cavity> cavities;
    std::shared_ptr<const Mesh> mesh;
    double volume = 0, lost_volume = 0;

    bool holds(Vec3 point) const;
    /// Whether it lies in a wide tunnel.
    bool is_open_at(Vec3 point) const;
    /// Of its mass. A body is never quite used up, and an open mesh loses nothing.
    double share_left() const { return volume > 0 ? std::clamp(1 - lost_volume / volume, 0.01, 1.0) : 1; }

    friend SPALL_FIELDS(Holes, cavities, mesh, volume, lost_volume);
};

Status check_loaded(Cavity& cavity);
Status check_loaded(Holes& holes);

Holes no_holes(std::shared_ptr<const Mesh> whole);
/// Null if the cavities miss the solid, or if it has as many as a body can.
std::shared_ptr<const Holes> with_cavities(const Holes& before, std::span<const Cavity> cavities);

} // namespace spall
