// Places in a model or a world, by which an artist chooses pieces. See docs/set-up.md.
#pragma once

#include <spall/asset.h>
#include <spall/result.h>

#include <cstdint>
#include <functional>
#include <variant>
#include <vector>

namespace spall {

/// A convex shape that takes the pieces whose centres it holds.
struct Region {
    std::variant<Box, Sphere, Capsule, Hull> shape;
    Pose pose;
};

/// A turn about x, then about y, then about z, all of them the parent's axes.
Quat rotation_in_degrees(Vec3 angles);

/// Any set of points.
struct Zone {
    std::function<bool(Vec3)> contains;
    Bounds bounds; ///< It holds no point of a model outside these.
};

Result<Zone> zone_of(const Region& region);
/// Where the nearest point of `mesh` has a vertex colour within `tolerance` of `colour`.
Result<Zone> painted_zone(const Mesh& mesh, Colour colour, double tolerance = 0.5);

/// The indices of those whose centres lie in a zone that is given in the asset's frame.
std::vector<std::uint32_t> pieces_in(const Asset& asset, const Zone& zone);
std::vector<std::uint32_t> bonds_in(const Asset& asset, const Zone& zone);

/// Makes these pieces, and the bonds between two of them, too strong for any load or hit.
Status protect(Asset& asset, const std::vector<std::uint32_t>& pieces);

} // namespace spall
