// What a server and its clients must work out alike: the names of bodies, their islands, and dead reckoning.
#pragma once

#include "network/messages.h"

namespace spall::net {

using WorldImpl = WorldAccess::Impl;

Name name_of(const WorldImpl& world, Slot body);
/// Null if this world has none.
BodyId body_named(const WorldImpl& world, const Name& name);
/// Whether the game itself adds and removes it, on each side.
inline bool is_numbered_by_user(const BodyRecord& record) { return record.network_id != 0 && !record.shard; }

/// The islands of a world. One pose places all of an island, since its pieces lie as they were built.
class Census {
public:
    Census(const WorldImpl& world, double least_mass);

    /// The heaviest piece of the body's island.
    Slot leader(Slot body) const { return island_of(body).leader; }
    bool is_anchored(Slot body) const { return island_of(body).anchored; }
    bool is_streamed(Slot body) const { return island_of(body).streamed; }
    double mass(Slot body) const { return island_of(body).mass; }
    /// Where it would be in an island that had not bent, with its leader at `leader_pose`. Nothing for a free island's
    /// leader, or for a body that is of no instance or of another.
    std::optional<Pose> unbent_pose(Slot body, const Pose& leader_pose) const;

private:
    struct Island {
        Slot leader = no_slot;
        double mass = 0;
        bool anchored = false, streamed = false;
    };
    const Island& island_of(Slot body) const { return islands_[roots_[body]]; }

    const WorldImpl& world_;
    std::vector<Slot> roots_;
    std::vector<Island> islands_;
};

/// Where a client takes a body to be, some time after a sample.
Pose reckoned(const Sample& sample, double seconds, Vec3 gravity);
/// Their mean, and the root mean square of their speeds about it.
std::pair<Vec3, double> scatter_of(const std::vector<Vec3>& velocities);
/// The most by which a point within `reach` of a body's centre is displaced between two poses.
double mismatch(const Pose& a, const Pose& b, double reach);

} // namespace spall::net
