// What of each body can be seen from a point.
#pragma once

#include "collision/bounds_tree.h"
#include "collision/queries.h"
#include "damage/rule.h"

#include <functional>

namespace spall::damage {

/// A bit of a body's surface that is turned to a point, and small as seen from there. In world coordinates.
struct Facet {
    Vec3 point, normal;
    double area = 0, solid_angle = 0;
};

/// Says, of an index into `Surroundings::bodies`, whether rays pass through that body. It may be empty.
using Ignored = std::function<bool(std::uint32_t)>;

/// The bodies around a blast, as they stood when it went off. Its rays need no back end, so a GPU is asked only once.
class Surroundings {
public:
    struct Body {
        Slot slot = 0;
        const BodyType* type = nullptr;
        Pose pose;

        /// The area of its bounds, seen along a unit vector, and their depth.
        double outline(Vec3 direction) const;
        double depth(Vec3 direction) const;
    };
    struct Hit : ShapeHit {
        std::uint32_t body = 0; ///< Into `bodies`.
    };

    Surroundings(const Target& target, const Bounds& reach, std::uint32_t mask);

    std::optional<Hit> cast(Vec3 from, Vec3 direction, double reach, const Ignored& ignored = {}) const;
    bool is_clear(Vec3 from, Vec3 to, const Ignored& ignored = {}) const;
    /// Whether a body is so small as seen from `eye` that one ray can speak for it, and that ray is stopped on its way.
    bool hides_from_afar(std::uint32_t body, Vec3 eye, const Ignored& ignored) const;
    /// The nearest place at which a ball is clear of every body, or `centre` itself if it is buried.
    Vec3 room_for(Vec3 centre, double radius) const;

    std::vector<Body> bodies;

private:
    std::optional<Vec3> way_out(Vec3 centre, double radius, int moves) const;
    bool blocks(std::uint32_t body, Vec3 from, Vec3 to) const;

    /// The plane of a face, in world axes and about its body's centre.
    struct Side {
        Vec3 normal;
        double offset;
        std::size_t end_of_part;
    };

    BoundsTree tree_;
    // The rest changes no answer.
    mutable std::vector<std::vector<Side>> sides_; ///< By body, once a ray has come near.
    /// Tried first, since rays come in bundles: what stopped the last one, and the last in each direction.
    mutable std::uint32_t last_blocker_ = 0;
    mutable std::vector<std::uint32_t> usual_blockers_ = std::vector<std::uint32_t>(8191);
};

/// Replaces `facets` with those of a body that lie within `reach`, hidden or not. None is much narrower than `finest`.
void find_facets(const Surroundings::Body& body, Vec3 eye, double reach, double finest, std::vector<Facet>& facets);
/// Just off the facet: within the neighbour, if one lies against it.
Vec3 just_outside(const Facet& facet, const Surroundings::Body& body);

} // namespace spall::damage
