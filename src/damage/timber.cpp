#include "damage/timber.h"

#include "core/algebra.h"

namespace spall::damage {

std::optional<Timber> Timber::of(const Specimen& specimen, Vec3 grain, const Bounds& bounds) {
    if (!specimen.ductile() || grain == Vec3{}) return std::nullopt;
    grain = normalized(grain);
    Vec3 widest;
    for (int axis = 0; axis < 3; ++axis) {
        const Vec3 side = Mat3::identity()[axis] * extent(bounds)[axis], across = side - grain * dot(side, grain);
        if (length(across) > length(widest)) widest = across;
    }
    return Timber(specimen, grain, normalized(widest), length(widest));
}

Timber::Timber(const Specimen& specimen, Vec3 grain, Vec3 across, double width)
    : along_(specimen), across_(specimen), grain_(grain), sideways_(across) {
    Material& material = across_.material;
    material.youngs_modulus *= material.cross_grain_stiffness;
    material.yield_strength *= material.cross_grain_strength;
    material.fracture_energy *= material.cross_grain_strength;
    across_.size = width;
}

double Timber::splitting_work() const {
    // The stouter it is across, the more of the blow just dents the spot that is struck.
    return across_.energy_at(across_.material.yield_strength) + across_.tearing_work() / across_.bending_share();
}

// Only a striker on one spot bends it across.
bool Timber::splits(const Blow& blow) const { return blow.force > 0 && blow.energy > splitting_work(); }

double Timber::piece_count(const Blow& blow, double smallest) const {
    // Its hinges and its splits grow in number as the speed of the blow (Mott). Splinters fall at random, and some lie
    // side by side, so each hinge after the first takes three to leave lengths like those of a beam of live bonds.
    const double hinges = std::min(std::sqrt(blow.energy / along_.tearing_work()), along_.size / smallest);
    const double strips = std::min(std::sqrt(blow.energy / splitting_work()), across_.size / smallest);
    return std::max({along_.piece_count(blow.energy, smallest), 3 * hinges - 1, splits(blow) ? strips : 0});
}

SlicePlane Timber::only_crack(const Blow& blow) const {
    // A blow near an end or an edge bends it most some way in. Fibres pull out, so a break across them slants.
    const Vec3 point = blow.point * 0.5;
    if (blow.energy < along_.tearing_work()) return {point, sideways_};
    return {point, normalized(grain_ + cross(grain_, sideways_) * 1.5)};
}

} // namespace spall::damage
