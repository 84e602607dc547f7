// Two convex parts, seen from the first one's frame.
//
// In this frame a manifold's normal runs from the first part to the second, and each `arm` is the point's position.
#pragma once

#include "collision/contact_points.h"

namespace spall {

struct PolytopeView {
    std::span<const Vec3f> vertices;
    std::span<const Polytope::Face> faces;
    const std::uint16_t* corners = nullptr;
    std::span<const Polytope::Edge> edges;

    PolytopeView() = default;
    explicit PolytopeView(const Polytope& polytope)
        : vertices(polytope.vertices), faces(polytope.faces), corners(polytope.corners.data()), edges(polytope.edges) {}

    /// An edge may name a face beyond `faces`; see FlatTriangle.
    Vec3f normal(std::size_t face) const { return faces.data()[face].normal; }
    std::span<const std::uint16_t> loop(const Polytope::Face& face) const { return {corners + face.first, face.count}; }
};

/// A triangle as a polytope with a front, a back, and a rim of no height. The rim's three faces only serve to split
/// the half turn at each edge into two quarter turns.
class FlatTriangle {
public:
    /// `corners` are moved so that `origin` is at zero.
    FlatTriangle(const std::array<Vec3, 3>& corners, Vec3 origin);
    PolytopeView view() const;

private:
    std::array<Vec3f, 3> vertices_;
    std::array<Polytope::Face, 5> faces_;
};

/// Maps the second part's frame into the first one's.
struct RelativePose {
    Mat3f axes;
    Vec3f position;

    Vec3f operator*(Vec3f point) const { return axes * point + position; }
    RelativePose inverted() const { return {transposed(axes), -transposed_times(axes, position)}; }
};

struct Separation {
    Vec3f normal;
    /// For two polytopes, along the best separating axis, so never more than the distance. Negative for an overlap.
    float gap = 0;
    Vec3f point; ///< On the first part's surface; not for two polytopes.
};

struct ContactLimits {
    float margin;
    float slop;        ///< See `contact_slop`.
    float turning = 0; ///< See `PairQuery`.
};

/// A contact between edges is moved to a face whose normal has a cosine above this with theirs. Several points on a
/// face are steadier than one on an edge.
inline constexpr float face_preference = 0.995F;

/// The planes that cut one face to another stand this many slops outside it. The corners of a matching face then lie
/// clearly inside them, and keep their feature ids from step to step.
inline constexpr float clip_allowance = 0.05F;

/// The closest points of two segments, each given as start and step, as shares of the steps.
std::pair<float, float> closest_shares(Vec3f start_a, Vec3f step_a, Vec3f start_b, Vec3f step_b);

// Each `..._contact` returns whether it found any point. Polytopes that only graze each other along an edge or at a
// corner have no contact: its normal would be a matter of chance, and would catch on the seam between neighbours.

bool box_contact(Vec3f half_a, Vec3f half_b, const RelativePose& b, ContactLimits limits, Manifold& out);

bool polytope_contact(const PolytopeView& a, const PolytopeView& b, const RelativePose& placement, ContactLimits limits,
                      std::uint32_t& cached_axis, Manifold& out);
/// Along the normal of one of A's faces, whether or not that is the best axis.
bool polytope_face_contact(const PolytopeView& a, std::uint32_t face, const PolytopeView& b,
                           const RelativePose& placement, ContactLimits limits, Manifold& out);
/// Whether the axis that `polytope_contact` has left still parts them after B has moved by `travel`.
bool axis_stays_open(const PolytopeView& a, const PolytopeView& b, const RelativePose& placement,
                     std::uint32_t cached_axis, Vec3f travel);
/// May stop at any axis with a gap above `enough`.
Separation polytope_separation(const PolytopeView& a, const PolytopeView& b, const RelativePose& placement,
                               float enough);

/// A capsule, or a sphere if `step` is zero.
struct RoundShape {
    Vec3f start, step;
    float radius = 0;
};

inline RoundShape round_shape(const Convex& part, const RelativePose& placement = {Mat3f::identity(), {}}) {
    const Vec3f half = placement.axes.y * part.half_size.y;
    return {placement.position - half, half * 2, part.radius};
}

Separation round_separation(const RoundShape& a, const RoundShape& b);
Separation round_separation(const PolytopeView& a, const RoundShape& b);
bool round_contact(const RoundShape& a, const RoundShape& b, float margin, Manifold& out);
bool round_contact(const PolytopeView& a, const RoundShape& b, float margin, Manifold& out);

} // namespace spall
