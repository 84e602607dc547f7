// The solid stretches along a straight line through a world.
#pragma once

#include "collision/queries.h"
#include "damage/rule.h"

#include <set>

namespace spall::damage {

/// Where the line runs within one body, in distances along it.
struct Stretch {
    BodyId body;
    double from = 0, to = 0;
    Vec3 entry_normal, exit_normal; ///< Zero at a tunnel, which is no face that a crater could break out of.
    double solid_to = to;           ///< Where it would end if the body had no holes.
};

/// Stretches that follow each other with nothing but holes between, so that a wall is one wall however it was cut.
using Wall = std::vector<Stretch>;

/// The first that a ray meets of a body with holes, whose shape is at `frame`. `ray.direction` is a unit vector.
std::optional<ShapeHit> cast_past_holes(const BodyType& type, const Holes& holes, const Pose& frame, const Ray& ray);

/// Where a whole line runs within a body's shape, and how much of that its holes have left solid.
struct Section {
    double from = unlimited, to = -unlimited, solid = 0;
};
Section section_of(const BodyType& type, const Holes& holes, const Pose& frame, Vec3 point, Vec3 direction);

/// It looks only as far ahead as it is asked to.
class LineOfFire {
public:
    /// `ray.direction` is a unit vector. Holes too narrow for `calibre` count as solid.
    LineOfFire(const Target& target, const Ray& ray, double calibre, BodyId ignored = {})
        : target_(target), ray_(ray), calibre_(calibre), seen_{ignored} {}

    Vec3 direction() const { return ray_.direction; }
    Vec3 at(double distance) const { return ray_.from + ray_.direction * distance; }
    /// The next one, if it begins within `limit`. Otherwise it is empty.
    Wall next_wall(double limit);

private:
    bool look_further(double limit);
    void add_stretches(Slot body);

    const Target& target_;
    Ray ray_;
    double calibre_;
    std::set<BodyId> seen_;
    std::vector<Stretch> ahead_; ///< By their start.
    double searched_ = 0;        ///< Every stretch that starts sooner is known.
    double passed_ = 0;
};

} // namespace spall::damage
