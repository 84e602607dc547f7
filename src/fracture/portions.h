// Divides a mesh into the solids that are each cut in one pattern and one material.
#pragma once

#include "geometry/repair.h"

#include <spall/fracture.h>

namespace spall {

/// The surface of a face that the division made. By its role, it is then a fresh face or the lining of a room.
inline constexpr std::uint32_t made_surface = no_index;

/// How far a part's faces claim a building's wall, in walls. An opening must pass right through.
inline constexpr double claimed_depth = 1.6, opening_depth = 3;

struct Portion {
    std::string name;
    FractureDef def;
    Solid solid;
    TriangleTree tree;
    Vec3 way_out; ///< The unit direction in which a cut-out was punched, or zero.
};

struct Division {
    std::vector<Portion> portions; ///< No two overlap.
    Vec3 origin;                   ///< This and `scale` are as a solid of the whole mesh has them.
    double scale = 1;
    Repairs repairs;
};

Result<Division> divide(const Mesh& mesh, const FractureDef& def, std::span<const MeshPart> parts);

/// The solid that a mesh of helper shapes makes, in the frame of `model`, with `made_surface` all over.
Result<Solid> tool_for(const Solid& model, const Mesh& mesh, FaceRole role);

/// What lies at least `wall` metres within `block`, but for small corners.
Result<Solid> hollow_of(const Solid& block, const TriangleTree& tree, double wall);

/// The lids that repair put on `block` over the doorways and windows of a `skin`. Both are in one frame.
Mesh lids_over_openings(const Solid& block, const TriangleTree& skin, const Solid& hollow, double wall);

/// The floors, columns and partitions that stand in the `hollow` of `block`.
Result<std::vector<Portion>> frame_within(const Solid& hollow, const Solid& block, const FractureDef& walls);

} // namespace spall
