// Where a capsule gets to as it walks: collide and slide, with steps. It only asks the world, and changes nothing.
#pragma once

#include <spall/character.h>

namespace spall::character {

/// The gap that it keeps from walls.
inline constexpr double skin = 0.01;

inline Capsule capsule_of(const CharacterDef& def) { return {def.radius, def.height - 2 * def.radius}; }

/// Positions are those of the capsule's middle.
class Walker {
public:
    Walker(const World& world, BodyId body, const CharacterDef& def);

    struct Progress {
        Vec3 position;
        std::optional<RayHit> obstacle; ///< The first that was too steep to walk up.
    };

    std::optional<RayHit> cast(Vec3 from, Vec3 direction, double distance) const;
    /// What it would stand on within `distance` below.
    std::optional<RayHit> footing_below(Vec3 from, double distance) const;
    /// Whether a capsule that touches `hit` from `position` can stand there.
    bool is_footing(Vec3 position, const RayHit& hit) const;
    /// Moves by a level `shift`, along walls and up slopes.
    Progress slide(Vec3 from, Vec3 shift) const;
    /// The same from the ground, which it follows up and down steps.
    Progress walk(Vec3 from, Vec3 shift) const;

private:
    bool is_walkable(Vec3 normal) const { return normal.y >= least_upward_; }
    std::optional<RayHit> ray(Vec3 from, Vec3 direction, double distance) const;
    double headroom(Vec3 from, double wanted) const;
    std::optional<Vec3> step_up(Vec3 from, Vec3 shift) const;

    const World& world_;
    BodyId body_;
    const CharacterDef& def_;
    double least_upward_;
};

} // namespace spall::character
