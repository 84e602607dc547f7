// Turns the world's descriptions into the records that the shaders read.
#pragma once

#include "dynamics/backend.h"
#include "gpu/layout.h"

#include <vector>

namespace spall::gpu {

/// A shape as convex parts. Their `geometry` counts from the start of this one's.
struct PackedShape {
    std::vector<Part> parts;
    std::vector<GeometryEntry> geometry;
};

/// Each triangle of a mesh becomes a flat hull.
PackedShape pack_shape(const CollisionShape& shape);

Velocity velocity_record(const BodyMotion& motion);
GpuPose pose_record(const Pose& pose);
Pose pose_of(const GpuPose& pose);
Body body_record(const BodySetup& setup);
Spatial spatial_record(const BondVector& vector);
BondVector bond_vector(const Spatial& record);
TieLaw law_record(const BondGeometry& geometry);
/// `passes_through` if the filters of its bodies keep them from colliding.
Tie bond_record(const BondSetup& setup, bool passes_through);
Tie joint_record(const JointSetup& setup);

} // namespace spall::gpu
