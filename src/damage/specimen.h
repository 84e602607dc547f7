// What a blow does to one whole body, judged by energy so that it does not depend on the time step.
#pragma once

#include "core/fields.h"

#include <spall/result.h>
#include <spall/strength.h>

namespace spall {

/// A body, reduced to the few figures that decide how it fails.
struct Specimen {
    Material material;
    double volume = 0;
    double size = 0;      ///< Its longest side.
    double thickness = 0; ///< Twice its volume over its surface: for a plate or a shell, that of its wall.

    bool ductile() const { return material.yield_strength < unlimited; }
    /// Of a blow's energy: all of it, for a slender body.
    double bending_share() const;
    /// The energy that the body can store before its worst stress reaches `stress`.
    double energy_at(double stress) const;
    /// The force on one spot that drives a crack halfway along a brittle body.
    double splitting_force() const;
    /// Whether a brittle body of this `strength` stays whole. `force` is the peak of a collision, or else 0.
    bool bears(double energy, double force, double strength) const;
    /// What of a sudden impulse's energy a pressure puts into it that takes this long over the same impulse.
    double straining_share(double duration) const;
    /// The plastic work that a ductile body absorbs before it tears.
    double tearing_work() const;
    /// The force at which a ductile body gives way.
    double denting_force() const;
    /// Into how many pieces, none smaller than `smallest`, a blow of this energy breaks it. It may be below 2.
    double piece_count(double energy, double smallest) const;

    friend SPALL_FIELDS(Specimen, material, volume, size, thickness);
};

/// Grady's fragment size, (24 G / ρ ε̇²)^⅓, at the strain rate ε̇.
double fragment_size(double fracture_energy, double density, double rate);

Status check_flaws(const Flaws& flaws);

} // namespace spall
