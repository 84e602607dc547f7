// Draws random points inside a solid.
#pragma once

#include "geometry/solid.h"

namespace spall {

/// The points follow the solid when it is moved, scaled or mirrored, and ignore the order of its triangles.
class SolidSampler {
public:
    /// The stretch of a line that lies inside, as distances along it.
    struct Span {
        double from, to;
    };

    SolidSampler(const Solid& solid, const TriangleTree& tree, std::uint64_t seed);

    double volume() const { return volume_; }
    double area() const { return area_; }
    Random& random() { return random_; }
    /// Exactly `count` points, spread evenly by volume.
    std::vector<Vec3> draw(std::size_t count);
    /// For the whole line through `point`. Valid until the next call.
    std::span<const Span> spans_along(Vec3 point, Vec3 direction);

private:
    const Solid& solid_;
    const TriangleTree& tree_;
    Random random_;
    double volume_ = 0, area_ = 0;
    Vec3 shadows_; ///< Along each axis, the area that faces it.
    Vec3 mirror_;  ///< ±1 for each axis.
    std::vector<TriangleTree::Hit> hits_;
    std::vector<Span> spans_;
};

} // namespace spall
