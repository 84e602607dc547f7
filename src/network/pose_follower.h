// Moves a follower's streamed bodies along their server's poses. They are kinematic while it does, so that the client's
// own physics never fights it, and it steers them only by their velocities, so that none ever jumps.
#pragma once

#include "network/census.h"

namespace spall::net {

class PoseFollower {
public:
    /// Times are in the server's steps, of `server_dt` each.
    PoseFollower(double server_dt, double least_mass) : server_dt_(server_dt), least_mass_(least_mass) {}

    void add(const Sample& sample, double time);
    /// The instance in this slot has new bodies, of which no sample before `time` tells.
    void renew_instance(std::uint32_t slot, double time);
    /// Takes over the islands that have a sample by `time`, and lets go of those that no longer have one.
    void regroup(WorldImpl& world, double time);
    /// Takes them from `time` to `next` in the world's next step, and leaves the share `kept` of their errors.
    void steer(WorldImpl& world, double time, double next, double kept) const;
    /// Puts them where they belong, at once.
    void place(WorldImpl& world, double time) const;

private:
    struct Track {
        std::vector<std::pair<double, Sample>> samples; ///< By rising time.
        BodyId body;                                    ///< Null until its first sample is due, and its body is here.
    };
    struct Led {
        BodyId body;
        const Track* track = nullptr; ///< Its own or its leader's. With none, it stays at `offset`.
        Pose offset;
    };

    /// Returns whether any track has gained or lost its body.
    bool review_tracks(const WorldImpl& world, double time);
    Pose pose_at(const Led& led, double time, Vec3 gravity) const;

    double server_dt_, least_mass_;
    std::map<Name, Track> tracks_;
    std::map<std::uint32_t, double> renewals_;
    std::vector<Led> led_;
    std::optional<std::array<std::size_t, 3>> grouped_for_; ///< The counts of bodies, bonds and broken ones.
};

} // namespace spall::net
