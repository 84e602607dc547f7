// The one motion solve: takes a group of contact islands through a slice, with their contacts, joints and live bonds
// together, in substeps of symplectic Euler.
//
// Every link trades equal and opposite impulses, and is visited once in a substep. So there is no iteration to
// converge: a long substep makes links softer than they are, and never makes a force up.
#pragma once

#include "dynamics/motion/bond_constraints.h"
#include "dynamics/motion/contact_constraints.h"
#include "dynamics/motion/joint_constraints.h"

namespace spall::cpu {

class MotionSolver {
public:
    void solve(const Group& group, MotionOutcome& outcome);

private:
    void enter_bodies(const Group& group);
    void push(const Group& group, float substep);
    void run_substeps(const Group& group, int first, int count);
    void store_bodies(const Group& group) const;
    template <class Update> void for_each_range(const Update& update);

    BodyRows bodies_;
    std::vector<std::uint8_t> pressed_;
    ContactConstraints contacts_;
    BondConstraints bonds_;
    JointConstraints joints_;
};

} // namespace spall::cpu
