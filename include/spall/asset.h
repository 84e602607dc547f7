// Pieces and the bonds between them: what fracture and the builder make, and what a world instances.
#pragma once

#include <spall/material.h>
#include <spall/mesh.h>
#include <spall/shape.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace spall {

/// A rigid lump of one material.
struct Piece {
    Shape shape;
    Pose pose;                  ///< Places the shape and the mesh in the asset.
    std::uint32_t material = 0; ///< Index into the asset's materials.
    bool fixed = false;
    /// Overrides what the shape and the density give, as when hulls only approximate the mesh.
    std::optional<MassProperties> mass;
    std::shared_ptr<const Mesh> mesh; ///< What to draw; null to draw the shape.
    Vec3 grain;                       ///< In the piece's frame; zero for none.
    CollisionFilter filter;
    std::string name; ///< Optional, such as "post/north-east".
};

/// The area across which two pieces are joined.
struct Patch {
    double area = 0;
    Vec3 centroid;
    Vec3 normal;        ///< From the first piece towards the second.
    Mat3 second_moment; ///< The integral of r rᵀ over the patch, with r measured from the centroid.
};

/// Strength in game units, in place of a material's.
struct Weld {
    double break_force = unlimited;  ///< N of shear.
    double break_torque = unlimited; ///< N·m of bend or twist.
    bool break_on_pull = false;      ///< Whether pull and push count towards `break_force` too.
    double yield_torque = unlimited; ///< N·m at which it bends for good.
    double break_bend = unlimited;   ///< Radians of lasting bend at which it tears.
};

struct Bond {
    std::uint32_t a = 0, b = 0; ///< Indices into the asset's pieces.
    Patch patch;                ///< In the asset's frame.
    /// What the joint is made of, such as mortar. Without it the bond is as strong as the weaker piece.
    std::optional<std::uint32_t> material;
    std::optional<Weld> weld;
};

/// Plain data. Any number of instances can share one.
struct Asset {
    std::vector<Material> materials;
    std::vector<Piece> pieces;
    std::vector<Bond> bonds;
};

} // namespace spall
