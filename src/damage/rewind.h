// The step resolves a collision as though nothing broke, and the two bodies go on for the rest of it: a fast one
// rebounds, or glances off and is gone. If one of them breaks, both are taken back to where they touched, and the next
// step brings the striker to the loose pieces. So the outcome does not hang on the length of a step.
#pragma once

#include "damage/rule.h"

#include <set>

namespace spall::damage {

/// Pieces, as one rigid body with their momentum. It has the world's axes.
struct Clump {
    Clump(const Target& target, std::span<const Slot> pieces);

    MassProperties mass;
    Vec3 velocity, spin;
};

/// As it was before anything broke, in the frame of its poses.
MassProperties mass_of(const Target& target, const StruckSolid& solid);

/// The fast hits of the last step.
class Touches {
public:
    explicit Touches(std::span<const Touch> touches);

    /// When `a` first met one of `pieces`, which are in rising order, with `a` as its first body. There is none if
    /// either has been taken back already, or was still under an earlier blow.
    std::optional<Touch> first(const Target& target, Slot a, std::span<const Slot> pieces) const;

    /// What is left of a collision once its cracks are paid for.
    struct Remainder {
        double energy = 0; ///< That it would have dissipated.
        double kept = 0;   ///< The share of its speed that is left, and so the root of that of its energy.
    };
    /// Takes the two bodies of a touch back. One that is held stays, and the other is put against it.
    void rewind(Target& target, const Touch& touch, Remainder left);
    /// As that, where the second is a piece of a `solid` that has been cracked. Its loose clumps go back into place.
    void rewind(Target& target, const Touch& touch, Remainder left, const StruckSolid& solid, bool is_fixed);
    /// Whether it met or leans on something that cannot move, or is bonded to such a thing.
    bool is_backed(Target& target, Slot body) const;
    bool has(Slot body) const { return !of(body).empty(); }
    bool is_rewound(Slot body) const { return rewound_.contains(body); }

private:
    struct Side;
    std::span<const std::uint64_t> of(Slot body) const;
    const Touch& at(std::uint64_t key) const { return touches_[std::uint32_t(key)]; }
    /// Leaves the motions of the two in their `before`.
    void share_out(Target& target, const Touch& touch, Remainder left, std::array<Side, 2>& sides);
    std::vector<Slot> bodies_met_by(const Target& target, std::span<const Slot> bodies) const;
    /// What of the momentum that the two have `lost` is with free bodies, which had the velocity `rest` before.
    Vec3 passed_on(Target& target, const std::array<Side, 2>& sides, Vec3 lost, Vec3 rest) const;

    std::span<const Touch> touches_;
    std::vector<std::uint64_t> keys_; ///< Each of a body and one of its touches, in rising order.
    std::set<Slot> rewound_;
};

} // namespace spall::damage
