// The faces that touching shapes share.
#pragma once

#include "collision/collision_shape.h"

#include <spall/asset.h>

#include <optional>
#include <span>
#include <vector>

namespace spall {

/// Stands for a thousandth of the thinner shape's thickness.
inline constexpr double automatic_tolerance = -1;

/// Where faces of two boxes, hulls or compounds, or of one and a plane, lie against each other to within `tolerance`
/// metres. The patch is in the frame of the poses. Shapes that meet only along an edge or at a point share none.
std::optional<Patch> shared_patch(const CollisionShape& a, const Pose& pose_a, const CollisionShape& b,
                                  const Pose& pose_b, double tolerance = automatic_tolerance);

struct PosedShape {
    const CollisionShape* shape = nullptr;
    Pose pose;
};

struct TouchingPair {
    std::uint32_t a = 0, b = 0; ///< Indices, with a < b.
    Patch patch;
};

/// Every pair that shares a patch, in rising order of (a, b), in near-linear time.
std::vector<TouchingPair> touching_pairs(std::span<const PosedShape> shapes, double tolerance = automatic_tolerance);

} // namespace spall
