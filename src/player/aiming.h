// Suits a shot to the model of a standing scene. Faults are thrown.
#pragma once

#include <spall/scene.h>

namespace spall {

/// The point, in world coordinates, where a shot along `direction` meets solid material near the model's middle.
Vec3 find_target(const Scene& standing, Vec3 direction);

struct Aim {
    double flight = 0; ///< Seconds.
    Vec3 direction;
    std::optional<Vec3> target;
    /// Where there are few enough pieces, a trial rests for so many steps first and follows the pieces as they fall,
    /// and so is the run itself. With 0, it ends just after the hit.
    int steps_before = 0;
    /// A coarser cut of the same model, in the same frame, on which trials are far quicker.
    std::shared_ptr<const Asset> stand_in;
};

struct RangedShot {
    ProjectileDef def;
    double flight = 0;           ///< Longer than was asked, if the ball has to start further off.
    double share_broken_off = 0; ///< Of the pieces, in the trial.
    double overshoot = 0;        ///< How many times too high it threw a piece; at most 1 if none.

    /// How far it is from the aim of breaking half of the pieces off, and keeping them near.
    double miss() const;
    /// Whether it breaks enough off, and keeps that near.
    bool will_do() const { return share_broken_off >= 0.3 && overshoot <= 2; }
    /// Whether it leaves too little standing.
    bool shatters() const { return share_broken_off > 0.7; }
};

/// The best of a bounded number of trial shots on the CPU.
RangedShot range_shot(const Scene& standing, const Aim& aim);

/// For a model that no shot will do for: a slow ball, and the bonds to break as it lands, by their indices in the
/// asset.
struct CrackingShot {
    RangedShot shot;
    std::vector<std::uint32_t> bonds;
};
CrackingShot crack_around_hit(const Scene& standing, const Aim& aim);

} // namespace spall
