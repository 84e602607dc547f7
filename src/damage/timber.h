// How a blow breaks a ductile body that has a grain: it splits along its fibres, or snaps across them.
#pragma once

#include "damage/destructible.h"

namespace spall::damage {

class Timber {
public:
    /// Null for a brittle body, or one without a grain. `grain` and `bounds` share their axes.
    static std::optional<Timber> of(const Specimen& specimen, Vec3 grain, const Bounds& bounds);

    /// Whether a blow that its fibres would bear bends it across them too far.
    bool splits(const Blow& blow) const;
    /// As `Specimen::piece_count`.
    double piece_count(const Blow& blow, double smallest) const;
    /// The crack that parts it in two, from its centre of mass.
    SlicePlane only_crack(const Blow& blow) const;

private:
    Timber(const Specimen& specimen, Vec3 grain, Vec3 across, double width);
    double splitting_work() const;

    Specimen along_, across_;
    Vec3 grain_, sideways_;
};

} // namespace spall::damage
