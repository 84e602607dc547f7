// All that a vehicle remembers between steps, and the rigid motions that can be read from it.
#pragma once

#include "dynamics/lump.h"
#include "vehicle/model.h"

namespace spall {

/// Plain data. The arrays follow the model's.
struct Vehicle {
    struct Part {
        Attachment attachment = Attachment::attached;
        Quat rotation;         ///< The best fit to its points.
        double loose_time = 0; ///< Since it was detached.
        bool gone = false;     ///< Its points have left the network, for a body or for shards.
        BodyId body;
    };
    struct Joint {
        double health = 1;
        double stretch = 0;
        double angle = 0; ///< Of a hinge.
        Quat seat_rotation;
    };
    struct Wheel {
        double spin = 0, roll = 0;
        Vec3 bend;   ///< How far its carrier has yielded.
        Vec3 offset; ///< Of its hub from where the carrier holds it. Both are in the carrier's axes.
        Vec3 drift;  ///< How far its tread has slipped since it came to a standstill.
    };

    std::shared_ptr<const VehicleModel> model;
    CollisionFilter filter;
    VehicleControls controls;
    double steering = 0; ///< Follows the control at a limited rate.

    Vec3 origin; ///< Of `positions`, and never far from them.
    std::vector<soft::Row> positions, velocities;
    soft::LinkStates links;
    std::vector<Part> parts;
    std::vector<Joint> joints;
    std::vector<Wheel> wheels;

    bool dented = false;
    double rest_time = 0;
    bool asleep = false;
    std::uint64_t surroundings = 0; ///< A hash of what is near; a change wakes it.

    Vec3 place(soft::Index point) const { return origin + soft::vector_of(positions[point]); }
    Vec3 velocity(soft::Index point) const { return soft::vector_of(velocities[point]); }
    bool holds(std::size_t joint) const { return joints[joint].health > 0; }
    void wake() {
        asleep = false;
        rest_time = 0;
    }
};

namespace soft {

/// The most that a vehicle is given at its start, or by a blast. In m/s and rad/s.
inline constexpr double fastest_speed = 300, fastest_spin = 50;

/// Some points, taken as one rigid body.
struct Lump : spall::Lump {
    Mat3 inverse_inertia;
    /// nᵀ I⁻¹ n: the spin about `axis` that a unit angular impulse about it gives.
    double turning(Vec3 axis) const { return dot(axis, inverse_inertia * axis); }
};

Status check_controls(const VehicleControls& controls);
Status check_state(const Vehicle& vehicle);

Vehicle spawn(const VehicleDef& def);

void stop(Vehicle& vehicle);
/// Around all that it could reach within `time`.
Bounds reach_of(const Vehicle& vehicle, double time);

Lump lump_of(const Vehicle& vehicle, std::span<const Index> points);
/// Adds a rigid motion with this momentum, and this angular momentum about the lump's centre.
void push(Vehicle& vehicle, std::span<const Index> points, Lump& lump, Vec3 impulse, Vec3 angular_impulse);
/// Shape matching: one Newton step from `rotation` towards the least-squares fit. `centre` is the cluster's present
/// one.
Quat refit(const Vehicle& vehicle, const Cluster& cluster, Vec3 centre, Quat rotation);

/// The points that are still in the network, with or without those of parts that have just come off.
std::vector<Index> live_points(const Vehicle& vehicle, bool with_detached = true);
/// Maps a part from where it was in the design to where it is. The body follows the first part.
Pose pose_of(const Vehicle& vehicle, Index part);
/// Steered, but not rolled.
Quat wheel_rotation(const Vehicle& vehicle, std::size_t wheel);
double link_energy(const Vehicle& vehicle, std::size_t first, std::size_t count);

VehicleState reading_of(const Vehicle& vehicle);
std::uint64_t hash_of(const Vehicle& vehicle, std::uint64_t hash);

} // namespace soft
} // namespace spall
