// A group's joints. Their geometry is found afresh in every substep, so they can follow any turn.
#pragma once

#include "dynamics/motion/body_rows.h"
#include "dynamics/motion/group.h"

namespace spall::cpu {

class JointConstraints {
public:
    void fill(const Group& group, const BodyRows& bodies);
    void warm_start(BodyRows& bodies) const;
    void solve(BodyRows& bodies, float substep);
    void store(const Group& group, MotionOutcome& outcome) const;

    bool empty() const { return joints_.empty(); }

private:
    /// In world axes, as the slice began.
    struct End {
        std::uint32_t body;
        law::Rotor frame;
        Vec3f anchor;
    };
    struct Constraint {
        Slot slot;
        std::uint32_t colour;
        End a, b;
        Vec3f separation;
        law::JointRule rule;
        law::JointImpulse impulse;
        Vec3 total_force, total_torque;
    };

    std::vector<Constraint> joints_;
    std::vector<std::uint64_t> taken_; ///< By body: a bit for each colour of its joints.
};

} // namespace spall::cpu
